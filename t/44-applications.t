#!/usr/bin/env bash
# Programs that we did not write, from Debian: the same results with the shim, and under changes.
. t/lib/harness.sh
job_limit=300 use_library openmpi || done_testing
export OMP_NUM_THREADS=1 GMX_MAXBACKUP=-1

# Each application has NAME_prepare, which fills a folder and sets ${command[@]}, and NAME_results.
# On two ranks a sum has one order, so no algorithm may change even its last bit.
lammps_prepare() {
    sed 's/^run.*/thermo_modify format float %.17g\nrun 500/; s/^thermo[[:space:]].*/thermo 10/' \
        /usr/share/lammps/examples/melt/in.melt >in.melt
    command=(lmp -in in.melt)
}
lammps_results() { sed -n '/^ *Step/,/^Loop/p' log.lammps | grep '^ *[0-9]'; }

hpcc_prepare() {
    sed 's/^2\( *Ps\)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    command=(hpcc)
}
# Its matrices are seeded, but for those of DGEMM and FFT; Success covers their checks too.
hpcc_results() {
    grep -q '^Success=1' hpccoutf.txt &&
        grep -E '^(Success|HPL_[A-Z]norm[1I]|PTRANS_residual|MPIRandomAccess.*_Errors)=' hpccoutf.txt
}

gromacs_prepare() {
    printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spc.itp"' \
        '[ system ]' water '[ molecules ]' 'SOL 1728' >topol.top
    printf '%s\n' nsteps=200 dt=0.002 coulombtype=PME nstcalcenergy=10 gen-vel=yes gen-seed=1 constraints=h-bonds >grompp.mdp
    gmx genconf -f /usr/share/gromacs/top/spc216.gro -nbox 2 2 2 -o conf.gro && gmx grompp
    command=(gmx_mpi mdrun -reprod -ntomp 1 -dlb no -notunepme -pin off)
}
gromacs_results() { cat confout.gro; }

settings=(
    'coll_tuned_allreduce_algorithm=ring coll_tuned_bcast_algorithm=pipeline coll_tuned_alltoall_algorithm=pairwise'
    'coll_tuned_allreduce_algorithm=basic_linear coll_tuned_bcast_algorithm=binomial coll_tuned_alltoall_algorithm=linear'
    'coll_tuned_allreduce_algorithm=rabenseifner coll_tuned_barrier_algorithm=bruck coll_tuned_reduce_algorithm=binary'
)

# launch NAME HOW [PRELOAD]: in the background, in a fresh copy of the prepared folder.
launch() {
    cp -r "$scratch/$1" "$scratch/$1-$2" && cd "$scratch/$1-$2" || exit
    LD_PRELOAD=${3:-} "${launcher[@]}" -n 2 "${command[@]}" >out 2>&1 </dev/null &
    job_pid=$!
}

# conclude NAME: sets $results to the job's status and a digest of its results.
conclude() {
    wait "$job_pid"
    results="$? $("$1_results" | wc -l) $("$1_results" | cksum)" job_pid=
}

keep_changing() {
    local turn=0
    applied=0
    while kill -0 "$job_pid" 2>/dev/null; do
        # shellcheck disable=SC2086 # one word for each setting
        mpit-set ${settings[turn++ % ${#settings[@]}]} --timeout 5 >/dev/null 2>&1 && applied=$((applied + 1))
        sleep 0.05
    done
}

for each in lammps:lmp hpcc:hpcc gromacs:gmx_mpi; do
    name=${each%:*} context="${each%:*}: "
    if ! command -v "${each#*:}" >/dev/null; then
        missing "its tests" "it is not installed"
        continue
    fi
    mkdir "$scratch/$name" && cd "$scratch/$name" || exit
    "${name}_prepare" >prepare.out 2>&1

    launch "$name" bare
    conclude "$name"
    wanted=$results
    like "it gives results without the shim" "$wanted" '^0 [1-9]'

    launch "$name" watched "$shim"
    conclude "$name"
    is "the same with it" "$results" "$wanted"
    calls=$(mpit-log show last --json | jq '[.calls[].count] | add')
    ok "which saw its calls" test "$calls" -gt 1000

    launch "$name" changed "$shim"
    keep_changing
    conclude "$name"
    is "the same under changes" "$results" "$wanted"
    ok "of which there were some" test "$applied" -gt 0
    echo "# $name: $(cut -d' ' -f2 <<<"$wanted") lines of results, $calls calls, $applied changes"
done
cd "$top" || exit
done_testing
