#!/usr/bin/env bash
# The source keeps to the layout in docs/architecture.md.
. t/lib/harness.sh
page=$top/docs/architecture.md

# "FOLDER FOLDER-THAT-IT-MAY-USE", and each folder with itself.
allowed() {
    awk -F'|' '$2 ~ /^ `src\/[a-z]+\/` $/ {
        split($2, path, "/")
        print path[2], path[2]
        for (n = split($4, uses, /[ ,]+/); n; n--) if (uses[n] != "") print path[2], uses[n]
    }' "$page"
}

# forbidden_includes TREE
forbidden_includes() {
    (cd "$1" && grep -rHoE '^#include "[a-z_]+/' src) | sed -E 's,^src/([^/]+)/([^:]*):#include "(.*)/,\1 \3 \2,' |
        awk 'NR == FNR { may[$0]; next } $2 != "gen" && !(($1 " " $2) in may) { print "src/" $1 "/" $3 " uses " $2 }' <(allowed) -
}

# module_cycles TREE: what tsort says of the back end's includes.
module_cycles() {
    (cd "$1/src/mpit/backend" && grep -HoE '^#include "mpit/backend/[^.]+' ./*.[ch]) |
        sed -E 's,^\./(.*)\.[ch]:.*/,\1 ,' | { tsort >/dev/null; } 2>&1
}

# vendors_named TREE: the lines of code that name a library or a launcher. Comments may, and so may
# a command's help: its examples, and the list of forms in that of mpit-check.
vendors_named() {
    local file names='Open MPI|OMPI_|ompi_|openmpi|MPICH|MPIR_|mpich|MVAPICH|MVP_|Intel|I_MPI|[Hh]ydra|HYDRA|SLURM_|PMIX?_|coll_tuned'
    (cd "$1" && grep -rlE "$names" src --include='*.[ch]' | grep -v ^src/launch/) | while read -r file; do
        cc -fpreprocessed -dD -E -P -w "$1/$file" | sed -E -e '/\.examples =/,/",$/d' -e '/^#define FORMS /d' | grep -E "$names" | sed "s,^ *,$file: ,"
    done
}

is "the table has every folder" "$(allowed | cut -d' ' -f1 | sort -u | xargs)" "$(cd "$top/src" && echo *)"
ok "it allows no cycle" tsort <(allowed)
is "each folder includes only what the table allows" "$(forbidden_includes "$top")" ''
is "the back end's modules form no cycle" "$(module_cycles "$top")" ''
is "libraries and launchers are named only in plugins/ and src/launch/" "$(vendors_named "$top")" ''
# shellcheck disable=SC2016 # the backquotes are the page's
is "the files that the page names exist" \
    "$(grep -oE '`(src|plugins|mk|man|scripts|t)/[a-z0-9/._-]+`' "$page" | tr -d '`' | while read -r file; do
        [ -e "$top/$file" ] || echo "$file"
    done)" ''

wrong=$scratch/wrong
mkdir -p "$wrong"/src/{model,mpit/backend}
printf '#include "daemon/host.h"\n/* MPICH */\nconst char *name = "Open MPI";\n' >"$wrong/src/model/a.c"
echo '#include "mpit/backend/b.h"' >"$wrong/src/mpit/backend/a.c"
echo '#include "mpit/backend/a.h"' >"$wrong/src/mpit/backend/b.h"
is "a forbidden include would be seen" "$(forbidden_includes "$wrong")" 'src/model/a.c uses daemon'
like "and a cycle" "$(module_cycles "$wrong")" loop
is "and a library's name" "$(vendors_named "$wrong")" 'src/model/a.c: const char *name = "Open MPI";'
done_testing
