#!/usr/bin/env bash
# make install, install-backend and uninstall, and a tree that has been moved.
. t/lib/installed.sh

# The targets, without asking whether the build is up to date.
target() { make -s -o all BUILD="$build" "$@"; }
files() { (cd "$1" && find . ! -type d | sort); }

staged=$scratch/stage/opt/staged-mpit
mkdir -p "$staged/bin" && touch "$staged/bin/theirs"
(umask 077 && target install DESTDIR="$scratch/stage" PREFIX=/opt/staged-mpit >/dev/null)
is "make install" $? 0
is "all that was built is there" "$(comm -23 <(files "$build" | grep -E '^./(bin|lib)/') <(files "$staged"))" ""
is "everyone can read it, whatever the umask" "$(find "$staged"/{lib,share,include} ! -perm -o+r)" ""
is "no file knows where it is" "$(grep -rlaF -e "$scratch" -e /opt/staged-mpit/ "$staged" --exclude-dir=doc --exclude-dir=man)" ""

tree=$scratch/moved
mv "$staged" "$tree"
main_job "$tree/lib/libmpit-shim.so" "$tree/bin"
is "each page is in its section" "$(cd "$tree/share/man" && echo man1/mpit-set.1* man5/mpit-log.5* man7/mpit-plugin.7*)" \
    "man1/mpit-set.1 man5/mpit-log.5 man7/mpit-plugin.7"
for page in "$tree"/share/doc/mpit/{.,docs,t}/*.md; do
    grep -oP ']\(\K[^:)#]+\.md' "$page" | sed "s|^|${page%/*}/|"
done >"$scratch/links"
ok "the pages that the installed pages link to are there" xargs -a "$scratch/links" stat

export PKG_CONFIG_PATH=$tree/lib/pkgconfig
is "pkg-config has the version" "mpit-run (mpit) $(pkg-config --modversion mpit)" "$("$tree/bin/mpit-run" --version)"
printf '#include <mpit-plugin.h>\nconst struct mpit_plugin mpit_plugin = {MPIT_PLUGIN_ABI, sizeof mpit_plugin, "Acme", "MPICH"};\n' >"$scratch/acme.c"
# shellcheck disable=SC2046 # one word for each flag
ok "a plugin builds from the header" cc -shared -fPIC $(pkg-config --cflags mpit) "$scratch/acme.c" -o "$scratch/acme.so"
use_library mpich && like "and is used" "$(MPIT_PLUGIN_PATH=$scratch "$tree/bin/mpit-vars" --mpi "$mpi" bcast)" 'variables of Acme'
context=

mkdir -p "$scratch/site/mpit" && ln -s "$tree"/share/modulefiles/mpit/* "$scratch/site/mpit"
for folder in "$tree/share/modulefiles" "$scratch/site"; do
    # shellcheck disable=SC2016 # for the inner shell
    is "module load, from ${folder##*/}" "$(MODULEPATH=$folder bash -c 'eval "$(modulecmd bash load mpit)"
        command -v mpit-top; LD_PRELOAD=libmpit-shim.so grep -om1 "/.*shim.so" /proc/self/maps
        eval "$(modulecmd bash unload mpit)"; [[ $PATH != *moved* ]] || echo left' 2>&1)" \
        "$tree/bin/mpit-top"$'\n'"$tree/lib/libmpit-shim.so"
done

rm "$tree"/lib/mpit/*-mpich.so
sed -i '/-mpich\.so$/d' "$tree/lib/mpit/manifest"
fails "an MPI with no back end" 1 'no back end for .*make install-backend' "$tree/bin/mpit-vars" --mpi "$mpi"
fails "install-backend with no MPI" 2 'name one MPI' target install-backend PREFIX="$tree"
fails "nor with no tree" 1 'not installed in' env BUILD="$build" PREFIX="$scratch/none" scripts/install backend mpich
cp "$tree/lib/mpit/interface" "$scratch" && echo other >"$tree/lib/mpit/interface"
fails "nor from other sources" 1 'built from other sources' env BUILD="$build" PREFIX="$tree" scripts/install backend mpich
cp "$scratch/interface" "$tree/lib/mpit"
ok "a back end is added" env BUILD="$build" PREFIX="$tree" scripts/install backend mpich
shim=$tree/lib/libmpit-shim.so shimmed 2 script count >/dev/null
like "and watches a job" "$("$tree/bin/mpit-log" show last)" 'finished.*MPICH'

touch "$tree/bin/mpit-old" && echo bin/mpit-old >>"$tree/lib/mpit/manifest"
target install PREFIX="$tree" >/dev/null
ok "installing again removes what is no longer built" test ! -e "$tree/bin/mpit-old"
ok "make uninstall" target uninstall PREFIX="$tree"
is "it leaves only what was not ours" "$(files "$tree"; find "$tree" -name mpit)" ./bin/theirs
fails "a second time" 2 'has put nothing in' target uninstall PREFIX="$tree"
fails "a prefix that cannot be written" 2 'Cannot write to /proc/mpit.*PREFIX=' target install PREFIX=/proc/mpit

done_testing
