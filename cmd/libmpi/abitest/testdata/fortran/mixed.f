C     One subroutine gets a sentinel, an array and a scalar of another
C     type, which shmpifort must let through.
      PROGRAM MIXED
      IMPLICIT NONE
      INCLUDE 'mpif.h'
      INTEGER RANK, SIZE, N(2), IERR
      DOUBLE PRECISION X
      CALL START(RANK, SIZE)
      N = 1
      CALL MPI_ALLREDUCE(MPI_IN_PLACE, N, 2, MPI_INTEGER, MPI_SUM,
     &     MPI_COMM_WORLD, IERR)
      CALL MPI_ALLREDUCE(1D0, X, 1, MPI_DOUBLE_PRECISION, MPI_SUM,
     &     MPI_COMM_WORLD, IERR)
      CALL CHECK(ALL(N .EQ. SIZE) .AND. NINT(X) .EQ. SIZE, 'sums')
      CALL FINISH
      END
