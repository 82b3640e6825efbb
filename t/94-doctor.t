#!/usr/bin/env bash
# mpit-doctor: why mpit does not work here.
. t/lib/harness.sh

# doctor ARGUMENT...: sets $status, and $found with a line "GRADE TOPIC: TEXT | CAUSE | FIX" for each.
doctor() {
    run "${doctor:-mpit-doctor}" --json "$@"
    found=$(jq -r '.findings[] | "\(.grade) \(.topic): \(.text) | \(.cause) | \(.fix)"' <<<"$out")
    echo "$found" >>"$scratch/all"
}

# problem NAME REGEX ARGUMENT...: it exits 1, with that problem.
problem() {
    doctor --no-self-test "${@:3}"
    like "$1" "$status $found" "^1 .*problem $2"
}

[ -n "${MPIT_TEST_LONG:-}" ] || all_libraries=(openmpi mpich)
for each in "${all_libraries[@]}"; do
    use_library "$each" || continue
    own=${launcher[4]}
    doctor "$programs/script" --launcher "$own"
    is "a sound set-up has no problem" "$status $(grep ^problem <<<"$found")$err" "0 "
    like "it names the library" "$found" 'ok mpi: (Open MPI|MPICH|MVAPICH|Intel MPI) [0-9.]+, with a back end'
    if [ "$each" = intelmpi ]; then
        like "the self-test claims no change" "$found" 'note self-test: .*cannot switch an algorithm'
    else
        like "the self-test sees a change" "$found" 'ok self-test: two ranks were seen to switch MPI_Allreduce from [a-z_]+ to '
    fi
done
context=
is "the self-tests leave nothing behind" "$(find "$MPIT_HOME" -name '*doctor*' -o -name '*.db')" ""

use_library mpich
context='' mpich_program=$programs/script
problem "a launcher from another MPI" 'launcher: .* is from a different MPI \| it is Open MPI.*mpiexec.mpich' \
    "$mpich_program" --launcher mpirun.openmpi
doctor "$mpich_program" --launcher mpirun.openmpi
like "and the self-test with it fails" "$found" 'problem self-test: '
problem "no such launcher" 'launcher: there is no nowhere' "$mpich_program" --launcher nowhere
doctor "$mpich_program" --launcher mpirun.mpich --no-self-test
like "Hydra forwards the shim" "$found" 'ok shim: the launcher passes'
for variable in SLURM_EXPORT_ENV=NONE SRUN_EXPORT_ENV=PATH HYDRA_ENV=none; do
    run env "$variable" mpit-doctor "$mpich_program" --launcher mpirun.mpich --no-self-test
    like "$variable keeps the shim back" "$out" "LD_PRELOAD alone may not reach.*$variable"
    unlike "and the opposite is not said" "$out" 'the launcher passes'
done

use_library openmpi
context='' sound=("$programs/script" --launcher mpirun.openmpi)
if [ -x "$test_mpis/openmpi5/bin/mpiexec" ]; then
    problem "a launcher from another version" 'launcher: .*it is Open MPI 5.* came with 4' \
        "$programs/script" --launcher "$test_mpis/openmpi5/bin/mpiexec"
fi
doctor "${sound[@]}" --no-self-test --mpi "$(ldd "$mpich_program" | awk '/libmpich/ { print $3 }')"
like "a program that uses another MPI than was named" "$found" 'warning mpi: .*script does not use .*libmpich'
LD_PRELOAD=$shim doctor "${sound[@]}" --no-self-test
like "Open MPI does not forward the shim" "$found" 'warning shim: LD_PRELOAD alone may not reach.*mpit-run'
MPIT_DISABLE=1 problem "the shim is off" 'shim: .*unset MPIT_DISABLE' "${sound[@]}"
LD_PRELOAD=/nowhere/libmpit-shim.so problem "it is not where LD_PRELOAD says" 'shim: LD_PRELOAD names the shim, but it was not loaded' "${sound[@]}" 2>/dev/null
MPIT_HOME=/proc/nowhere problem "no folder for logs" 'logs: .*cannot create /proc/nowhere.*set MPIT_HOME' "${sound[@]}"
MPIT_INTERFACE=nowhere problem "no such interface" 'network: .*no interface that MPIT_INTERFACE names' "${sound[@]}"
if [ "$(stat -fc %T /dev/shm)" = tmpfs ]; then
    memory=$(mktemp -dp /dev/shm)
    MPIT_HOME=$memory doctor "${sound[@]}" --no-self-test
    rm -r "$memory"
    like "logs in memory" "$status $found" '^0 .*warning logs: .*will not last'
