#!/usr/bin/env bash
# mpit-doctor: whether a program will load on another node. The loader itself is the judge.
. t/lib/harness.sh
cd "$scratch" || exit

doctor() { run mpit-doctor --no-self-test "$@"; }
files_of() { ldd "$@" | sed -En 's/^\t([^ ]+ => )?(\/[^ ]+) \(.*/\2/p'; }

for each in "${all_libraries[@]}"; do
    use_library "$each" || continue
    is "it finds the files that the loader does" \
        "$(mpit-doctor --json --libraries --root / "$programs/script" | jq -r '.libraries[] | select(.link == "hard").path' | sort)" \
        "$(files_of "$programs/script" | xargs realpath | sort)"
done

# A library that was built on a node with a GPU, and a program that uses it.
use_library mpich
context='' launcher_is=(--launcher mpirun.mpich)
mkdir lib
echo 'int XNVCTRLQueryExtension(void *, int *, int *); int gpu(void) { return XNVCTRLQueryExtension(0, 0, 0); }' >topology.c
cc -shared -fPIC topology.c -l:libXNVCtrl.so.0 -Wl,-soname,libtopology.so -o lib/libtopology.so
cat >app.c <<'END'
#include <mpi.h>
#include <stdio.h>
int gpu(void);
int main(int argc, char **argv) { return argc > 1 ? gpu() + MPI_Init(&argc, &argv) : puts("it ran") < 0; }
END
# shellcheck disable=SC2016 # the loader's own variable
mpicc.mpich app.c -Llib -ltopology -Wl,-rpath,'$ORIGIN/lib' -o app
chain='app -> libtopology.so -> libXNVCtrl.so.0'

doctor ./app "${launcher_is[@]}"
like "a hard link ties it to this node" "$status $out" \
    "^0 .*warning +libraries +app loads only on nodes that have libXNVCtrl.so.0.*cause: the loader needs it at start, through $chain.*--disable-opencl --disable-gl --disable-nvml"
unlike "it is not run" "$out" 'it ran'
doctor "$programs/script" --libraries "${launcher_is[@]}"
like "through hwloc's plugin it is optional" "$out" 'note +libraries +libXNVCtrl.so.0 [^:]* is optional.*libhwloc.so.15 ~> hwloc_gl.so -> libXNVCtrl.so.0'
like "--libraries" "$out" 'hard +script -> libmpich.so.12 -> libhwloc.so.15 +/usr/lib/[^ ]*libhwloc.*plugin +script [^/]*hwloc_gl.so +/usr'

# A compute node's image: all that the program and mpit link, and hwloc's plugin, but no GPU library.
mkdir -p image/usr/{lib,lib64} image/etc && ln -s usr/lib usr/lib64 image
plugin=$(echo /usr/lib/*/hwloc/hwloc_gl.so)
{ files_of app "$build"/bin/* "$build"/lib/mpit/{,*/}*.so && echo "$plugin"; } | grep -E '^/(usr|lib)' | sort -u |
    while read -r file; do install -D "$file" "image$file"; done
gpu_library=$(files_of app | grep XNVCtrl)
rm "image$gpu_library"

doctor ./app --root image
like "--root finds it missing" "$status $out" \
    "^1 .*problem +libraries +libXNVCtrl.so.0 is not in the image, so app will not load.*$chain.*--disable-gl"
like "and says what it took from here" "$out" "from a shared file system: $scratch,$scratch/lib"$'\n'
doctor "$programs/script" --root image
like "a plugin that lacks it is no problem" "$status $out" '^0 .*note +libraries +libXNVCtrl.so.0 is not in the image, so the optional plugin hwloc_gl.so'

