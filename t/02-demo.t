#!/usr/bin/env bash
# What `make demo` runs.
. t/lib/harness.sh

run env BUILD="$build" examples/demo
is "it ends well" "$status $err" "0 "
like "the job sees the change, and the log has it" "$out" 'in force on world, on 4 of 4 ranks.*sees the change:.\[job\] step [0-9]+: MPI_[A-Za-z]+ on world.*applied on world'
done_testing
