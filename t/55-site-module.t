#!/usr/bin/env bash
# The site's module watches every job, with no word on its launch line, and takes only itself away.
# shellcheck disable=SC2030,SC2031 # each module is loaded in a subshell
. t/lib/cluster.sh 3
. t/lib/site.sh
unset LD_PRELOAD
PATH=$build/bin:/usr/bin:/usr/sbin # Lmod drops repeats
variables() { env | grep -E '^(LD_|PATH=|OMPI_|PMIX_|MPIT_)' | sort; }
other=libm.so.6

for system in modules lmod; do
    context="$system: "
    has_modules $system || continue
    for before in '' "$other" "$other libdl.so.2"; do
        is "it adds to LD_PRELOAD='$before', and takes only itself away" "$(
            [ -z "$before" ] || export LD_PRELOAD=$before
            variables >"$scratch/before"
            module_by $system load mpit-site
            echo "$LD_PRELOAD"
            module_by $system unload mpit-site
            variables | diff "$scratch/before" -
        )" "${before:+$before:}$shim"
    done
    # The login module of docs/site.md.
    mkdir -p "$scratch/modules/site"
    { echo '#%Module1.0' && sed -n "/^       setenv MPIT_SITE_DIR/,/^$/p" docs/site.md |
        sed "s|/shared/mpit/[0-9.]*/|$tree/|"; } >"$scratch/modules/site/1"
    is "opting out leaves the module that loaded it" "$(
        export MODULEPATH=$scratch/modules
        [ $system != lmod ] || export LMOD_VERSION=8
        module_by $system load site 2>/dev/null && echo "$LD_PRELOAD"
        module_by $system unload mpit-site && echo "${LD_PRELOAD:-none} $MPIT_LOGS_MAX_SIZE"
    )" "$shim"$'\nnone 500M'
    is "a user's own launch agent is kept" "$(
        export OMPI_MCA_orte_launch_agent='nice orted'
        module_by $system load mpit-site && echo "$OMPI_MCA_orte_launch_agent"
        module_by $system unload mpit-site && echo "$OMPI_MCA_orte_launch_agent"
    )" $'nice orted\nnice orted'
done

# site_job SYSTEM [OPTION]...: a rank on each of two hosts, and none on the launcher's.
site_job() (
    module_by "$1" load mpit-site
    bare_job "${@:2}"
)
bare_job() {
    local hosts=(-hosts 'node2,node3' -ppn 1)
    [ "$family" != openmpi ] || hosts=(-H 'node2,node3')
    "${launcher[@]}" "${hosts[@]}" "$@" -n 2 "$programs/script" count </dev/null
}

jobs=0
for pair in modules:openmpi lmod:openmpi5 lmod:mpich ${MPIT_TEST_LONG:+modules:intelmpi}; do
    system=${pair%:*}
    { has_modules "$system" && use_library "${pair#*:}"; } || continue
    run site_job "$system"
    is "a job prints nothing of mpit's" "$status $out$err" '0 count done'
    ok "and leaves a summary" await summaries_are $((++jobs))
    is "and a log of both hosts" "$(mpit-log show last --json | jq -r '[.job.state, .ranks[].host] | join(" ")')" 'finished node2 node3'
    unlike "the module's own variables are no finding" "$(mpit-report --json | jq -c .findings)" 'pmdl|launch_agent|MPIT_'
done
unlike "nor are they counted as settings" "$(totals '.[].key' --by setting)" 'pmdl|launch_agent|MPIT_'
is "the totals by host" "$(totals 'sort_by(.key)[] | .key, .jobs' --by host)" "node2 $jobs node3 $jobs"

if has_modules modules && use_library openmpi; then
    run site_job modules -x LC_ALL
    is "a user's -x still works" "$status $out$err" '0 count done'
    OMPI_MCA_mca_base_env_list=LC_ALL run site_job modules
    is "and so does mca_base_env_list" "$status $out$err" '0 count done'
    ok "both are watched" await summaries_are $((jobs += 2))
    touch "$tree/lib/mpit/off"
    run site_job modules
    is "lib/mpit/off stops the watching" "$status $out$err $(mpit-log list --json | jq length)" "0 count done $jobs"
    "$tree/bin/mpit-run" -- "${launcher[@]}" -n 2 "$programs/script" count >/dev/null </dev/null
    ok "but not mpit-run's" await summaries_are $((++jobs))
fi
ok "every daemon goes" await no_daemons
done_testing
