! A Fortran library for places.c.
module halo
    use mpi
contains
    subroutine swap()
        integer :: cell, error
        cell = 1
        call MPI_Allreduce(MPI_IN_PLACE, cell, 1, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD, error) ! at: fortran
    end subroutine
end module

subroutine step() bind(c)
    use halo
    call swap()
end subroutine
