! Collectives on Fortran's own types, with its sentinels, operators and logicals.
program collectives
  use mpi
  implicit none
  integer, parameter :: world = MPI_COMM_WORLD
  integer :: rank, size, i, ierror
  external :: join

  call start(rank, size)
  call predefined_operators()
  call own_operator()
  call in_place()
  call on_a_ring()
  call finish()

contains

  subroutine predefined_operators()
    double precision :: pair(2)
    logical :: truths(2)
    pair = [-rank, rank]
    call MPI_Allreduce(MPI_IN_PLACE, pair, 1, MPI_2DOUBLE_PRECISION, MPI_MINLOC, world, ierror)
    call check(all(nint(pair) == [1 - size, size - 1]), 'MPI_MINLOC')
    call MPI_Allreduce([rank == 0, .false.], truths, 2, MPI_LOGICAL, MPI_LOR, world, ierror)
    call check(truths(1) .and. .not. truths(2), 'MPI_LOR')
  end subroutine

  subroutine own_operator()
    integer, parameter :: wanted(5) = [1, 12, 123, 1234, 12345]
    integer, volatile :: digits
    integer :: op, request
    logical :: commutes
    call MPI_Op_create(join, .false., op, ierror)
    call MPI_Op_commutative(op, commutes, ierror)
    call check(.not. commutes, 'does not commute')
    call MPI_Scan(rank + 1, digits, 1, MPI_INTEGER, op, world, ierror)
    call check(digits == wanted(rank + 1), 'MPI_Scan')
    digits = rank + 1
    call MPI_Iallreduce(MPI_IN_PLACE, digits, 1, MPI_INTEGER, op, world, request, ierror)
    call MPI_Wait(request, MPI_STATUS_IGNORE, ierror)
    call check(digits == wanted(size), 'MPI_Iallreduce')
    call MPI_Op_free(op, ierror)
  end subroutine

  subroutine in_place()
    integer :: table(size), ranks(size), ones(size), types(size)
    ranks = [(i, i = 0, size - 1)]
    table = rank
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, table, 1, MPI_INTEGER, world, ierror)
    call check(all(table == ranks), 'MPI_Allgather')
    ! An array of handles has narrower elements than in C.
    types = MPI_INTEGER
    ones = 1
    table = 10 * rank + ranks
    call MPI_Alltoallw(MPI_IN_PLACE, ones, ones, types, table, ones, 4 * ranks, types, world, ierror)
    call check(all(table == 10 * ranks + rank), 'MPI_Alltoallw')
  end subroutine

  subroutine on_a_ring()
    integer :: ring, dims(1), coords(1), sides(2), got(2), sources, destinations
    logical :: periodic(1), weighted
    sides = modulo([rank - 1, rank + 1], size)
    call MPI_Cart_create(world, 1, [size], [.true.], .false., ring, ierror)
    call MPI_Cart_get(ring, 1, dims, periodic, coords, ierror)
    call check(dims(1) == size .and. periodic(1) .and. coords(1) == rank, 'MPI_Cart_get')
    call MPI_Neighbor_allgather(rank, 1, MPI_INTEGER, got, 1, MPI_INTEGER, ring, ierror)
    call check(all(got == sides), 'MPI_Neighbor_allgather')
    call MPI_Dist_graph_create_adjacent(world, 2, sides, MPI_UNWEIGHTED, 2, sides, MPI_UNWEIGHTED, &
      MPI_INFO_NULL, .false., ring, ierror)
    call MPI_Dist_graph_neighbors_count(ring, sources, destinations, weighted, ierror)
    call check(sources == 2 .and. .not. weighted, 'MPI_UNWEIGHTED')
  end subroutine
end program

! Joining digits does not commute: 12 and 3 give 123.
subroutine join(lower, upper, n, datatype)
  use mpi
  implicit none
  integer :: n, lower(n), upper(n), datatype
  call check(datatype == MPI_INTEGER, 'type for the operator')
  upper = lower * 10**ceiling(log10(upper + 0.5)) + upper
end subroutine
