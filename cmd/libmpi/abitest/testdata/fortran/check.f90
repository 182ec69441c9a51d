! What the Fortran programs share. These are external, so that a program with mpif.h needs no module.

subroutine check(condition, what)
  implicit none
  logical :: condition
  character(*) :: what
  if (.not. condition) error stop 'failed: ' // what
end subroutine

subroutine start(rank, size)
  use mpi
  implicit none
  integer :: rank, size, ierror
  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, size, ierror)
end subroutine

subroutine finish()
  use mpi
  implicit none
  integer :: ierror
  ierror = -1
  call MPI_Finalize(ierror)
  call check(ierror == MPI_SUCCESS, 'MPI_Finalize')
  print '(a)', 'ok'
end subroutine
