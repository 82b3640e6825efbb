#!/usr/bin/env bash
# Completion: what the commands offer, and the Tab key in a real bash and a real zsh.
. t/lib/terminal.sh

offers() { "$1" --complete "${@:2}" | cut -f 1 | paste -sd ' '; }

for path in "$build"/bin/mpit-*; do
    name=${path##*/}
    is "$name offers the options of its help" "$(offers "$name" --)" \
        "words $("$name" --help | sed -En 's/^  (-., |    )(--[a-z-]+).*/\2/p' | paste -sd ' ')"
done
is "actions" "$(offers mpit-log '')" "words list show diff export summary prune"
like "the words that an option takes" "$(offers mpit-log export --format '')" '^words env mca .*csv$'
is "after =" "$(offers mpit-vars --effect=l)" "words --effect=live"
is "in a list" "$(offers mpit-log --state lost,r)" "words lost,running"
is "files" "$(offers mpit-check '') $(offers mpit-run -f '') $(offers mpit-log show ./)" "files files files"
is "another command" "$(offers mpit-run -s a=1 mpi), $(offers mpit-run mpirun -n ''), $(offers mpit-replay last -- '')" \
    "command 3, command 1, command 3"
is "no jobs yet" "$(offers mpit-log show zz)" words

use_library mpich
is "a library's variables, with no job" "$(offers mpit-vars --mpi "$mpi" --why MPIR_CVAR_BCAST_INTRA_A)" "words MPIR_CVAR_BCAST_INTRA_ALGORITHM"
is "without their prefix" "$(offers mpit-replay --mpi "$mpi" -s bcast_intra_a)" "words bcast_intra_algorithm="
is "their values" "$(offers mpit-replay --mpi "$mpi" -s bcast_intra_algorithm=bi)" "words bcast_intra_algorithm=binomial"

use_library openmpi
start_pulse 2
like "jobs" "$(offers mpit-log show '')" "^words .*$job.* last$"
is "communicators" "$(offers mpit-set -j "$job" -c ro)" "words rows"
is "only variables that can be changed" "$(offers mpit-set -j "$job" btl_self_eager), $(offers mpit-get -j "$job" btl_self_eager)" \
    "words, words btl_self_eager_limit"
like "performance variables" "$(offers mpit-set -j "$job" --reset pml_ob1_unexp)" 'pml_ob1_unexpected_msgq_length'

BUILD=$build PREFIX=$scratch/tree scripts/install tree >/dev/null
share=$scratch/tree/share
touch "$scratch/settings.conf"
echo "PS1='> '; XDG_DATA_DIRS=$share; . /usr/share/bash-completion/bash_completion" >"$scratch/bashrc"
echo "PS1='> '; . $share/bash-completion/completions/mpit-set" >"$scratch/plain"
echo "PS1='> '; fpath+=($share/zsh/site-functions); autoload compinit; compinit -u -D; bindkey -e" >"$scratch/.zshrc"

# tab TYPED WANTED: the line after a Tab, with @ typed where the cursor is then.
tab() {
    press C-u C-l
    press -l "$1"$'\t@'
    comes "$1" "^> $2"
}

terminal set -g default-size 160x24
for shell in "bash --rcfile $scratch/bashrc" "bash --rcfile $scratch/plain" "env ZDOTDIR=$scratch zsh -d"; do
    context="${shell##*/}: "
    open_window "cd $scratch; PATH=$(printf %q "$PATH") HISTFILE= $shell"
    terminal resize-window -x 160
    await shows '^>'
    tab "mpit-set --dr" "mpit-set --dry-run @"
    tab "mpit-top --job=${job:0:8}" "mpit-top --job=$job @"
    tab "mpit-set -j $job coll_tuned_bcast_algorithm_seg" ".* coll_tuned_bcast_algorithm_segmentsize=@"
    tab "mpit-set -j $job coll_tuned_bcast_algorithm=pip" ".* coll_tuned_bcast_algorithm=pipeline @"
    tab "mpit-check sett" "mpit-check settings.conf @"
    tab "mpit-run -s a=1 -- mpirun.mpi" "mpit-run -s a=1 -- mpirun.mpich @"
done
context=
stop_job
done_testing
