! Prints, and then passes a buffer that is not there. With an argument, it aborts from inside a PRINT instead.
program crash
  use mpi
  implicit none
  integer :: ierror, got(1000)
  call MPI_Init(ierror)
  print '(a)', 'to stdout'
  write (0, '(a)') 'to stderr'
  if (command_argument_count() > 0) print *, give_up()
  call receive_far_from(got, 2_8**40)
contains
  subroutine receive_far_from(near, distance)
    integer :: near(*)
    integer(8) :: distance
    call MPI_Sendrecv(got, 1000, MPI_INTEGER, 0, 0, near(distance), 1000, MPI_INTEGER, 0, 0, MPI_COMM_SELF, got, ierror)
  end subroutine

  integer function give_up()
    call MPI_Abort(MPI_COMM_WORLD, 7, give_up)
  end function
end program
