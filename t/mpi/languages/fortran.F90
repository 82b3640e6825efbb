! One Fortran binding, for main.c. The build defines the names in capitals; mpif.h has no MODULE.
#ifdef MODULE
#define BINDING use MODULE
#else
#define BINDING include 'mpif.h'
#endif

subroutine START() bind(c)
    BINDING
    integer :: status
    call MPI_Init(status)
end subroutine

subroutine STOP() bind(c)
    BINDING
    integer :: status
    call MPI_Finalize(status)
end subroutine

subroutine SUM(mine, sums, count, op) bind(c)
    BINDING
    integer :: count, mine(count), sums(count), op, status
    sums = mine
    call MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_INTEGER, HANDLE(op), MPI_COMM_WORLD, status)
end subroutine
