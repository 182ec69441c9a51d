/* Neighbourhood collectives, on topologies in which each rank lists its left neighbour and then its right one. */

#include "check.h"

enum { UNTOUCHED = -1 };

static int nonblocking, in[3];
static const int counts[] = {1, 1}, dense[] = {0, 1}, starts[] = {2, 0};

static int *cleared(void) { return memset(in, UNTOUCHED, sizeof in); }

/* The ends of a line have no neighbour, and that block stays as it was. */
static void exchange(MPI_Comm comm, int periodic) {
	int has_left = periodic || rank > 0, has_right = periodic || rank < size - 1;
	int a = has_left ? left : UNTOUCHED, b = has_right ? right : UNTOUCHED;
	COLLECTIVE(MPI_Neighbor_allgather, MPI_Ineighbor_allgather, &rank, 1, MPI_INT, cleared(), 1, MPI_INT, comm);
	HOLDS(in, a, b, UNTOUCHED);
	COLLECTIVE(MPI_Neighbor_allgatherv, MPI_Ineighbor_allgatherv, &rank, 1, MPI_INT, cleared(), counts, starts, MPI_INT, comm);
	HOLDS(in, b, UNTOUCHED, a);

	/* What goes right arrives from the left, even when both neighbours are the same rank. */
	int out[] = {100 + rank, 200 + rank};
	a = has_left ? 200 + left : UNTOUCHED, b = has_right ? 100 + right : UNTOUCHED;
	COLLECTIVE(MPI_Neighbor_alltoall, MPI_Ineighbor_alltoall, out, 1, MPI_INT, cleared(), 1, MPI_INT, comm);
	HOLDS(in, a, b, UNTOUCHED);
	COLLECTIVE(MPI_Neighbor_alltoallv, MPI_Ineighbor_alltoallv, out, counts, dense, MPI_INT, cleared(), counts, starts, MPI_INT, comm);
	HOLDS(in, b, UNTOUCHED, a);
	MPI_Aint from[] = {0, sizeof(int)}, to[] = {2 * sizeof(int), 0};
	MPI_Datatype types[] = {MPI_INT, MPI_INT};
	COLLECTIVE(MPI_Neighbor_alltoallw, MPI_Ineighbor_alltoallw, out, counts, from, types, cleared(), counts, to, types, comm);
	HOLDS(in, b, UNTOUCHED, a);
}

int main(void) {
	start();
	for (nonblocking = 0; nonblocking < 2; nonblocking++) {
		MPI_Comm comm;
		EACH(periodic, 2) {
			MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &comm);
			exchange(comm, periodic);
			MPI_Comm_free(&comm);
		}
		if (size > 2) { /* in a graph, repeated edges pair up in the order of the list instead */
			int both[] = {left, right};
			MPI_Dist_graph_create_adjacent(WORLD, 2, both, MPI_UNWEIGHTED, 2, both, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &comm);
			exchange(comm, 1);
			MPI_Comm_free(&comm);
		}
	}
	return finish();
}
