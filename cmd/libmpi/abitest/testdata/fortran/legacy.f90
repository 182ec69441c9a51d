! The names that MPI 3 removed take a plain INTEGER for an address.
program legacy
  use mpi
  implicit none
  integer :: rank, size, ierror, first, second, pair, extent, bound, handler
  integer :: sent(6) = [1, 2, 3, 4, 5, 6], got(2)
  integer, external :: is_world_ignored
  call start(rank, size)
  call MPI_Address(sent(1), first, ierror)
  call MPI_Address(sent(4), second, ierror)
  call MPI_Type_struct(2, [1, 1], [0, second - first], [MPI_INTEGER, MPI_UB], pair, ierror)
  call MPI_Type_commit(pair, ierror)
  call MPI_Type_extent(pair, extent, ierror)
  call check(extent == 12, 'MPI_Type_extent')
  call MPI_Sendrecv(sent, 2, pair, rank, 0, got, 2, MPI_INTEGER, rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierror)
  call check(all(got == [1, 4]), 'MPI_UB')

  call MPI_Type_hvector(2, 1, -8, MPI_INTEGER, pair, ierror)
  call MPI_Type_lb(pair, bound, ierror)
  call check(bound == -8, 'MPI_Type_lb')
  call MPI_Type_hindexed(2, [1, 1], [4, 20], MPI_INTEGER, pair, ierror)
  call MPI_Type_ub(pair, bound, ierror)
  call check(bound == 24, 'MPI_Type_ub')

  call MPI_Errhandler_set(MPI_COMM_WORLD, MPI_ERRORS_RETURN, ierror)
  call MPI_Errhandler_get(MPI_COMM_WORLD, handler, ierror)
  call check(handler == MPI_ERRORS_RETURN, 'MPI_Errhandler_get')
  call check(is_world_ignored(MPI_COMM_WORLD, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE) == 1, 'what C sees')
  call finish()
end program
