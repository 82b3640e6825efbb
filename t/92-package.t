#!/usr/bin/env bash
# The Debian package, installed in a throw-away view of this machine and used by an ordinary user.
. t/lib/installed.sh
need_throwaway

mkdir "$scratch/build" && cp -r "$build/bin" "$build/lib" "$scratch/build"
ok "make deb" make -s -o all deb BUILD="$scratch/build"
package=$(echo "$scratch"/build/mpit_*.deb)
like "it names what it needs" "$(dpkg-deb -f "$package" Depends)" 'libsqlite3-0'
unlike "and does not need an MPI, verbs or ZeroMQ" "$(dpkg-deb -f "$package" Depends)" 'mpi|verbs|zmq'
like "it recommends what is optional" "$(dpkg-deb -f "$package" Recommends)" libzmq
ok "dpkg installs it" dpkg --no-triggers -i "$package"
main_job libmpit-shim.so /usr/bin
is "pkg-config finds it" "$(realpath "$(pkg-config --variable shim mpit)")" /usr/lib/libmpit-shim.so
ok "dpkg removes it" dpkg --no-triggers -r mpit
is "nothing is left" "$(find /usr/bin /usr/lib /usr/include -maxdepth 1 \( -name 'mpit' -o -name 'mpit[-d]*' -o -name 'libmpit-*' \))" ""
done_testing
