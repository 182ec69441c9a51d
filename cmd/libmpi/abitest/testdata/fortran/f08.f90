! The module mpi_f08: its handles, its optional and large arguments, array sections, and the 16-byte types.

module operators
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
contains
  subroutine keep_lower(invec, inoutvec, len, datatype)
    type(c_ptr), value :: invec, inoutvec
    integer :: len
    type(MPI_Datatype) :: datatype
    integer, pointer :: lower(:), upper(:)
    call c_f_pointer(invec, lower, [len])
    call c_f_pointer(inoutvec, upper, [len])
    if (datatype == MPI_INTEGER) upper = lower
  end subroutine

  subroutine four_bytes(datatype, extent, state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, state
    integer :: ierror
    extent = state
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
  end subroutine
end module

program f08
  use operators
  implicit none
  integer :: rank, size, left, right, i
  call start(rank, size)
  left = modulo(rank - 1, size)
  right = modulo(rank + 1, size)
  call arguments()
  call sections()
  call lasting_sections()
  call windows_and_files()
  call wide_types()
  call finish()
contains
  subroutine arguments()
    type(MPI_Comm) :: dup
    type(MPI_Status) :: status
    type(MPI_Op) :: op
    type(c_ptr) :: address
    procedure(MPI_User_function), pointer :: function
    integer(MPI_COUNT_KIND) :: count
    integer :: ierror, got(2), old(MPI_STATUS_SIZE), length
    integer, target :: room(200)
    character(MPI_MAX_OBJECT_NAME) :: name
    call check(MPI_SUBARRAYS_SUPPORTED, 'the constant')
    call MPI_Comm_dup(newcomm=dup, comm=MPI_COMM_WORLD)
    call MPI_Comm_set_errhandler(dup, MPI_ERRORS_RETURN)
    call MPI_Comm_set_name(dup, 'twin ')
    call MPI_Comm_get_name(dup, name, length)
    call check(dup /= MPI_COMM_WORLD .and. name == 'twin' .and. length == 4, 'a handle and a string')
    call MPI_Send(rank, 1, MPI_INTEGER, size, 0, dup, ierror)
    call check(ierror == MPI_ERR_RANK, 'ierror')
    call MPI_Sendrecv([rank, 7], 2_8, MPI_INTEGER, right, 3, got, 2_8, MPI_INTEGER, left, 3, dup, status)
    count = -1
    call MPI_Get_count(status, MPI_INTEGER, count)
    call MPI_Status_f082f(status, old)
    call check(all(got == [left, 7]) .and. count == 2 .and. status%MPI_TAG == 3 .and. old(MPI_SOURCE) == left, 'large counts')
    function => keep_lower
    call MPI_Op_create(function, .false., op)
    got = rank + 5
    call MPI_Allreduce(MPI_IN_PLACE, got, 2, MPI_INTEGER, op, dup)
    call check(all(got == 5), 'an operator')
    call MPI_Buffer_attach(room, 800)
    call MPI_Buffer_detach(address, length)
    call check(c_associated(address, c_loc(room)), 'a detached buffer')
    call MPI_Sizeof([1.0d0], length)
    call check(length == 8, 'MPI_Sizeof')
    call MPI_Comm_free(dup)
    call check(dup == MPI_COMM_NULL, 'a freed handle')
  end subroutine

  subroutine sections()
    integer :: a(6, 4), b(12), want(12)
    type(MPI_Datatype) :: ends
    type(MPI_Request) :: request
    a = reshape([(i + 100 * rank, i = 1, 24)], [6, 4])
    b = 0
    call MPI_Sendrecv(a(2:4:2, 4:2:-1), 5, MPI_INTEGER, right, 0, b(::2), 6, MPI_INTEGER, left, 0, MPI_COMM_WORLD, &
      MPI_STATUS_IGNORE)
    want = 0
    want(1:9:2) = [20, 22, 14, 16, 8] + 100 * left
    call check(all(b == want), 'sections at both ends')
    call MPI_Type_vector(2, 1, 3, MPI_INTEGER, ends)
    call MPI_Type_commit(ends)
    call MPI_Sendrecv(a(1, :), 1, ends, right, 0, b, 2, MPI_INTEGER, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call check(all(b(1:2) == [1, 19] + 100 * left), 'a datatype over a section')
    b = 0
    call MPI_Irecv(b(9), 1, MPI_INTEGER, left, 1, MPI_COMM_WORLD, request)
    call MPI_Send(7, 1, MPI_INTEGER, right, 1, MPI_COMM_WORLD)
    call MPI_Sendrecv(8, 1, MPI_INTEGER, right, 2, b(1:9:2), 1, MPI_INTEGER, left, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call check(b(1) == 8 .and. b(9) == 7, 'another receive beside a blocking one')
    b = 1
    call MPI_Allreduce(MPI_IN_PLACE, b(1:12:3), 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    call check(all(b(1:12:3) == size) .and. all(b(2:12:3) == 1), 'a reduction in place')
  end subroutine

  subroutine lasting_sections()
    integer, asynchronous :: a(8), b(8)
    type(MPI_Request) :: requests(2)
    logical :: arrived
    b = 0
    call MPI_Irecv(b(::2), 2, MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(1))
    b(7) = 9
    call MPI_Send([1, 2], 2, MPI_INTEGER, right, 0, MPI_COMM_WORLD)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    call check(all(b == [1, 0, 2, 0, 0, 0, 9, 0]), 'a store beside a nonblocking receive')
    call MPI_Psend_init(a(::2), 2, 2_8, MPI_INTEGER, right, 0, MPI_COMM_WORLD, MPI_INFO_NULL, requests(1))
    call MPI_Precv_init(b(2::2), 1, 4, MPI_INTEGER, left, 0, MPI_COMM_WORLD, MPI_INFO_NULL, requests(2))
    do i = 1, 3
      call MPI_Startall(2, requests)
      a = i
      call MPI_Pready_range(0, 1, requests(1))
      arrived = .false.
      do while (.not. arrived)
        call MPI_Parrived(requests(2), 0, arrived)
      end do
      call check(all(b(2::2) == i), 'a partitioned message')
      call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
    end do
  end subroutine

  subroutine windows_and_files()
    type(MPI_Win) :: win
    type(MPI_File) :: file
    type(c_ptr) :: base
    integer, pointer :: mine(:)
    integer, asynchronous :: got(4)
    character(4096) :: folder
    call MPI_Win_allocate(8_8, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
    call c_f_pointer(base, mine, [2])
    mine = [rank, -rank]
    got = 5
    call MPI_Win_fence(0, win)
    call MPI_Get(got(::2), 2, MPI_INTEGER, right, 0_8, 2, MPI_INTEGER, win)
    call MPI_Win_fence(0, win)
    call check(all(got == [right, 5, -right, 5]), 'MPI_Get')
    call MPI_Win_free(win)
    call get_command_argument(1, folder)
    call MPI_Register_datarep('plain', MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, four_bytes, 4_8)
    call MPI_File_open(MPI_COMM_WORLD, trim(folder) // '/data', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
    call MPI_File_set_view(file, 0_8, MPI_INTEGER, MPI_INTEGER, 'plain', MPI_INFO_NULL)
    call MPI_File_write_ordered(file, got(::2), 2, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_Barrier(MPI_COMM_WORLD)
    call MPI_File_read_at(file, 2_8 * left, got(2::2), 2, MPI_INTEGER, MPI_STATUS_IGNORE)
    call check(all(got(2::2) == [rank, -rank]), 'a file')
    call MPI_File_close(file)
  end subroutine

  subroutine wide_types()
    real(16) :: r
    complex(16) :: c
    integer(16) :: n(2)
    logical(16) :: l
    r = 1 + 2.0_16**(-100)
    call MPI_Allreduce(MPI_IN_PLACE, r, 1, MPI_REAL16, MPI_SUM, MPI_COMM_WORLD)
    call check(r - size > 0 .and. abs(r - size - size * 2.0_16**(-100)) < tiny(r), 'REAL(16)')
    c = (0, 2)
    call MPI_Allreduce(MPI_IN_PLACE, c, 1, MPI_COMPLEX32, MPI_PROD, MPI_COMM_WORLD)
    call check(abs(c - (0.0_16, 2.0_16)**size) < tiny(r), 'COMPLEX(16)')
    n = [-3_16**15, (1 - rank) * 2_16**70]
    call MPI_Allreduce(MPI_IN_PLACE, n(1), 1, MPI_INTEGER16, MPI_PROD, MPI_COMM_WORLD)
    call MPI_Allreduce(MPI_IN_PLACE, n(2), 1, MPI_INTEGER16, MPI_MIN, MPI_COMM_WORLD)
    call check(all(n == [(-3_16**15)**size, (2 - size) * 2_16**70]), 'INTEGER(16)')
    l = .true.
    call MPI_Allreduce(MPI_IN_PLACE, l, 1, MPI_LOGICAL16, MPI_LXOR, MPI_COMM_WORLD)
    call check(logical(l .eqv. mod(size, 2) == 1, 4), 'LOGICAL(16)')
  end subroutine
end program
