#!/usr/bin/env bash
# mpi4py 4.1, which loads its library privately and tests weak symbols for what that can do.
. t/lib/steps.sh
thread_level=multiple # with which MPICH 5 chooses otherwise by itself

for each in openmpi5 mpich5; do
    use_library "$each" || continue
    python=$mpi/bin/python
    if ! "$python" -c 'import mpi4py' 2>/dev/null; then
        missing mpi4py "scripts/test-mpis installs it"
        continue
    fi
    programs=$scratch
    printf '#!/bin/sh\nexec "%s" "%s" "$@"\n' "$python" "$top/t/mpi/languages/sums.py" >"$scratch/sums"
    chmod +x "$scratch/sums"
    start_job 2 sums
    switches world
    is "mpit-top shows it" "$(mpit-top --json --once --job "$job" |
        jq '[.calls.MPI_Allreduce.count, .calls.MPI_Allreduce_c.count] | add > 0')" true
    finish_job
    is "it is counted once" "$(jq '[.calls.MPI_Allreduce.count, .calls.MPI_Allreduce_c.count] | add' <<<"$log")" $((2 * steps))
    MPIT_DISABLE=1 run shimmed 2 sums "$(stopped_dir)"
    is "with MPIT_DISABLE" "$status $out$err" "0 $(cat "$job_dir/out")"

    cc -shared -fPIC -o "$scratch/mumps.so" "$top/t/mpi/front/mumps.c" -lmpiseq_seq
    LD_PRELOAD=$shim run "${launcher[@]}" -n 1 "$python" -c 'import ctypes, sys
serial = ctypes.CDLL(sys.argv[1])
before = serial.run()
from mpi4py import MPI
print(before, MPI.COMM_WORLD.allreduce(40), serial.run())' "$scratch/mumps.so" </dev/null
    is "beside the stubs of sequential MUMPS" "$status $out$err" "0 7 40 7"
done
done_testing
