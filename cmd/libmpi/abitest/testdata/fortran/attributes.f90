! Attributes and error handlers, whose callbacks take everything by reference.
module callbacks
  use mpi
  implicit none
  integer(MPI_ADDRESS_KIND), parameter :: wide = 2_MPI_ADDRESS_KIND**40, step = wide + 1
  integer(MPI_ADDRESS_KIND) :: deleted = 0
  integer :: key, original, dup, handled = MPI_SUCCESS

contains

  subroutine add_on_copy(comm, keyval, state, old, new, keep, ierror)
    integer :: comm, keyval, ierror
    integer(MPI_ADDRESS_KIND) :: state, old, new
    logical :: keep
    call check(comm == original .and. keyval == key, 'arguments of the copy function')
    new = old + state
    keep = .true.
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_deletion(comm, keyval, value, state, ierror)
    integer :: comm, keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value, state
    call check(comm == dup .and. keyval == key .and. state == step, 'arguments of the delete function')
    deleted = value
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_error(comm, code)
    integer :: comm, code
    call check(comm == dup, 'argument of the error handler')
    handled = code
  end subroutine
end module

program attributes
  use callbacks
  implicit none
  integer :: rank, size, copied, dropped, handler, ierror
  integer(MPI_ADDRESS_KIND) :: value
  logical :: found

  call start(rank, size)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found, ierror)
  call check(found .and. value >= 32767 .and. value <= huge(0), 'the bound itself, where C gets its address')

  call MPI_Comm_create_keyval(add_on_copy, note_deletion, key, step, ierror)
  call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, copied, step, ierror)
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, dropped, step, ierror)
  call MPI_Comm_dup(MPI_COMM_WORLD, original, ierror)
  call MPI_Comm_set_attr(original, key, wide, ierror)
  call MPI_Comm_set_attr(original, copied, -wide, ierror)
  call MPI_Comm_set_attr(original, dropped, wide, ierror)
  call MPI_Comm_dup(original, dup, ierror)
  call MPI_Comm_get_attr(dup, key, value, found, ierror)
  call check(found .and. value == wide + step, 'own copy function')
  call MPI_Comm_get_attr(dup, copied, value, found, ierror)
  call check(found .and. value == -wide, 'MPI_COMM_DUP_FN')
  call MPI_Comm_get_attr(dup, dropped, value, found, ierror)
  call check(.not. found, 'MPI_COMM_NULL_COPY_FN')
  call MPI_Comm_delete_attr(dup, key, ierror)
  call check(deleted == wide + step, 'own delete function')

  call MPI_Comm_create_errhandler(note_error, handler, ierror)
  call MPI_Comm_set_errhandler(dup, handler, ierror)
  call MPI_Send(rank, 1, MPI_INTEGER, size, 0, dup, ierror)
  call check(handled == MPI_ERR_RANK .and. ierror == handled, 'own error handler')
  call finish()
end program
