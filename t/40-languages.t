#!/usr/bin/env bash
# C, C++, Fortran's three bindings and Python, and a second PMPI tool on either side of the shim.
. t/lib/steps.sh

declare -A bindings=([openmpi]='mpi_f08 mpif.h mpi c++' [mpich]='mpi_f08 mpif.h mpi c++')
for each in "${libraries[@]}"; do
    use_library "$each" || continue
    [ -e "$programs/binding-f08.o" ] || bindings[$each]=mpif.h
    read -r first others <<<"${bindings[$each]:-mpi_f08 mpif.h mpi}"
    context="$each, started by $first: "
    start_job 2 languages "$first"
    switches world
    finish_job
    sums_counted "$steps"
    as_without_shim languages "$first"
    for binding in $others; do
        context="$each, started by $binding: " dir=$(stopped_dir)
        run shimmed 2 languages "$dir" "$binding"
        log=$(mpit-log show last --json)
        is "the same output, one start and one end" "$status $out$err $(counted Init Finalize)" \
            "0 $(cat "$job_dir/out") 2 0, 2 0"
    done
done

# mpi4py loads the library privately, asks for threads, and finalizes as the interpreter exits.
if use_library openmpi && /usr/bin/python3 -c 'import mpi4py' 2>/dev/null; then
    context="mpi4py: "
    printf '#!/bin/sh\nexec /usr/bin/python3 "%s" "$@"\n' "$top/t/mpi/languages/sums.py" >"$scratch/sums"
    chmod +x "$scratch/sums"
    programs=$scratch
    start_job 2 sums
    switches world
    finish_job
    sums_counted "$steps"
    as_without_shim sums
    theirs=("${launcher[@]}" -n 2 /usr/bin/python3 -m mpi4py.bench helloworld)
    LD_PRELOAD=$shim run "${theirs[@]}" </dev/null
    is "its own example gives the same output" "$status $(sort <<<"$out")" "0 $("${theirs[@]}" </dev/null | sort)"
    is "and is seen" "$(mpit-log show last --json | jq '.calls.MPI_Barrier.count > 0')" true
else
    missing mpi4py "it is not installed"
fi

# with_tools NAME...: preloads these in order, into the ranks only.
with_tools() {
    local name preload=
    for name; do
        case $name in
        mpit) preload+=:$shim ;;
        copy) preload+=:$scratch/copy/lib/libmpit-shim.so ;;
        *) preload+=:$programs/tool-$name.so ;;
        esac
    done
    context="$library, $*: "
    # shellcheck disable=SC2016 # for the script to expand
    printf '#!/bin/sh\nTOOL_DIR=$1 LD_PRELOAD=%s exec "%s" "$@"\n' "$preload" "$programs/languages" >"$scratch/tooled"
    chmod +x "$scratch/tooled"
}

mkdir "$scratch/copy" && cp -r "$build/lib" "$build/bin" "$scratch/copy"
for each in "${libraries[@]}"; do
    use_library "$each" || continue
    orders=('classic mpit' 'mpit classic' 'mpit chained classic')
    [ "$each" != openmpi ] || orders+=('mpit chained' 'chained mpit' 'copy mpit')
    for order in "${orders[@]}"; do
        # shellcheck disable=SC2086 # one word for each tool
        with_tools $order
        programs=$scratch start_job 2 tooled c only
        switches world
        finish_job
        sums_counted "$steps"
        for tool in $order; do
            [[ $tool = c[hl]* ]] || continue
            read -r sums elsewhere <"$job_dir/$tool"
            if [ "$order" = 'mpit chained' ]; then # it is between us and the library
                ok "$tool sees every sum, and twins" test "$sums" -ge "$steps" -a "$elsewhere" -gt 0
            else
                is "$tool sees every sum, and only the program's" "$sums $elsewhere" "$steps 0"
            fi
        done
    done
done
done_testing
