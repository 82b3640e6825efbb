# shellcheck shell=bash
# For tests of t/mpi/hang.c and its Fortran twin.

# at PROGRAM MARK: "hang.c:33", the line of hang or hang-fortran that has the comment "at: MARK".
at() {
    local file=t/mpi/hang.c
    [ "$1" = hang ] || file=t/mpi/languages/hang.F90
    echo "${file##*/}:$(grep -nE "at: $2( |,|$)" "$file" | cut -d: -f1)"
}
