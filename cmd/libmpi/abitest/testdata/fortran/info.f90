! Strings lose their blanks on the way in, and are padded with blanks on the way out.
program strings
  use mpi
  implicit none
  integer :: rank, size, info, n, ierror
  logical :: found
  character(8) :: text
  character(MPI_MAX_INFO_KEY) :: longest, key
  character(MPI_MAX_OBJECT_NAME) :: name

  call start(rank, size)
  call MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN, ierror)
  call MPI_Info_create(info, ierror)
  call MPI_Info_set(info, '  host  ', ' a b  ', ierror)
  longest = repeat('k', len(longest))
  call MPI_Info_set(info, longest, 'value', ierror)
  call MPI_Info_get_nkeys(info, n, ierror)
  call check(n == 2, 'two keys')

  call nth_key(0, 8, 'host    ', MPI_SUCCESS)
  call nth_key(0, 4, 'hostxxxx', MPI_SUCCESS)
  call nth_key(0, 2, 'hoxxxxxx', MPI_ERR_UNKNOWN)
  call nth_key(2, 8, 'xxxxxxxx', MPI_ERR_ARG)
  call MPI_Info_get_nthkey(info, 1, key, ierror)
  call check(ierror == MPI_SUCCESS .and. key == longest, 'the longest key')

  call MPI_Info_get_valuelen(info, 'host', n, found, ierror)
  call check(found .and. n == 3, 'length without blanks')
  call MPI_Info_get(info, 'missing', len(text), text, found, ierror)
  call check(.not. found .and. text == 'xxxxxxxx', 'missing key')
  call MPI_Info_get(info, ' host', len(text), text, found, ierror)
  call check(found .and. text == 'a b', 'padded value')
  n = 1
  call MPI_Info_get_string(info, 'host', n, text, found, ierror)
  call check(found .and. text == 'a' .and. n == 3, 'no NUL is counted')
  call MPI_Info_delete(info, 'host ', ierror)
  call MPI_Info_delete(info, 'host ', ierror)
  call check(ierror == MPI_ERR_INFO_NOKEY, 'deleted twice')
  call MPI_Info_free(info, ierror)
  call check(info == MPI_INFO_NULL, 'freed')

  name = repeat('x', len(name))
  call MPI_Comm_get_name(MPI_COMM_WORLD, name, n, ierror)
  call check(name == 'MPI_COMM_WORLD' .and. n == 14, 'padded name')
  call finish()

contains

  ! Only the first characters of text are offered, so a write past them shows.
  subroutine nth_key(which, room, want, want_error)
    integer :: which, room, want_error
    character(*) :: want
    text = 'xxxxxxxx'
    call MPI_Info_get_nthkey(info, which, text(:room), ierror)
    call check(text == want .and. ierror == want_error, 'key [' // text // '], want [' // want // ']')
  end subroutine
end program
