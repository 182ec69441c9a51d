! A profiler in Fortran replaces two calls, one of which has strings, and sees each use of them once.
module counts
  implicit none
  integer :: barriers = 0, settings = 0
end module

subroutine MPI_Barrier(comm, ierror)
  use mpi, only: PMPI_Barrier
  use counts
  implicit none
  integer :: comm, ierror
  barriers = barriers + 1
  call PMPI_Barrier(comm, ierror)
end subroutine

subroutine MPI_Info_set(info, key, value, ierror)
  use mpi, only: PMPI_Info_set
  use counts
  implicit none
  integer :: info, ierror
  character(*) :: key, value
  settings = settings + 1
  call PMPI_Info_set(info, key, value, ierror)
end subroutine

program profiled
  use mpi
  use counts
  implicit none
  integer :: rank, size, info, length, ierror
  logical :: found
  call start(rank, size)
  call MPI_Barrier(MPI_COMM_WORLD, ierror)
  call PMPI_Barrier(MPI_COMM_WORLD, ierror)
  call MPI_Pcontrol(1)
  call MPI_Info_create(info, ierror)
  call MPI_Info_set(info, 'key', 'value', ierror)
  call MPI_Info_get_valuelen(info, 'key', length, found, ierror)
  call check(found .and. length == 5, 'the wrapped call takes effect')
  call finish()
  call check(barriers == 1 .and. settings == 1, 'counts')
end program