# As Debian's alternatives are: absolute links, which lead elsewhere outside the image.
install -D "$gpu_library" image/opt/driver/real.so
ln -s /opt/driver/../driver/real.so image/etc/alternative && ln -s /etc/alternative "image$gpu_library"
doctor ./app --root image
like "links are followed inside the image" "$status $out" '^0 .*libXNVCtrl.so.0 [^:]* is in the image'
ln -sfn "$(realpath "$gpu_library")" image/etc/alternative
doctor ./app --root image
is "and never out of it" "$status" 1
ln -sfn alternative image/etc/alternative
doctor ./app --root image
is "nor round a loop" "$status" 1
rm "image$gpu_library"

if [ "$(id -u)" = 0 ]; then
    cp app image
    cp lib/libtopology.so image/usr/lib
    fails "the loader agrees that it is missing" 127 'libXNVCtrl.so.0: cannot open' chroot image /app
    mv image/opt/driver/{real.so,libXNVCtrl.so.0}
    echo /opt/driver >image/etc/ld.so.conf && /sbin/ldconfig -r image
    doctor ./app --root image
    is "both find it through the image's cache" "$status $(chroot image /app | tail -n 1)" "0 it ran"
else
    skip "the loader in the image" "chroot needs root"
fi

# Folders that only the loader can name. It says itself which it tries, and the library goes there.
echo 'int gpu(void) { return 0; }' | cc -shared -fPIC -x c - -Wl,-soname,libplaced.so -o libplaced.so
# shellcheck disable=SC2016 # the loader's own variable
mpicc.mpich app.c libplaced.so -Wl,-rpath,"$scratch"'/placed/$LIB' -o placed-app
tried=$(LD_DEBUG=libs ./placed-app 2>&1 | sed -n "s|.*trying file=\($scratch/placed/.*\)|\1|p")
for place in "$(tail -n 1 <<<"$tried")" $(grep -m 1 glibc-hwcaps <<<"$tried"); do
    install -D libplaced.so "$place"
    doctor ./placed-app --root /
    is "a library in ${place#"$scratch"/}" "$status $(./placed-app)" "0 it ran"
    install -D libplaced.so "image$place" && rm "$place"
    doctor ./placed-app --root image
    is "and in an image" "$status" 0
    rm "image$place"
done
doctor ./placed-app --root /
like "and in neither" "$status $out" '^1 .*libplaced.so is not on this node'
echo 'int main(void) { return 0; }' | cc -pie -fPIE -x c - -o "$scratch/old.so" && install -D old.so "$place"
doctor ./placed-app --root /
like "what the loader refuses, in its words" "$status $out" '^1 .*refused by the loader .libplaced.so: cannot'

