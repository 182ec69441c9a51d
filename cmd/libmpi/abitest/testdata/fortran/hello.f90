! The least that shows that a build has found the module and the library, and that they agree on a sentinel.
program hello
  use mpi
  implicit none
  integer :: ranks = 1, size, ierror
  call MPI_Init(ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, size, ierror)
  call MPI_Allreduce(MPI_IN_PLACE, ranks, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, ierror)
  call MPI_Finalize(ierror)
  if (ranks /= size .or. size == 1) error stop 'wrong sum in place'
  print '(a)', 'ok'
end program
