#!/usr/bin/env bash
# Open MPI 4's components for mtl are slow to load, so mpit leaves them out of a job that has none.
. t/lib/harness.sh
use_library openmpi || done_testing
logged() { mpit-log show last --json | jq -r '.variables[].name' | sort; }
offered() { sed -n 's/^variable //p' <<<"$1" | sort; }

plain=$(bare 1 names)
[[ $plain = *'variable mtl_ofi_'* && $(ompi_info --version) = *' v4.'* ]] || skip_all "this is not Open MPI 4 with mtl/ofi"
run shimmed 1 names
is "the job ends well" "$status $err" "0 "
unlike "none of them was loaded" "$out" 'loaded mca_mtl'
is "the program's own MPI_T still has every variable" "$(diff <(offered "$plain") <(offered "$out"))" ""
is "and the log has all but theirs" "$(diff <(offered "$plain") <(logged) | grep '^[<>]' | grep -Ev '^< (mtl_(ofi|psm2?)|opal_common_ofi)_')" ""
OMPI_MCA_mtl=ofi run shimmed 1 names
is "a job that names one that it does not use hears nothing of it" "$status $err" "0 "
OMPI_MCA_mtl_ofi_progress_event_cnt=77 shimmed 1 names >/dev/null
like "a setting of one is logged all the same" "$(mpit-log show last)" 'mtl_ofi_progress_event_cnt +77 '
done_testing
