/* Grids, graphs and distributed graphs. */

#include "check.h"

static void dims(void) {
	int two[2] = {0}, three[] = {0, 3, 0};
	MPI_Dims_create(72, 2, two);
	HOLDS(two, 9, 8);
	MPI_Dims_create(6, 3, three);
	HOLDS(three, 2, 3, 1);
}

static void line(int periodic) {
	MPI_Comm comm;
	int source, dest;
	MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &comm);
	MPI_Cart_shift(comm, 0, 1, &source, &dest);
	EQUAL(source, periodic || rank > 0 ? left : MPI_PROC_NULL);
	EQUAL(dest, periodic || rank < size - 1 ? right : MPI_PROC_NULL);
	if (periodic) EQUAL(ASK(MPI_Cart_rank, comm, INTS(-1)), size - 1);
	MPI_Comm_free(&comm);
}

static void grid(void) {
	MPI_Comm comm, dup, row;
	int shape[] = {2, size / 2}, got[2], periods[2], coords[2];
	MPI_Cart_create(WORLD, 2, shape, INTS(0, 1), 0, &comm);
	if (rank >= 2 * shape[1]) {
		CHECK(comm == MPI_COMM_NULL);
		return;
	}
	MPI_Comm_dup(comm, &dup);
	CHECK(ASK(MPI_Topo_test, dup) == MPI_CART && ASK(MPI_Cartdim_get, dup) == 2);
	MPI_Cart_get(dup, 2, got, periods, coords);
	HOLDS(got, 2, shape[1]);
	HOLDS(periods, 0, 1);
	HOLDS(coords, rank / shape[1], rank % shape[1]);
	EQUAL(ASK(MPI_Cart_rank, comm, coords), rank);
	MPI_Cart_coords(comm, shape[1], 2, got);
	HOLDS(got, 1, 0);
	MPI_Cart_sub(comm, INTS(0, 1), &row);
	MPI_Cart_get(row, 1, got, periods, &got[1]);
	CHECK(got[0] == shape[1] && periods[0] && got[1] == coords[1]);
}

/* Each node has an edge to the next one, and then one to itself. */
static void graph(void) {
	MPI_Comm comm;
	int totals[MAX_RANKS], edges[2 * MAX_RANKS], got[MAX_RANKS], got_edges[2 * MAX_RANKS];
	EACH(r, size) totals[r] = 2 * r + 2, edges[2 * r] = (r + 1) % size, edges[2 * r + 1] = r;
	MPI_Graph_create(WORLD, size, totals, edges, 0, &comm);
	CHECK(ASK(MPI_Topo_test, comm) == MPI_GRAPH && ASK(MPI_Graph_neighbors_count, comm, rank) == 2);
	MPI_Graph_neighbors(comm, rank, 2, got);
	HOLDS(got, right, rank);
	MPI_Graphdims_get(comm, &got[0], &got[1]);
	HOLDS(got, size, 2 * size);
	MPI_Graph_get(comm, size, 2 * size, got, got_edges);
	CHECK(memcmp(got, totals, size * sizeof(int)) == 0 && memcmp(got_edges, edges, 2 * size * sizeof(int)) == 0);
}

/* Rank 0 declares the whole ring, whose edges weigh 10 more than their source. */
static void distributed_graph(void) {
	MPI_Comm comm;
	int sources[MAX_RANKS], degrees[MAX_RANKS], targets[MAX_RANKS], weights[MAX_RANKS], got[4];
	EACH(r, size) sources[r] = r, degrees[r] = 1, targets[r] = (r + 1) % size, weights[r] = 10 + r;
	MPI_Dist_graph_create(WORLD, rank ? 0 : size, sources, degrees, targets, rank ? MPI_WEIGHTS_EMPTY : weights, MPI_INFO_NULL, 0, &comm);
	EQUAL(ASK(MPI_Topo_test, comm), MPI_DIST_GRAPH);
	MPI_Dist_graph_neighbors_count(comm, &got[0], &got[1], &got[2]);
	HOLDS(got, 1, 1, 1);
	MPI_Dist_graph_neighbors(comm, 1, &got[0], &got[1], 1, &got[2], &got[3]);
	HOLDS(got, left, 10 + left, right, 10 + rank);

	MPI_Dist_graph_create_adjacent(WORLD, 1, &left, MPI_UNWEIGHTED, 1, &right, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &comm);
	CHECK(!ASK(MPI_Dist_graph_neighbors_count, comm, &got[0], &got[1]));
	MPI_Dist_graph_neighbors(comm, 1, &got[0], MPI_UNWEIGHTED, 1, &got[1], MPI_UNWEIGHTED);
	HOLDS(got, left, right);

	/* Each end keeps the weight that it gave. */
	MPI_Dist_graph_create_adjacent(WORLD, 1, &left, INTS(1), 1, &right, INTS(2), MPI_INFO_NULL, 0, &comm);
	MPI_Dist_graph_neighbors(comm, 1, &got[0], &got[1], 1, &got[2], &got[3]);
	HOLDS(got, left, 1, right, 2);

	/* An edge that only its end lists can be asked about. Data would never come along it, so all ranks refuse to wait. */
	MPI_Dist_graph_create_adjacent(WORLD, rank == 0, &left, MPI_UNWEIGHTED, 0, NULL, MPI_UNWEIGHTED, MPI_INFO_NULL, 0, &comm);
	MPI_Dist_graph_neighbors_count(comm, &got[0], &got[1], &got[2]);
	HOLDS(got, rank == 0, 0, 0);
	MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
	RAISES(MPI_ERR_TOPOLOGY, MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, comm));
}

int main(void) {
	start();
	EQUAL(ASK(MPI_Topo_test, WORLD), MPI_UNDEFINED);
	dims();
	EACH(periodic, 2) line(periodic);
	if (size > 1) grid();
	graph();
	distributed_graph();
	return finish();
}
