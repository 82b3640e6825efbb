#!/usr/bin/env bash
# A job's log has the settings in its environment, its software and its launch line, and no key.
. t/lib/terminal.sh
. t/lib/environment.sh
software() { jq -r --arg role "$1" ".software[] | select(.role == \$role) | $2" <<<"$log" | xargs; }
build_id() { readelf -n "$1" | awk '/Build ID/ { print $3 }'; }
in_log() { grep -aoE "$1" "$(jq -r .log <<<"$log")" | sort -u | xargs; }

cat >"$scratch/by-rank" <<'END'
#!/bin/sh
rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
export OMP_PROC_BIND=$([ "$rank" = 1 ] && echo true || echo false)
[ "$rank" = 2 ] || export NCCL_DEBUG=INFO
exec "$@"
END
chmod +x "$scratch/by-rank"

for each in openmpi mpich; do
    use_library "$each" || continue
    option=(-genv NCCL_LINE_TOKEN hunter3)
    [ "$family" = mpich ] || option=(-x NCCL_LINE_TOKEN=hunter3)
    run env LD_PRELOAD="$shim" MPIT_RECORD='APP_, CUDA_*' LOADEDMODULES=gcc/12.2:site:mpi/open/4.1 \
        OMP_NUM_THREADS=3 APP_EDITED=first CUDA_X=$'a\e[31m b' MKL_EMPTY= UNRELATED=hunter1 \
        NCCL_API_KEY=hunter2 APP_PLAIN=9f86d081884c7d659a2feaa0c55ad015 NCCL_IB_PKEY=0x7fff \
        "${launcher[@]}" "${option[@]}" -n 3 "$scratch/by-rank" "$programs/reader" edit APP_EDITED </dev/null
    read_log
    is "the job runs" "$status $out $err" '0 Xirst '
    is "known prefixes are recorded, and the user's" "$(column value OMP_NUM_THREADS NCCL_IB_PKEY CUDA_X MKL_EMPTY)" $'3 0x7fff a\e[31m b '
    is "as the job started" "$(column value APP_EDITED)" first
    is "but nothing else, and nothing like a key" "$(in_log 'UNRELATED|hunter.|9f86d081|NCCL_API|OMPI_MCA_[a-z_]*_uri|precondition_t')" ''
    like "which a note tells" "$(jq -r '.notes[].text' <<<"$log")" 'look like keys or tokens were not recorded'
    is "a value that differs has its ranks" "$(column value OMP_PROC_BIND), $(column ranks OMP_PROC_BIND)" 'false true, 0,2 1'
    is "and so has a variable that some lack" "$(column value NCCL_DEBUG), $(column ranks NCCL_DEBUG)" 'INFO -, 0-1 2'
    is "nothing else differs" "$(jq -r '[.environment[] | select(.ranks).name] | unique | join(" ")' <<<"$log")" 'NCCL_DEBUG OMP_PROC_BIND'
    like "the launch line is known without mpit-run" "$(jq -r .job.launcher <<<"$log")" "^[^ ]*mpirun[^T]* -n 3 $scratch/by-rank "
    is "the program" "$(software program '.path, .build_id')" "$(realpath "$programs/reader") $(build_id "$programs/reader")"
    is "its library" "$(software mpi '.version, .build_id')" "$(jq -r .job.version <<<"$log") $(build_id "$mpi")"
    is "the modules" "$(software module '.name + "@" + .version')" 'gcc@12.2 mpi/open@4.1 site@'
    run mpit-log show last
    like "show has them" "$out" $'\nOMP_PROC_BIND +true +rank 1 +unread .*\nmodules: gcc/12.2, '
    unlike "without the launcher's own, or an escape code" "$out" $'orte_|OMPI_MCA_ess|\e'
done

if use_library mpich; then
    ucx=$(ldd "$programs/reader" | awk '/libucp/ { print $3 }')
    [ -z "$ucx" ] || like "UCX" "$(software ucx '.version, .build_id')" "^1\.[0-9]+\.[0-9]+ $(build_id "$ucx")$"
    MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM=no-such NCCL_LONG=$(printf %05000d 1) run shimmed 1 reader
    failed() { read_log && [ "$(column value MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM)" = no-such ]; }
    ok "a job that dies in MPI_Init has its environment" await failed
    is "with no claim about what it read" "$(verdicts MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM)" unknown
    like "a value that is too long is left out, with a note" "$(column name NCCL_LONG) $(jq -c .notes <<<"$log")" '^- .*too long'
fi

use_library openmpi || done_testing
OMPI_MCA_plm_rsh_num_concurrent=7 run mpit-run -s btl_self_eager_limit=2048 -- "${launcher[@]}" -n 1 "$programs/reader"
read_log
made=(OMPI_MCA_ess OMPI_MCA_hwloc_base_binding_policy OMPI_MCA_btl_self_eager_limit OMPI_MCA_plm_rsh_num_concurrent OMPI_MCA_btl)
is "what the launcher, its options or mpit made is marked" "$(column by_launcher "${made[@]}")" 'true true true false false'
is "and mpit's own has a verdict" "$(verdicts "${made[@]::4}")" 'launcher launcher read launcher'

OMPI_MCA_mpi_yeild_when_idle=1 start_pulse 2
open_window "mpit-top --job $job"
press 6
comes "the dashboard lists the environment" 'environment +\+ [A-Z]'
press / y e i l d Enter
comes "with each verdict" 'yeild_when_idle +1 +unread.*unread so far: .*OMPI_MCA_mpi_yield_when_idle'
press Enter
comes "and does not edit it" 'the environment is set at launch'
press q
stop_job
done_testing
