/* The large-count forms. Counts beyond an int are tried only where they need no memory. */

#include "check.h"

static const MPI_Count huge = 5000000000;

static void beyond_an_int(void) {
	MPI_Datatype type, inner, empty;
	MPI_Count n, lower, ints, addresses, counts, types;
	MPI_Type_contiguous_c(huge, MPI_SHORT, &type);
	MPI_Type_commit(&type);
	MPI_Type_size_c(type, &n);
	EQUAL(n, 2 * huge);
	EQUAL(ASK(MPI_Type_size, type), MPI_UNDEFINED);
	MPI_Type_get_extent_c(type, &lower, &n);
	EQUAL(n, 2 * huge);
	MPI_Pack_size_c(3, type, WORLD, &n);
	CHECK(n >= 6 * huge);
	EQUAL(ASK(MPI_Type_get_envelope_c, type, &ints, &addresses, &counts, &types), MPI_COMBINER_CONTIGUOUS);
	CHECK(ints == 0 && addresses == 0 && counts == 1 && types == 1);
	MPI_Type_get_contents_c(type, 0, 0, 1, 1, NULL, NULL, &n, &inner);
	CHECK(n == huge && inner == MPI_SHORT);

	MPI_Status status;
	MPI_Status_set_elements_c(&status, MPI_SHORT, huge);
	MPI_Get_count_c(&status, MPI_SHORT, &n);
	EQUAL(n, huge);
	MPI_Get_elements_c(&status, type, &n);
	EQUAL(n, huge);
	EQUAL(ASK(MPI_Get_count, &status, MPI_SHORT), MPI_UNDEFINED);
	EQUAL(ASK(MPI_Get_count, &status, type), 1);

	/* Cut to an int, this count would be negative. */
	MPI_Type_contiguous(0, MPI_INT, &empty);
	MPI_Type_commit(&empty);
	MPI_Bcast_c(&n, 3000000000, empty, 0, WORLD);
	MPI_Type_free(&empty);
	MPI_Type_free(&type);
}

static void messages(void) {
	int in[2];
	MPI_Count n;
	MPI_Request request;
	MPI_Status status;
	MPI_Datatype type;
	MPI_Type_indexed_c(2, (MPI_Count[]){1, 1}, (MPI_Count[]){2, 0}, MPI_INT, &type);
	MPI_Type_commit(&type);
	MPI_Irecv_c(in, 2, MPI_INT, left, 0, WORLD, &request);
	MPI_Send_c(INTS(rank, -1, 7), 1, type, right, 0, WORLD);
	MPI_Wait(&request, &status);
	HOLDS(in, 7, left);
	MPI_Get_count_c(&status, MPI_INT, &n);
	EQUAL(n, 2);

	n = 0;
	MPI_Pack_c(INTS(1, 2, 3), 1, type, in, sizeof in, &n, WORLD);
	EQUAL(n, sizeof in);
	MPI_Type_free(&type);
}

static void add(void *in, void *inout, MPI_Count *n, MPI_Datatype *type) {
	CHECK(*type == MPI_INT && *n <= MAX_RANKS);
	EACH(i, *n) ((int *)inout)[i] += ((int *)in)[i];
}

/* Their arrays have wider elements than those of the plain forms. */
static void collectives(int nonblocking) {
	int out[MAX_RANKS], in[MAX_RANKS];
	MPI_Count ones[MAX_RANKS];
	MPI_Aint forwards[MAX_RANKS], backwards[MAX_RANKS];
	EACH(r, size) out[r] = 10 * rank + r, ones[r] = 1, forwards[r] = r, backwards[r] = size - 1 - r;
	COLLECTIVE(MPI_Allgatherv_c, MPI_Iallgatherv_c, &rank, 1, MPI_INT, in, ones, backwards, MPI_INT, WORLD);
	EACH(r, size) EQUAL(in[backwards[r]], r);
	COLLECTIVE(MPI_Alltoallv_c, MPI_Ialltoallv_c, out, ones, forwards, MPI_INT, in, ones, backwards, MPI_INT, WORLD);
	EACH(r, size) EQUAL(in[backwards[r]], 10 * r + rank);

	MPI_Op op;
	MPI_Op_create_c(add, 1, &op);
	COLLECTIVE(MPI_Reduce_scatter_c, MPI_Ireduce_scatter_c, out, in, ones, MPI_INT, op, WORLD);
	EQUAL(in[0], 5 * size * (size - 1) + size * rank);
	MPI_Op_free(&op);
}

int main(void) {
	start();
	beyond_an_int();
	messages();
	EACH(nonblocking, 2) collectives(nonblocking);
	return finish();
}