fi
LD_PRELOAD=$build/t/fixtures/no-watchpoints.so doctor "${sound[@]}" --no-self-test
like "no watchpoints" "$status $found" '^0 .*warning watchpoints: .*perf_event_paranoid'

if [ -e "$build/lib/mpit/fabric/verbs.so" ]; then
    port=$scratch/sysfs/class/infiniband/mlx5_0/ports/1
    mkdir -p "$scratch/sysfs"
    SYSFS_PATH=$scratch/sysfs doctor "${sound[@]}" --no-self-test
    like "no RDMA" "$status $found" '^0 .*note verbs: .*no RDMA in the kernel'
    mkdir -p "$port" && echo '1: DOWN' >"$port/state"
    SYSFS_PATH=$scratch/sysfs doctor "${sound[@]}" --no-self-test
    like "a port that is down" "$found" 'note verbs: mlx5_0:1 is down.*warning verbs: .*subnet manager'
fi

tree=$scratch/tree doctor=$scratch/tree/bin/mpit-doctor
mkdir "$tree" && cp -r "$build"/{bin,lib} "$tree"
cp "$tree/bin/mpit-run" "$tree/bin/mpitd"
doctor "${sound[@]}"
like "the self-test fails with a daemon that does not work" "$status $found" '^1 .*problem self-test: the job ran, but no mpitd.*said: mpit: '
rm "$tree/bin/mpitd" "$tree"/lib/mpit/*-openmpi.so
problem "no daemon" 'mpit: jobs get their launch settings, but.*has no bin/mpitd' "${sound[@]}"
like "no back end" "$found" "problem mpi: .*no back end.*make install-backend .*PREFIX=$tree"
mv "$tree" "$tree 2"
doctor="$tree 2/bin/mpit-doctor" problem "a space in mpit's path" 'shim: LD_PRELOAD cannot hold' "$mpich_program"
unset doctor

echo 'int MPI_Init(void *, void *); int main(void) { return MPI_Init(0, 0); }' >"$scratch/init.c"
cc "$scratch/init.c" -l:libmpich.a -Wl,--unresolved-symbols=ignore-all -o "$scratch/static"
problem "a static MPI" 'mpi: .*static has its MPI linked statically' "$scratch/static"
strip "$scratch/static"
problem "even with no symbols" 'mpi: .*static seems to have its MPI linked statically' "$scratch/static"
install -m 4755 "$programs/script" "$scratch/privileged"
problem "a set-user-id program" 'program: .*ignores LD_PRELOAD' "$scratch/privileged"
doctor /bin/true --no-self-test
like "a program with no MPI" "$status $found" '^0 warning mpi: /bin/true links no MPI library'
doctor t/run --mpi "$mpi" --launcher mpirun.openmpi --no-self-test
like "a script, with its MPI named" "$status $found" '^0 ok mpi: Open MPI'

is "every warning and problem has a cause and a fix" "$(grep -E '^(warning|problem).*\| null( \||$)' "$scratch/all")" ""
like "for people" "$(MPIT_DISABLE=1 mpit-doctor "${sound[@]}")" \
    $'\nproblem +shim +the shim is turned off\n +cause: MPIT_DISABLE is set\n +fix: unset.*self-test +it was not run.*\n1 problem, [0-9]+ warnings?$'
fails "two programs" 2 'give one program' mpit-doctor a b
done_testing
