# shellcheck shell=bash
# Completion of mpit's commands in bash. Each command answers for itself; see mpit(7).

_mpit() {
    # bash cuts words at = and :, so they are put together again from the line.
    local line=${COMP_LINE:0:COMP_POINT} words=() places=() word rest at
    for ((at = 0; at <= COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]} rest=${line#"${line%%[![:space:]]*}"}
        ((at < COMP_CWORD)) || word=$rest
        if ((at > 0)) && [[ $rest == "$line" ]]; then
            words[-1]+=$word
        else
            words+=("$word") places+=("$at")
        fi
        line=${rest:${#word}}
    done

    local answer typed=${words[-1]}
    mapfile -t answer < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
    COMPREPLY=()
    case ${answer[0]-} in
    files) compopt -o default ;;
    command\ *)
        at=${answer[0]#* }
        if declare -F _command_offset >/dev/null; then
            _command_offset "${places[at]}"
        else
            ((at == ${#words[@]} - 1)) && mapfile -t COMPREPLY < <(compgen -c -- "$typed")
            compopt -o default
        fi
        ;;
    words)
        for word in "${answer[@]:1}"; do
            word=${word%%$'\t'*}
            [[ $word == *= ]] && compopt -o nospace
            printf -v word %q "${word:${#typed}-${#2}}"
            COMPREPLY+=("$word")
        done
        ;;
    esac
}

complete -F _mpit @COMMANDS@
