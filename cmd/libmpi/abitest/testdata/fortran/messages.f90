! Messages, statuses, and arrays of requests, whose indices start at 1.
program messages
  use mpi
  implicit none
  integer, parameter :: world = MPI_COMM_WORLD
  integer :: rank, size, left, right, n, ierror, status(MPI_STATUS_SIZE)

  call start(rank, size)
  left = modulo(rank - 1, size)
  right = modulo(rank + 1, size)
  call any_type()
  call many_requests()
  call derived_types()
  call check(all(MPI_STATUS_IGNORE == 0) .and. all(MPI_STATUSES_IGNORE == 0), 'sentinels are never written')
  call finish()

contains

  subroutine any_type()
    character(8) :: text
    complex :: z(2, 2)
    text = 'xxxxxxxx'
    call MPI_Sendrecv('hello', 5, MPI_CHARACTER, right, 3, text, 8, MPI_CHARACTER, MPI_ANY_SOURCE, 3, world, status, ierror)
    call MPI_Get_count(status, MPI_CHARACTER, n, ierror)
    call check(text == 'helloxxx' .and. n == 5 .and. status(MPI_SOURCE) == left .and. status(MPI_TAG) == 3, 'characters')
    z = cmplx(1, rank)
    call MPI_Sendrecv_replace(z, 4, MPI_COMPLEX, right, 4, left, 4, world, MPI_STATUS_IGNORE, ierror)
    call check(all(nint(aimag(z)) == left), 'a complex matrix')
  end subroutine

  subroutine many_requests()
    integer, volatile :: got(4)
    integer :: requests(4), indices(4), statuses(MPI_STATUS_SIZE, 4), i
    logical :: done
    do i = 1, 4
      call MPI_Irecv(got(i), 1, MPI_INTEGER, rank, i, world, requests(i), ierror)
    end do
    call MPI_Testany(4, requests, i, done, status, ierror)
    call check(.not. done .and. i == MPI_UNDEFINED, 'none is done')

    call MPI_Ssend(10, 1, MPI_INTEGER, rank, 1, world, ierror)
    call MPI_Waitany(4, requests, i, status, ierror)
    call check(i == 1 .and. got(1) == 10 .and. requests(1) == MPI_REQUEST_NULL, 'MPI_Waitany')
    call MPI_Ssend(40, 1, MPI_INTEGER, rank, 4, world, ierror)
    call MPI_Waitsome(4, requests, n, indices, MPI_STATUSES_IGNORE, ierror)
    call check(n == 1 .and. indices(1) == 4, 'MPI_Waitsome')

    call MPI_Ssend(20, 1, MPI_INTEGER, rank, 2, world, ierror)
    call MPI_Send([30, 31], 2, MPI_INTEGER, rank, 3, world, ierror)
    call MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN, ierror)
    call MPI_Waitall(4, requests, statuses, ierror)
    call check(ierror == MPI_ERR_IN_STATUS .and. all(statuses(MPI_ERROR, :) == [0, 0, MPI_ERR_TRUNCATE, 0]), 'errors')
    call check(all(statuses(MPI_TAG, :) == [MPI_ANY_TAG, 2, 3, MPI_ANY_TAG]), 'tags')
    call MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL, ierror)
    call MPI_Waitany(4, requests, i, status, ierror)
    call check(i == MPI_UNDEFINED, 'none is active')
  end subroutine

  subroutine derived_types()
    integer, volatile :: number
    logical, volatile :: truth
    integer(MPI_ADDRESS_KIND) :: addresses(2)
    integer :: both
    call MPI_Get_address(number, addresses(1), ierror)
    call MPI_Get_address(truth, addresses(2), ierror)
    call MPI_Type_create_struct(2, [1, 1], addresses, [MPI_INTEGER, MPI_LOGICAL], both, ierror)
    call MPI_Type_commit(both, ierror)
    number = rank + 5
    truth = rank == 0
    call MPI_Bcast(MPI_BOTTOM, 1, both, 0, world, ierror)
    call check(number == 5 .and. truth, 'MPI_BOTTOM')
    call MPI_Type_free(both, ierror)
    call check(both == MPI_DATATYPE_NULL, 'freed type')
  end subroutine
end program
