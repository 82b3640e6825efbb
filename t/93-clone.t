#!/usr/bin/env bash
# An ordinary user clones the sources, builds and installs them for one MPI, and adds another.
. t/lib/installed.sh

ok "make dist" make -s dist BUILD="$scratch/dist"
tarball=$(echo "$scratch"/dist/mpit-*.tar.gz)
chmod -R a+rX "$scratch/dist"
name=$(basename "$tarball" .tar.gz)
as_user tar xf "$tarball"
as_user make -s -C "$name" dist BUILD="$home/again" >/dev/null
ok "an unpacked tarball packs to the same bytes" cmp "$tarball" "$home/again/$name.tar.gz"

# The repository is made from the tarball, so that both are known to have every file.
as_user sh -ec "cd $name; git init -q -b main; git add .; git -c user.name=test -c user.email=test@localhost commit -qm all"
ok "git clone" as_user git clone -q "file://$home/$name" clone

# A PATH on which Open MPI is the only MPI, and a compiler that notes how it is called.
mkdir "$scratch/path"
ln -s /usr/bin/* "$scratch/path"
rm "$scratch"/path/mpicc{,.mpich}
printf '#!/bin/sh\necho "$*" >>%s\nexec gcc "$@"\n' "$home/calls" >"$scratch/path/our-cc"
chmod a+rx "$scratch/path" "$scratch/path/our-cc"
user_make() {
    as_user PATH="$scratch/path" make -s -j2 -C clone CC=our-cc CFLAGS='-O0 -fno-plt' LDFLAGS=-Wl,-z,now \
        'PREFIX=~/.local' "$@"
}
ok "make install" user_make install
is "CC and CFLAGS compile every file" "$(grep -c -- '-O0 -fno-plt.* -c ' "$home/calls")" "$(find "$home/clone/build" -name '*.o' | wc -l)"
like "LDFLAGS link it" "$(readelf -d "$home/.local/bin/mpitd")" BIND_NOW
is "it has one back end" "$(cd "$home/.local/lib/mpit" && echo backend-*)" backend-openmpi.so
ok "make install-backend" user_make install-backend MPICC=/usr/bin/mpicc.mpich
like "the build remembers that MPI" "$(user_make all)" 'the mpich ABI'
as_user mv clone gone

main_job "$home/.local/lib/libmpit-shim.so" "$home/.local/bin"
use_library mpich
install -m 755 "$programs/script" "$home"
as_user .local/bin/mpit-run -- "${launcher[@]}" -n 2 ./script count >/dev/null </dev/null
like "the added back end watches a job" "$(as_user .local/bin/mpit-log show last)" 'finished.*MPICH'
context=

as_user mv gone clone
ok "make uninstall" user_make uninstall
is "it leaves only the logs" "$(find "$home/.local" ! -type d ! -path '*/state/*')" ""
done_testing
