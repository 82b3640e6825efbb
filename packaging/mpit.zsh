#compdef @COMMANDS@
# Completion of mpit's commands in zsh. Each command answers for itself; see mpit(7).

local -a answer whole unfinished
local line word
answer=("${(@f)$(${~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")

case $answer[1] in
files)
    compset -P '--*='
    _files
    ;;
command\ *)
    shift ${answer[1]#* } words
    (( CURRENT -= ${answer[1]#* } ))
    _normal
    ;;
words)
    compset -P 1 '*='
    for line in $answer[2,-1]; do
        word=${${line%%$'\t'*}#$IPREFIX}
        [[ $line == *$'\t'?* ]] && line=${word//:/\\:}:${line#*$'\t'} || line=${word//:/\\:}
        [[ $word == *= ]] && unfinished+=($line) || whole+=($line)
    done
    _describe -V value whole -- unfinished -S ''
    ;;
esac
