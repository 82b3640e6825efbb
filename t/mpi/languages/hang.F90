! hang-fortran DIR MODE: the main modes of t/mpi/hang.c, with the same "at:" comments.
module hangs
    use mpi
    implicit none
    integer :: rank, ranks, next, previous, ierr
    integer :: got = 0, sent = 0
contains
    subroutine cycle(comm, peer)
        integer :: comm, peer
        call MPI_Recv(got, 1, MPI_INTEGER, peer, 7, comm, MPI_STATUS_IGNORE, ierr) ! at: cycle, at: subcycle
    end subroutine

    subroutine subcycle()
        integer :: pair
        logical :: inside
        inside = rank == 1 .or. rank == 2
        call MPI_Comm_split(MPI_COMM_WORLD, merge(1, 0, inside), ranks - rank, pair, ierr)
        if (inside) call cycle(pair, rank - 1)
        call MPI_Barrier(MPI_COMM_WORLD, ierr)
    end subroutine

    subroutine mismatch()
        if (rank == 1) then
            call MPI_Barrier(MPI_COMM_WORLD, ierr) ! at: mismatch
        else
            call MPI_Allreduce(sent, got, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr) ! at: mismatch-others
        end if
    end subroutine

    subroutine converge()
        double precision, volatile :: error
        error = 1
        do while (rank == 1 .and. error > 0.5); error = error * 1; end do ! at: spin
        call MPI_Allreduce(sent, got, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr) ! at: spin-others
    end subroutine

    subroutine halo()
        integer :: requests(2), tag
        tag = merge(99, 5, rank == 1)
        call MPI_Irecv(got, 1, MPI_INTEGER, next, tag, MPI_COMM_WORLD, requests(1), ierr) ! at: waitall-posted
        call MPI_Isend(sent, 1, MPI_INTEGER, previous, 5, MPI_COMM_WORLD, requests(2), ierr)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, ierr) ! at: waitall
        call MPI_Barrier(MPI_COMM_WORLD, ierr)
    end subroutine

    subroutine poll_request()
        integer :: request
        logical :: done
        done = .false.
        call MPI_Irecv(got, 1, MPI_INTEGER, next, 3, MPI_COMM_WORLD, request, ierr) ! at: poll-posted
        do while (.not. done); call MPI_Test(request, done, MPI_STATUS_IGNORE, ierr); end do ! at: poll
    end subroutine

    subroutine crash()
        integer, pointer, volatile :: nowhere
        nowhere => null()
        if (rank == 1) nowhere = 1 ! at: segv
        call MPI_Barrier(MPI_COMM_WORLD, ierr)
    end subroutine

    subroutine never_return(comm, key, value, state, error)
        integer :: comm, key, error
        integer(MPI_ADDRESS_KIND) :: value, state
        do; call sleep(1); end do ! at: fin-in
    end subroutine

    subroutine hang_in_finalize()
        integer :: key
        integer(MPI_ADDRESS_KIND) :: none = 0
        call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, never_return, key, none, ierr)
        call MPI_Comm_set_attr(MPI_COMM_SELF, key, none, ierr)
    end subroutine
end module

program hang
    use hangs
    implicit none
    character(32) :: mode
    integer :: i
    call get_command_argument(2, mode)
    call MPI_Init(ierr) ! at: init
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
    next = mod(rank + 1, ranks)
    previous = mod(rank + ranks - 1, ranks)
    do i = 1, 10
        call MPI_Allreduce(sent, got, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierr) ! at: last-call
    end do
    select case (mode)
    case ('cycle'); call cycle(MPI_COMM_WORLD, next)
    case ('subcycle'); call subcycle()
    case ('mismatch'); call mismatch()
    case ('spin'); call converge()
    case ('waitall'); call halo()
    case ('poll'); call poll_request()
    case ('segv'); call crash()
    case ('abort')
        if (rank == 1) call MPI_Abort(MPI_COMM_WORLD, 42, ierr) ! at: abort
        call MPI_Barrier(MPI_COMM_WORLD, ierr)
    case ('fin-in'); call hang_in_finalize()
    end select
    call MPI_Finalize(ierr) ! at: finalize
    if (mode == 'fin-after' .and. rank == 1) call exit(3)
end program
