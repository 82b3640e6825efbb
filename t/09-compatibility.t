#!/usr/bin/env bash
# The first release's flags, variables, JSON keys and plugin ABI still work; see t/released/README.md.
. t/lib/harness.sh
released=$top/t/released

accepts() { # COMMAND FLAG value|none
    if [ "$3" = value ]; then
        [[ $("$1" "$2" 2>&1) = *'needs a value'* ]]
    else
        "$1" "$2" --version >/dev/null 2>&1
    fi
}

broken_flags() {
    local command long short takes
    while read -r command long short takes; do
        accepts "$command" "$long" "$takes" || echo "$command $long"
        [ "$short" = - ] || accepts "$command" "$short" "$takes" || echo "$command $short"
        # The parser takes the start of a name too, and help shows which short flag is which.
        [ "$short" = - ] && short='' || short="$short,"
        "$command" --help | grep -qE -- "$short $long( |$)" || echo "$command --help: $short $long"
    done <"$released/flags"
}
is "every flag is accepted, with or without a value as before" "$(broken_flags)" ""

is "every variable is still named in the code" "$(while read -r name; do
    grep -rqaP "$name\x00" "$build/bin" "$build/lib" || echo "$name"
done <"$released/variables")" ""

layout() { cc -I"$1" "$released/layout.c" -o "$scratch/layout" && "$scratch/layout"; }
layout "$released" >"$scratch/layout.released"
ok "the released headers compile" test -s "$scratch/layout.released"
ok "no field or constant of ABI 1 has moved" diff "$scratch/layout.released" <(layout "$top/plugins")

# A copy of the tree, since a fabric plugin is found only there.
mkdir "$scratch/tree" "$scratch/plugins"
cp -r "$build/bin" "$build/lib" "$scratch/tree"
mkdir -p "$scratch/tree/lib/mpit/fabric"
shim=$scratch/tree/lib/libmpit-shim.so PATH=$scratch/tree/bin:$PATH
cc -shared -fPIC "$released/plugin.c" -o "$scratch/plugins/site.so"
cc -shared -fPIC "$released/fabric.c" -o "$scratch/tree/lib/mpit/fabric/verbs.so"

# keys LABEL COMMAND...: notes "LABEL PATH TYPE" for all that it prints with --json. In a path, a key
# that is the name of a function or a variable becomes *.
keys() {
    "$2" --json "${@:3}" 2>>"$scratch/errors" | jq -r --arg label_ "$1" 'paths as $path |
        "\($label_) \($path | map(if type == "number" then "[]" elif test("^(MPI|coll)_") then ".*" else ".\(.)" end) | add) \(getpath($path) | type)"' >>"$scratch/keys"
}

shows() { mpit-top --once --json --job "$job" | jq -e "$1" >/dev/null; }
has_logged() { mpit-log show "$job" --json --samples | jq -e "$1" >/dev/null; }

use_library mpich || done_testing
sum=MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM
export MPIT_PLUGIN_PATH=$scratch/plugins
like "a released plugin's rule is used" "$(mpit-vars --mpi "$mpi" --why async_progress)" "starts the site's thread"
start_pulse 2
fails "and its restriction" 1 'is banned at this site' mpit-set $sum=recursive_doubling
ok "the ranks do not yet run smp" sees world allreduce '1x1024 1x1024'
ok "its algorithm can be set" mpit-set $sum=smp
ok "and then they do" await sees world allreduce '1x1024 0x0'
stop_job
unset MPIT_PLUGIN_PATH
keys probe mpit-probe --mpi "$mpi" nolocal
grep -q 'no hardware watchpoints' "$scratch/errors" && unavailable=probe

