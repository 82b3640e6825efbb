#!/usr/bin/env bash
# A launch setting is used only for the calls that it suits, as one from mpit-set is.
. t/lib/harness.sh
ring=coll_tuned_allreduce_algorithm=ring

for each in openmpi openmpi5; do
    use_library "$each" || continue
    is "by itself, ring gets an ordered reduction wrong" \
        "$(export OMPI_MCA_coll_tuned_use_dynamic_rules=1 "OMPI_MCA_$ring" && bare 4 ordered)" "wrong 3x768"
    is "through mpit it does not, and still runs for the rest" \
        "$(MPIT_SET="$ring;coll_tuned_bcast_algorithm=pipeline;coll_tuned_bcast_algorithm_segmentsize=256" shimmed 4 ordered 2>&1)" "right 3x768"
    MPIT_SET=$ring run "${launcher[@]}" -n 1 env LD_PRELOAD="$shim" "$programs/ordered" : \
        -n 1 env OMPI_MCA_coll_tuned_use_dynamic_rules=1 "OMPI_MCA_$ring" "$programs/ordered"
    like "a job whose calls cannot be checked is told so" "$err" 'allreduce setting from the launch is right only for calls with'
    fails "a parameter that no call survives is refused" 1 'segmentsize' \
        mpit-run -s coll_tuned_gather_algorithm_segmentsize=64 -- "${launcher[@]}" -n 2 "$programs/ordered"
done
done_testing
