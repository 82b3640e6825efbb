#!/usr/bin/env bash
# mpit-log export: each form is given to the real library, without the shim, and witnessed.
. t/lib/harness.sh

cd "$scratch" || exit
save() { mpit-log export "$job" --format "$1" "${@:3}" >"$2" 2>notes; }
# shellcheck disable=SC1090 # the file is made here
with_env() { (. "./$1" && bare "${2:-3}" effects); }
with_rules() { OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_dynamic_rules_filename=$scratch/$1 bare "$2" effects; }
bcast=coll_tuned_bcast_algorithm
awkward="=1+1, \"it's\" \$(touch ran) \`touch ran\` #"

open_mpi_forms() {
    local wanted='^eager=1.* bcast=pipeline/1024 '
    usual=$(bare 3 effects)
    unlike "neither is the default" "$usual" 'eager=1|pipeline'
    # The allreduce algorithm has no effect in the job, since its gate is shut.
    OMPI_MCA_btl_self_eager_limit=16k OMPI_MCA_coll_tuned_allreduce_algorithm=basic_linear \
        OMPI_MCA_mpi_show_mca_params_file=$awkward start_pulse 3 halves
    ok "changes" mpit-set $bcast=pipeline ${bcast}_segmentsize=1024 --comm world
    ok "one on another communicator" mpit-set $bcast=binomial --comm "$(pair)"
    mpit-set coll_tuned_reduce_algorithm=linear >/dev/null
    ok "and one that is taken back" mpit-set --undo
    stop_job

    ok "env" save env env
    run with_env env
    like "a launch setting and the changes are in force" "$out" "$wanted"
    is "what was dormant stays so" "${out##* }" "${usual##* }"
    unlike "no plumbing, and nothing undone" "$(grep -v '^#' env)" 'orte_|ess_|pmix|_reduce_'
    like "it says what it cannot express" "$(cat notes)" "set on world only.*binomial.* on rows, which is left out"
    is "awkward text stays text" "$(bash -c '. ./env; printenv OMPI_MCA_mpi_show_mca_params_file; ls ran 2>/dev/null')" "$awkward"

    mkdir -p "$library/.openmpi"
    ok "mca" save mca "$library/.openmpi/mca-params.conf"
    like "as the user's parameter file" "$(HOME=$scratch/$library bare 3 effects)" "$wanted"

    save tune tune
    like "a tune file says what it has no room for" "$? $(cat notes)" '^3 .*mpi_show_mca_params_file is left out'
    like "and works" "$("${launcher[@]}" --tune tune -n 3 "$programs/effects" </dev/null)" "$wanted"

    ok "rules" save rules rules
    like "world's algorithm at its size" "$(with_rules rules 3)" ' bcast=pipeline/1024 '
    like "the other communicator's at its own" "$(with_rules rules 2)" ' bcast=binomial '
    ok "mpit-check finds nothing in them" mpit-check --mpi "$mpi" env rules tune
}

pair() { mpit-log show "$job" --json | jq -r '.comms[] | select(.size == 2).id'; }

if use_library openmpi; then
    open_mpi_forms
    ok "mpit" save mpit settings --comm "$(pair)"
    like "with the other communicator's own settings" \
        "$(mpit-run -f settings -- "${launcher[@]}" -n 3 "$programs/effects" </dev/null)" '^eager=1.* bcast=binomial '
    ok "csv" save csv csv
    like "it keeps communicators apart" "$(cat csv)" \
        "^name,value,comm,source.*$bcast,pipeline,world,\"change 1\""
    like "both of them" "$(cat csv)" "$bcast,binomial,rows,"
    ok "and a formula is not one" grep -F "_file,\"'=1+1, \"\"it's\"\"" csv
    fails "an unknown form" 2 'format takes' mpit-log export "$job" --format yaml
    fails "an unknown communicator" 1 rows mpit-log export "$job" --format env --comm columns

    start_pulse 3 halves
    fails "no rule to write" 1 'no rule to write' mpit-log export "$job" --format rules
    mpit-set coll_tuned_barrier_algorithm=two_proc --comm "$(pair)" >/dev/null
    mpit-set coll_tuned_allreduce_algorithm=ring >/dev/null
    save env env --comm "$(pair)"
    like "what would kill the whole job is left out, and the shim's care is told" "$? $(cat notes)" \
        '^3 .*not set to two_proc.*exactly 2 ranks.*ring .* needs a commutative operation'
    unlike "indeed" "$(grep -v '^#' env)" barrier
    stop_job
fi

if [ -n "${MPIT_TEST_LONG:-}" ] && use_library openmpi5; then open_mpi_forms; fi

for name in mpich5 ${MPIT_TEST_LONG:+mpich}; do
    use_library "$name" || continue
    algorithm=recursive_doubling wanted=allreduce=2x2048
    [[ $(bare 4 effects) != *$wanted ]] || algorithm=smp wanted=allreduce=0x0
    start_pulse 2
    ok "a change" mpit-set allreduce_intra_algorithm=$algorithm
    stop_job
    ok "env" save env env
    like "it is in force, past the calls after which the device takes over" "$(with_env env 4)" "$wanted"
    fails "Open MPI's forms are refused" 1 'only Open MPI.*--format env' mpit-log export "$job" --format mca
done

if use_library intelmpi; then
    I_MPI_ADJUST_ALLREDUCE='1:0-100000;8' shimmed 2 effects >/dev/null
    job=last
    ok "env" save env env
    like "a value with a ; in it, under its alias" "$(with_env env 4)" allreduce=2x2048
    save mpit settings
    like "mpit's form has what the launcher reads" "$? $(cat settings)" '^0 .*PIN = '
    like "and the rest" "$(mpit-run -f settings -- "${launcher[@]}" -n 4 "$programs/effects" </dev/null)" allreduce=2x2048
fi
done_testing
