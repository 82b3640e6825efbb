#!/usr/bin/env bash
# What `make demo` runs, as on a machine that has only Open MPI, or only MPICH.
. t/lib/harness.sh
unset OMPI_MCA_btl OMPI_MCA_pml OMPI_MCA_osc UCX_TLS FI_PROVIDER I_MPI_{FABRICS,PIN,WAIT_MODE} MVP_ENABLE_AFFINITY # a user has none

for each in openmpi ${MPIT_TEST_LONG:+mpich}; do
    use_library "$each" || continue
    tree=$scratch/$each wrapper=$(command -v "mpicc.$each" || command -v mpicc)
    mkdir "$tree" && ln -s "$build"/{bin,lib} "$tree"
    "$wrapper" -rdynamic examples/{example,witness}.c -ldl -o "$tree/example"
    echo "$each $wrapper" >"$tree/example.mpi"

    run env BUILD="$tree" examples/demo
    is "it ends well" "$status $err" "0 "
    like "the planted fault is the first finding" "$out" 'mpit-report.*1\. Ranks share cores.*== 3'
    like "and is on the page" "$(cat "$tree/demo.html")" '<h3>1\. Ranks share cores'
    if (($(lscpu -p=core | grep -v '^#' | sort -u | wc -l) > 1 && cpu_count > 1)); then
        like "the job runs again, without it" "$out" 'Fixing: Ranks share cores.*200 steps in.*Job [0-9a-f]+ took '
        unlike "so it is not found again" "$out" 'Still found: Ranks share cores'
    fi
    like "the job sees the change, and the log has it" "$out" 'in force on world, on 4 of 4 ranks.*sees the change:.\[job\] step [0-9]+: MPI_[A-Za-z]+ on world.*applied on world'
done
done_testing
