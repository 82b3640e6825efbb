#!/usr/bin/env bash
# What mpit-run makes of a launch line, with stand-ins for the launchers that print their words.
. t/lib/harness.sh

mkdir -p "$scratch/pals/bin"
for name in srun aprun jsrun flux mpiexec driver; do
    printf '#!/bin/sh\necho "$*"\n' >"$scratch/pals/bin/$name"
    chmod +x "$scratch/pals/bin/$name"
done

through() {
    run env PATH="$scratch/pals/bin:$PATH" ${preload:+"LD_PRELOAD=$preload"} mpit-run "$@"
}

# becomes NAME LINE PATTERN: the launcher gets words that match.
becomes() {
    local words
    read -ra words <<<"$2"
    through -- "${words[@]}"
    like "$1" "$status ${out//$shim/SHIM}" "^0 $3\$"
}

becomes "an option's value that names a program" 'srun --reservation test --export=NONE app' \
    '--reservation test --export=[A-Z_,]*LD_PRELOAD[A-Z_,]* app'
becomes "abbreviated, and among other letters" 'srun -lJ test --reserv test --exp NONE app' \
    '-lJ test --reserv test --exp [A-Z_,]*LD_PRELOAD[A-Z_,]* app'
becomes "a program that only the nodes have" 'srun -l app --export=NONE' '-l app --export=NONE'
becomes "a launcher among a program's arguments" 'timeout 60 driver --launcher srun --export=NONE input.dat' \
    '--launcher srun --export=NONE input.dat'
becomes "also after env" 'env A=1 driver mpirun.openmpi LD_PRELOAD=x' 'mpirun.openmpi LD_PRELOAD=x'
like "which is said, since it could be a wrapper" "$err" 'options of mpirun.openmpi are left alone.*argument of driver'
becomes "after a lock" "timeout 60 flock $scratch/lock srun --export=NONE app" '--export=[A-Z_,]*LD_PRELOAD[A-Z_,]* app'

becomes "PALS passes all on" 'mpiexec -n 4 --ppn 2 app --envnone' '-n 4 --ppn 2 app --envnone'
preload=libm.so.6 becomes "unless told not to" 'mpiexec --envnone -n 4 app' \
    '--envnone -n 4 .*--env MPIT_HOME=.* --env LD_PRELOAD=SHIM --env MPIT_RUN=[^ ]+ --env MPIT_LAUNCHER=.* app'
becomes "aprun" 'aprun -n 4 -e LD_PRELOAD=x -b app -e LD_PRELOAD=y' '-n 4 -e LD_PRELOAD=SHIM:x -b app -e LD_PRELOAD=y'
becomes "jsrun" 'jsrun -n2 -ELD_PRELOAD=x app' '-n2 -ELD_PRELOAD=SHIM:x app'
preload=libm.so.6 becomes "jsrun -D" 'jsrun -D LD_PRELOAD app' '-D LD_PRELOAD -E LD_PRELOAD=SHIM app'
preload=libm.so.6 becomes "flux run" 'flux run --env=-* -n4 app --env=A' \
    'run --env=-\* -n4 .*--env=MPIT_HOME .*--env=LD_PRELOAD=SHIM --env=MPIT_RUN --env=MPIT_LAUNCHER app --env=A'
becomes "another command of flux" 'flux jobs -a' 'jobs -a'

for line in 'mpiexec --envnone -n 4' 'aprun -e UCX_TLS=tcp' 'jsrun -D UCX_TLS' 'flux run --env=-*'; do
    read -ra words <<<"$line"
    through -s UCX_TLS=rc -- "${words[@]}" app
    like "-s UCX_TLS=rc through $line" "$out" '(--env |-e |-E )UCX_TLS=rc |--env=UCX_TLS '
done

if use_library openmpi; then
    two_only=(-s coll_tuned_allgather_algorithm=two_proc --)
    through "${two_only[@]}" srun -N 2 "$programs/effects" -n 1000
    is "the program's -n is not the number of ranks" "$status $err" "0 "
    through "${two_only[@]}" srun -n1000 "$programs/effects" -n 2
    like "the launcher's is" "$status $err" '^1 .*the job was not started'
fi

context=''
readers=' (shell_next|job_script_read|settings_file_parse|encoding_[a-z_]+)(@|$)'
for object in "$shim" "$build"/lib/mpit/backend-*.so; do
    run nm "$object"
    like "${object##*/} has symbols" "$out" ' t [a-z]+_'
    is "and none of a reader of files" "$(grep -E "$readers" <<<"$out")" ""
done
like "the throw-away process has those" "$(nm "$build/lib/mpit/inspect" | grep -E "$readers")" shell_next
done_testing
