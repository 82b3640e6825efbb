#!/usr/bin/env bash
# mpit-run gets the shim and its variables through srun, whatever the user exports.
. t/lib/cluster.sh 2 slurm
. t/lib/launchers.sh
two=(srun -N 2 -n 2 -J test)

LD_PRELOAD=$theirs reaches "a plain line" "$(both $theirs inherited)" "${two[@]}" "$show"
LD_PRELOAD=$theirs reaches "NONE keeps out all but ours" "$(both '' '')" "${two[@]}" --export=NONE "$show"
LD_PRELOAD=$theirs reaches "a list of names" "$(both $theirs inherited)" "${two[@]}" --export OTHER,LD_PRELOAD "$show"
reaches "a list of values" "$(both $theirs a,b)" "${two[@]}" --export="\"OTHER=a,b\",LD_PRELOAD=$theirs" "$show"
reaches "ALL, with the user's LD_PRELOAD" "$(both $theirs inherited)" "${two[@]}" --export=ALL,LD_PRELOAD=$theirs "$show"
reaches "the program's arguments are left alone" "$(both '' '*' --export=NONE)" "${two[@]}" --exact "$show" --export=NONE
reaches "an option's value that names a program" "$(both '' '')" "${two[@]}" --comment test --export=NONE "$show"
SLURM_EXPORT_ENV=NONE reaches "SLURM_EXPORT_ENV" "$(both '' '')" "${two[@]}" "$show"
SRUN_EXPORT_ENV=OTHER reaches "SRUN_EXPORT_ENV, for an srun in a script" "$(both '' inherited)" sh -c "${two[*]} $show"
printf '%s\n' "0 $show one" "1 $show one" >"$scratch/programs"
reaches "--multi-prog" "$(both '' '' one)" "${two[@]}" --export=NONE --multi-prog "$scratch/programs"
sets "against NONE" "${two[@]}" --export=NONE
sets "against a list" "${two[@]}" --export=OTHER,OMP_PLACES=cores
reaches "inside salloc" "$(both '' '')" salloc -N 2 srun --export=NONE "$show"

if use_library openmpi; then
    watches "a real job" "${two[@]}" --mpi=pmix \
        --export="$(compgen -e -X '!@(OMPI|PMIX|ASAN|UBSAN)_*' | paste -sd ,),HOME,PATH" "$programs/effects"
    run salloc -N 2 mpit-tune --relaunch --json --each 0.2 --only-varied --vary PACE_A=0 -- \
        env PACE_B=0.5 "${two[@]}" --mpi=pmix "$programs/paced" "$scratch"
    like "mpit-tune --relaunch in an allocation" "$status $(jq -c .winner.command <<<"$out") $err" '^0 ."env","PACE_A=0",.*"srun"'
    is "leaves no rank on any host" "$(pgrep -x paced)" ''
fi
done_testing
