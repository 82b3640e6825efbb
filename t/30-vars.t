#!/usr/bin/env bash
# mpit-vars: a library with no job, a running job and a past one.
. t/lib/harness.sh

field() { mpit-vars --why "$1" --mpi "$mpi" --json | jq -r ".[0] | $2"; }
# The MPI library's own variables, which come first, without those of the layers below it.
# shellcheck disable=SC2016 # jq's own variable
own='.[0].library as $library | map(select(.library == $library))'

for name in "${all_libraries[@]}"; do
    use_library "$name" || continue
    mpit-vars --mpi "$mpi" --json >"$scratch/all"
    ok "lists hundreds of variables, each once" \
        jq -e 'length > 300 and length == (map(.name) | unique | length)' "$scratch/all"
    ok "an effect has evidence, and unknown has none" \
        jq -e 'all((.effect == "unknown") == (.evidence == null))' "$scratch/all"
    ok "nearly all have a value, a default and a source" \
        jq -e "$own"' | (map(select(.value != null and .default_value != null and .source)) | length) > 0.97 * length' "$scratch/all"
    case $name in
    openmpi*)
        ok "nine in ten have a known effect" \
            jq -e '(map(select(.evidence)) | length) >= 0.9 * length' "$scratch/all"
        is "shared memory is shown once" \
            "$(jq '[.[] | select(.name | test("^btl_(sm|vader)_eager_limit$"))] | length' "$scratch/all")" 1
        is "and answers to both of its names" \
            "$(field btl_vader_eager_limit .name)" "$(field OMPI_MCA_btl_sm_eager_limit .name)"
        ;;
    intelmpi)
        is "an alias is the variable" "$(field I_MPI_ADJUST_ALLREDUCE .name)" MPIR_CVAR_USE_ALLREDUCE
        ;;
    *)
        is "every collective variable has a known effect" \
            "$(jq -r '.[] | select(.category == "COLLECTIVE" and .effect == "unknown").name' "$scratch/all")" ""
        like "says why there are no pvars" "$(mpit-vars --mpi "$mpi" --pvars)" enable-mpit-pvars
        ;;
    esac
done

if use_library openmpi5; then
    fails "a removed variable is explained" 1 'has no btl_openib_eager_limit: .*UCX' \
        mpit-vars --mpi "$mpi" --why btl_openib_eager_limit
fi
if use_library mvapich; then
    is "its own prefix is understood, and is a source" \
        "$(MVP_BCAST_MIN_PROCS=3 field mvp_bcast_min_procs '"\(.value) \(.default_value) \(.source)"')" "3 8 environment"
fi

if use_library mpich; then
    is "a string shows the environment's value, which MPI_T hides" \
        "$(MPICH_CH4_NETMOD=ucx field ch4_netmod '"\(.value)/\(.default_value)"')" ucx/
    fails "a value that the library rejects is named as the cause" 1 'rejects the value' \
        env MPIR_CVAR_BCAST_INTRA_ALGORITHM=3 mpit-vars --mpi "$mpi"
    all=$(mpit-vars --mpi "$mpi" --json | jq "$own | length")
    run mpit-vars --mpi "$mpi" --json --effect live
    ok "--effect picks" jq -e 'length > 100 and all(.effect == "live")' <<<"$out"

    faulty=$build/t/fixtures/faulty.so
    is "two crashes cost one value and one variable" \
        "$(mpit-vars --mpi "$faulty" --json | jq -c "$own"' | [length, (map(select(.value == null)) | length)]')" "[$((all - 1)),1]"
    like "and are reported" "$(mpit-vars --mpi "$faulty")" 'reading MPIR_CVAR_[A-Z_]* crashes.*variable 9 crashes'

    mkdir "$scratch/plugins" && cp "$build/t/fixtures/site-plugin.so" "$scratch/plugins"
    is "a site's plugin is used, by version, and the rest is plain MPI_T" \
        "$(MPIT_PLUGIN_PATH=$scratch/plugins mpit-vars --mpi "$mpi" --json | jq -c "$own"' | [length, (.[] | select(.evidence).name)]')" \
        "[$all,\"MPIR_CVAR_ASYNC_PROGRESS\"]"
    fails "a misspelt name" 1 'nearest names are MPIR_CVAR_BCAST_MIN_PROCS' mpit-vars --mpi "$mpi" bcast_min_prcos
fi

context=
fails "no such path" 1 'No such file' mpit-vars --mpi "$scratch/absent"
fails "a prefix with no library" 1 'no libmpi.so' mpit-vars --mpi "$scratch"
fails "a text file" 1 'not a prefix, a shared library' mpit-vars --mpi "$top/Makefile"
fails "some other library" 1 'not an MPI library' mpit-vars --mpi "$build/lib/mpit/plugins/mpich.so"
fails "an unknown effect" 2 'takes constant, before-init' mpit-vars --effect soon

use_library openmpi || done_testing
is "pvars that would crash are marked, and only those" \
    "$(mpit-vars --mpi "$mpi" --pvars --json | jq 'length > 5 and all((.unusable != null) == (.name | startswith("mtl_psm2")))')" true
printf 'btl_self_eager_limit = 2048\n' >"$scratch/params"
is "a value from a file has its default and its source" \
    "$(OMPI_MCA_mca_base_param_files=$scratch/params field btl_self_eager_limit '"\(.value) \(.default_value) \(.source)"')" \
    "2048 1024 file $scratch/params"

OMPI_MCA_btl_self_eager_limit=4096 start_pulse 2
mpit-set coll_tuned_bcast_algorithm=pipeline >/dev/null
changed() { mpit-vars --changed --json "$@" | jq -r '.[] | select(.name | test("eager|bcast")) | "\(.name) \(.value) \(.default_value) \(.source)"' | sort; }
wanted=$'btl_self_eager_limit 4096 1024 environment\ncoll_tuned_bcast_algorithm 3 0 change 1'
is "a running job's changed values" "$(changed)" "$wanted"
like "--why says when it counts and what it needs" "$(mpit-vars --why coll_tuned_bcast_algorithm)" \
    'pipeline \(3\).*new-comm.*needs +coll_tuned_use_dynamic_rules.*overridden +coll_tuned_dynamic_rules_filename'
stop_job
is "a past job's" "$(changed --job last)" "$wanted"

LD_PRELOAD=$shim "${launcher[@]}" -n 1 "$programs/effects" : \
    -n 2 env OMPI_MCA_btl_self_eager_limit=9000 "$programs/effects" >/dev/null </dev/null
like "values that differ between ranks" "$(mpit-vars --job last btl_self_eager_limit)" '1024 .*but 9000 on ranks 1-2'
done_testing