mkdir old
echo 'V1 { global: *; };' >v1 && echo 'V2 { global: *; };' >v2
cc -shared -fPIC topology.c -l:libXNVCtrl.so.0 -Wl,--version-script=v1 -o old/libtopology.so
cc -shared -fPIC topology.c -l:libXNVCtrl.so.0 -Wl,--version-script=v2 -o lib/libtopology.so
mpicc.mpich app.c -Llib -ltopology -o new
LD_LIBRARY_PATH=old doctor ./new --root /
like "a library that is too old" "$status $out" '^1 .*libtopology.so on this node is too old: new needs its version V2'
LD_LIBRARY_PATH=lib doctor ./new --root /
is "and one that is not" "$status" 0
cp old/libtopology.so image/usr/lib
doctor ./new --root image
like "one that is too old in the image" "$status $out" '^1 .*libtopology.so in the image is too old: new needs its version V2'
rm image/usr/lib/*/libsqlite3.so*
doctor "$programs/script" --root image
like "mpit's own libraries" "$status $out" '^1 .*not watched or logged \(mpitd\).*libsqlite3.so.0 is not in the image'

# unusable NAME REGEX FILE
unusable() {
    doctor "$3" --root /
    like "$1" "$status $out$err" "^1 problem +program +$3 $2"
}
echo 'some text' >text && : >empty && mkfifo pipe && cc -c topology.c
unusable "text" 'is not an ELF file' ./text
unusable "a script" 'is a script' "$top/t/run"
unusable "an empty file" 'is empty' ./empty
unusable "a pipe" 'is not a regular file' ./pipe
unusable "an object file" 'is an ELF file, but neither' ./topology.o
unusable "no file" 'is not on this node' ./nothing
for size in 3 40 100 3000 $(($(stat -c %s app) - 1)); do
    head -c "$size" app >short
    unusable "cut to $size bytes" 'is cut short' ./short
done
truncate -s 2000 lib/libtopology.so
doctor ./app --root /
like "a library that is cut short" "$status $out" '^1 .*lib/libtopology.so is cut short.*so app will not load'
fails "an image that is not there" 1 'root nowhere: No such file' mpit-doctor --root nowhere
fails "or is not an image" 1 'has no usr/ or lib/' mpit-doctor --root old

if ! why=$(timeout 30 "$top/t/lib/hosts" true 2>&1); then
    skip "each node" "cannot make namespaces here: ${why%%$'\n'*}"
    done_testing
fi
cc -shared -fPIC topology.c -l:libXNVCtrl.so.0 -o lib/libtopology.so
# Only node1 has the driver's library: the folder that it is in is /dev/shm, which is each host's own.
echo 'int cuda;' | cc -shared -fPIC -x c - -Wl,-soname,libcuda.so.999 -o libcuda.so.999
mpicc.mpich app.c -Llib -ltopology -Wl,--no-as-needed libcuda.so.999 -Wl,-rpath,"$scratch/lib:/dev/shm" -o app
run "$top/t/lib/hosts" sh -c 'cp libcuda.so.999 /dev/shm && exec "$@"' - \
    mpit-run -- "${launcher[@]}" -hosts node1:2,node2:2 -n 4 "$build/bin/mpit-doctor" ./app
like "under a launcher, a node that lacks a library" "$status $out" '^1 .*node2: problem +libraries +libcuda.so.999 is not on this node'
is "each node reports once" "$(grep -Eo '^node.: [0-9]+ problem' <<<"$out" | sort | paste -sd ,)" "node1: 0 problem,node2: 1 problem"

use_library openmpi
# shellcheck disable=SC2016 # for the script
printf '#!/bin/sh\n%q --json %q >>%q/found.$(uname -n)\n' "$build/bin/mpit-doctor" "$programs/script" "$scratch" >each && chmod +x each
across=("${launcher[@]}" -H 'node1,node2' -n 2 "$scratch/each")
reached() { jq -r '.host + " " + (.findings[] | select(.topic == "shim").grade)' found.* | paste -sd , && rm found.*; }
"$top/t/lib/hosts" env LD_PRELOAD="$shim" "${across[@]}" </dev/null
is "LD_PRELOAD alone reaches one node" "$(reached)" "node1 ok,node2 warning"
"$top/t/lib/hosts" mpit-run -- "${across[@]}" </dev/null
is "with mpit-run, both" "$(reached)" "node1 ok,node2 ok"
like "the ports that mpitd is given" "$(MPIT_INTERFACE='eth*' MPIT_PORTS=40000-40009 "$top/t/lib/hosts" mpit-doctor --no-self-test)" \
    'mpitd can listen on 10.78.0.1, port 40000'

if [ -n "${MPIT_TEST_LONG:-}" ] && [ -x /usr/sbin/slurmctld ]; then
    # shellcheck disable=SC2016 # for the inner shell
    run "$top/t/lib/hosts" "$top/t/lib/slurm" sh -c 'mpit-run -- srun -N 2 -n 4 ./each &&
        SLURM_MPI_TYPE=pmix mpit-doctor "$0" --launcher srun' "$programs/script" </dev/null
    is "under srun, each node once" "$(reached)" "node1 ok,node2 ok"
    like "and the self-test through it" "$status $out" '^0 .*ok +self-test'
fi
done_testing
