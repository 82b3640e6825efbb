#!/usr/bin/env bash
# With the shim, each caller reaches the MPI function that it would have reached without.
. t/lib/harness.sh

sources=$top/t/mpi/front
export OMPI_MCA_ess_singleton_isolated=1
cd "$scratch" || exit
module() { "${compiler:-cc}" -O2 -shared -fPIC -o "$1.so" "${@:2}"; }
program() { "${compiler:-cc}" -O2 -o "$1" "$sources/main.c" "${@:2}"; }
newest_job() { mpit-log list --json -n 1 | jq -r '.[0].id'; }

# gives NAME OUTPUT COMMAND...: it prints that, both without the shim and with it.
gives() {
    local without
    run timeout 100 "${@:3}"
    without="$status $out$err" job_before=$(newest_job)
    run timeout 100 env LD_PRELOAD="$shim" "${@:3}"
    is "$1" "$without/$status $out$err" "0 $2 /0 $2 "
}

# watched SUMS: that run left a whole log, with so many calls of MPI_Allreduce.
watched() {
    is "and is watched" "$(mpit-log show last --json |
        jq -r --arg old "$job_before" '"\(.job.id != $old) \(.job.state) \(.calls.MPI_Allreduce.count)"')" \
        "true finished $1"
}

cc -o host "$sources/host.c" -ldl
module stubs "$sources/stubs.c"
module serial -DWITH_INIT "$sources"/{serial,stubs}.c
module weak "$sources/weak.c"
compiler=mpicc.mpich module mpich "$sources/parallel.c"
compiler=mpicc.mpich module mpich-stays -DSTAYS "$sources/parallel.c"
compiler=mpicc.openmpi module openmpi "$sources/parallel.c"

program no-init "$sources/serial.c" ./stubs.so
gives "stubs with no MPI_Init" 7 ./no-init
echo 'int MPI_Init(void) { return 0; }' >init.c
program own-init -DWITH_INIT init.c "$sources/serial.c" ./stubs.so -Wl,-z,now
gives "stubs, and MPI_Init in the program" 7 ./own-init
program fixed -fno-pie -no-pie "$sources/serial.c" ./stubs.so
gives "stubs, in a program at a fixed address" 7 ./fixed
module init -DWITH_INIT "$sources/stubs.c"
compiler=mpicc.mpich program both -DWITH_INIT "$sources/serial.c" -Wl,--no-as-needed ./init.so
gives "stubs that are linked before a real library" 7 ./both
is "and leave no log" "$(newest_job)" "$job_before"
module init -DWITH_INIT "$sources/stubs.c" -Wl,-u,dlsym -ldl
gives "even if they look like a tool" 7 ./both

program weak "$sources/weak.c" -fPIE -pie
gives "a weak MPI_Init in a program with no MPI" 0 ./weak
program weak-library ./weak.so
gives "in its library, and that one's constructor" 0 ./weak-library
program profiled -pg ./serial.so
gives "a program that is built for gprof" 7 ./profiled
gives "a weak MPI_Init in a module, and dlsym" "0 absent" ./host {open,run}:./weak.so find:MPI_Init
compiler=mpicc.openmpi program weak-openmpi "$sources/weak.c" -Wl,--no-as-needed
gives "a function that the library lacks is absent" 101 ./weak-openmpi
gives "a private library stays private" "40 absent 0" ./host {open,run}:./mpich.so find:MPI_Comm_rank {open,run}:./weak.so

for how in open lazy; do
    gives "$how: stubs, then a library" "7 40 7" ./host {$how,run}:./serial.so {$how,run}:./mpich.so run:./serial.so
    watched 1
    gives "$how: a library, stubs, and another user of the library" "40 7 40" \
        ./host {$how,run}:./mpich-stays.so {$how,run}:./serial.so {$how,run}:./mpich.so
    watched 2
done
gives "a module that does not load changes nothing" "40 unloadable 7 40" \
    ./host {open,run}:./mpich-stays.so open:./no-init {open,run}:./serial.so {deep,run}:./mpich.so
watched 2
mpicc.mpich -o linked-host "$sources/host.c" -ldl -Wl,--no-as-needed
gives "a module that prefers its own dependencies" 40 ./linked-host {deep,run}:./mpich.so
watched 1
gives "two libraries" "40 40" ./host open:./openmpi.so open:./mpich.so run:./mpich.so run:./openmpi.so
watched 1
for how in open global; do
    gives "$how: a library that is closed and opened again" "40 40 40" \
        ./host {$how,run,close,$how,run,close,$how,run}:./mpich.so
    watched 1
done
gives "a library that is closed unused leaves its place to the next" 40 ./host {open,close}:./mpich.so {open,run}:./mpich.so
watched 1

# sanitized COMPILER SANITIZER
sanitized() {
    compiler=$1 program "$1-$2" -fsanitize="$2" ./serial.so
    gives "$1 -fsanitize=$2" 7 setarch -R "./$1-$2"
}
for sanitizer in address thread leak undefined; do
    sanitized gcc $sanitizer
    [ -z "${MPIT_TEST_LONG:-}" ] || sanitized clang $sanitizer
done
program overrun -fsanitize=address -DOWN_OPTIONS -DOVERRUN -O0 ./serial.so
LD_PRELOAD=$shim fails "a program's own options for AddressSanitizer hold" 42 heap-buffer-overflow setarch -R ./overrun
ASAN_OPTIONS=exitcode=43 LD_PRELOAD=$shim fails "so does ASAN_OPTIONS" 43 heap-buffer-overflow setarch -R ./overrun
for runtime in asan tsan; do
    run setarch -R env LD_PRELOAD="$(gcc -print-file-name=lib$runtime.so):$shim" ./no-init
    is "lib$runtime.so, preloaded" "$status $out$err" "0 7 "
done
compiler=mpicc.mpich program checked -fsanitize=address "$sources/parallel.c"
ASAN_OPTIONS=detect_leaks=0 gives "an MPI program with AddressSanitizer" 40 setarch -R ./checked
watched 1

use_library mpich
job_before=$(newest_job)
run env LD_PRELOAD=/gone/libmpit-shim.so mpit-run -- "${launcher[@]:4}" -n 1 ./host {open,run}:./mpich.so
is "mpit-run replaces a shim that is gone" "$status $out" "0 40 "
watched 1

mkdir other && cp -r "$build"/{bin,lib} other
id=$(tr -d '"' <"$build/gen/build-id.inc")
LC_ALL=C sed -i "s/$id/${id//?/x}/" other/lib/mpit/backend-mpich.so
LD_PRELOAD=$scratch/other/lib/libmpit-shim.so run ./host {open,run}:./mpich.so
like "a back end from another build is not used" "$status $out$err" '^0 40 mpit: .* different builds'
done_testing