use_library openmpi || done_testing
bcast=coll_tuned_bcast_algorithm once=$scratch/once
mkdir "$once" && touch "$once/stop"
MPIT_HOME=$scratch/unused MPIT_DISABLE=1 run shimmed 1 pulse "$once"
is "MPIT_DISABLE" "$status $(find "$scratch/unused" -name '*.db' 2>/dev/null)" "0 "
like "MPIT_INTERFACE" "$(MPIT_INTERFACE=nowhere mpit-doctor --mpi "$mpi" --no-self-test)" 'no interface'
like "MPIT_PORTS" "$(MPIT_PORTS=words mpit-doctor --mpi "$mpi" --no-self-test)" 'not a range of ports'

echo "${bcast}_segmentsize = 4096" >"$scratch/settings"
export MPIT_HOME=$scratch/chosen
MPIT_PVARS=1 MPIT_SETTINGS=$scratch/settings MPIT_SET=$bcast=pipeline start_pulse 2
ok "MPIT_HOME" compgen -G "$scratch/chosen/jobs/*$job.db"
ok "MPIT_SET and MPIT_SETTINGS" await all_see world bcast pipeline/4096
ok "MPIT_PVARS" await has_logged '.pvar_samples | length > 0'
ok "a released fabric plugin's port is shown" \
    await shows '.ports[0] | .device == "site0" and .port == 7 and .mtu == 2048 and .sent_bytes > 0'

keys set mpit-set $bcast=binomial --comm world
keys set-size mpit-set $bcast=chain --size 1k:
keys set-dry mpit-set $bcast=knomial --dry-run
keys set-refused mpit-set btl_self_eager_limit=16k
keys set-undo mpit-set --undo
keys set-pvar mpit-set --start pml_ob1_unexpected_msgq_length --comm world
keys get mpit-get $bcast --comm world
keys get-pvar mpit-get pml_ob1_unexpected_msgq_length --comm world
keys top mpit-top --once
keys vars-job mpit-vars --job "$job" $bcast
keys tune mpit-tune bcast --comm world --dry-run --budget 2
stop_job
keys top-past mpit-top --once --job "$job"
keys log-list mpit-log list
keys log-show mpit-log show "$job" --samples
keys replay mpit-replay "$job"
run shimmed 1 pulse "$once"
keys log-diff mpit-log diff "$job" last
keys log-prune mpit-log prune --keep 1 --dry-run
keys vars mpit-vars --mpi "$mpi" $bcast
keys vars-why mpit-vars --mpi "$mpi" --why $bcast
keys vars-pvars mpit-vars --mpi "$mpi" --pvars
echo 'coll_tuned_bcast_algoritm = 1' >"$scratch/mca-params.conf"
keys check mpit-check --mpi "$mpi" "$scratch/mca-params.conf"
keys doctor mpit-doctor "$programs/pulse" --no-self-test --libraries
[ -z "${KEYS_SEEN:-}" ] || sort -u "$scratch/keys" >"$KEYS_SEEN"

# changed_keys LABEL. What a run measured decides which values are null and which collections are
# empty, so a key is due wherever its object is, and any value may be null.
changed_keys() {
    grep -q "^$1 " "$scratch/keys" || echo "there is no output"
    awk -v label="$1" '
        $1 != label { next }
        FILENAME == ARGV[1] { now[$2]; now_typed[$2, $3]; next }
        { was_typed[$2, $3]; if ($3 != "null") had_value[$2] }
        match($2, /\.[a-z0-9_]+$/) && (RSTART == 1 || (substr($2, 1, RSTART - 1), "object") in now_typed) &&
            !($2 in now) { print $2, "is gone" }
        END {
            for (pair in now_typed) {
                split(pair, part, SUBSEP)
                if (part[2] != "null" && part[1] in had_value && !(pair in was_typed))
                    print part[1], "has become", part[2]
            }
        }' "$scratch/keys" "$released/json-keys"
}

context=
for label in $(cut -d ' ' -f 1 "$released/json-keys" | uniq); do
    if [ "$label" = "${unavailable:-}" ]; then
        skip "$label: its JSON" "this kernel gives no hardware watchpoints"
    else
        is "$label: its JSON has every key, with its type" "$(changed_keys "$label")" ""
    fi
done
done_testing
