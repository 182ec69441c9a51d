/* A profiler that counts calls, and prints the counts at MPI_Finalize. */

#include <mpi.h>
#include <stdio.h>

#define WRAP(name, parameters, ...) \
	static int name; \
	int MPI_##name parameters { return name++, PMPI_##name(__VA_ARGS__); }

WRAP(Send, (const void *b, int n, MPI_Datatype t, int to, int tag, MPI_Comm c), b, n, t, to, tag, c)
WRAP(Recv, (void *b, int n, MPI_Datatype t, int from, int tag, MPI_Comm c, MPI_Status *s), b, n, t, from, tag, c, s)
WRAP(Isend, (const void *b, int n, MPI_Datatype t, int to, int tag, MPI_Comm c, MPI_Request *r), b, n, t, to, tag, c, r)
WRAP(Irecv, (void *b, int n, MPI_Datatype t, int from, int tag, MPI_Comm c, MPI_Request *r), b, n, t, from, tag, c, r)
WRAP(Wait, (MPI_Request *r, MPI_Status *s), r, s)
WRAP(Bcast, (void *b, int n, MPI_Datatype t, int root, MPI_Comm c), b, n, t, root, c)
WRAP(Reduce, (const void *in, void *out, int n, MPI_Datatype t, MPI_Op op, int root, MPI_Comm c), in, out, n, t, op, root, c)
WRAP(Allreduce, (const void *in, void *out, int n, MPI_Datatype t, MPI_Op op, MPI_Comm c), in, out, n, t, op, c)
WRAP(Barrier, (MPI_Comm c), c)
WRAP(Comm_rank, (MPI_Comm c, int *rank), c, rank)
WRAP(Pcontrol, (const int level, ...), level)

int MPI_Finalize(void) {
	int code = PMPI_Finalize();
	printf("Send %d, Recv %d, Isend %d, Irecv %d, Wait %d, ", Send, Recv, Isend, Irecv, Wait);
	printf("Bcast %d, Reduce %d, Allreduce %d, Barrier %d, ", Bcast, Reduce, Allreduce, Barrier);
	printf("Comm_rank %d, Pcontrol %d\n", Comm_rank, Pcontrol);
	return code;
}
