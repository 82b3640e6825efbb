# shellcheck shell=bash disable=SC2154,SC2034 # harness.sh sets and reads these variables
# A site: an installed tree that all users can read, its module, and a drop folder.

tree=$scratch/tree
chmod 755 "$scratch"
(cd "$top" && BUILD=$build PREFIX=$tree DESTDIR='' scripts/install tree >/dev/null)
shim=$tree/lib/libmpit-shim.so
export MPIT_SITE_DIR=$scratch/drop MODULEPATH=$tree/share/modulefiles
mkdir -m 1733 "$MPIT_SITE_DIR"

# module_by modules|lmod ARGUMENT...: the module command of that system.
module_by() {
    local command=modulecmd
    [ "$1" != lmod ] || command=$test_mpis/lmod/lmod/lmod/libexec/lmod
    set +u
    eval "$(LMOD_IGNORE_CACHE=1 "$command" bash "${@:2}")"
    set -u
}

has_modules() {
    if [ "$1" = lmod ]; then [ -d "$test_mpis/lmod" ]; else command -v modulecmd >/dev/null; fi && return
    missing "$1" "it is not installed; see t/README.md"
    return 1
}

# totals JQ [OPTION]...
totals() { mpit-log summary --site "$MPIT_SITE_DIR" --json "${@:2}" | jq -r "$1" | paste -sd ' '; }
summaries_are() { [ "$(find "$MPIT_SITE_DIR" -name '[0-9]*.summary' | wc -l)" = "$1" ]; }
