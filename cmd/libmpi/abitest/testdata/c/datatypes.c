/* Derived datatypes, and packing. */

#include <stddef.h>

#include "check.h"

enum { CELLS = 24 };

static MPI_Datatype type;

/* selects checks which cells of an array the type sends from and receives into, and frees it. */
static void selects(int items, const int *cells, int n) {
	int all[CELLS], dense[CELLS], spread[CELLS] = {0}, written = 0;
	MPI_Status status;
	EACH(i, CELLS) all[i] = 100 + i;
	MPI_Type_commit(&type);
	EQUAL(items * ASK(MPI_Type_size, type), n * sizeof(int));
	MPI_Sendrecv(all, items, type, right, 0, dense, CELLS, MPI_INT, left, 0, WORLD, &status);
	EQUAL(ASK(MPI_Get_count, &status, MPI_INT), n);
	EACH(i, n) EQUAL(dense[i], 100 + cells[i]);
	MPI_Sendrecv(dense, n, MPI_INT, right, 0, spread, items, type, left, 0, WORLD, &status);
	EACH(i, CELLS) if (spread[i]) written++, CHECK(spread[i] == all[i]);
	EQUAL(written, n);
	MPI_Type_free(&type);
	CHECK(type == MPI_DATATYPE_NULL);
}

#define SELECTS(items, ...) selects(items, INTS(__VA_ARGS__), LENGTH(INTS(__VA_ARGS__)))

static void constructors(void) {
	MPI_Type_contiguous(2, MPI_INT, &type);
	SELECTS(2, 0, 1, 2, 3);
	MPI_Type_vector(2, 2, 3, MPI_INT, &type);
	SELECTS(2, 0, 1, 3, 4, 5, 6, 8, 9);
	MPI_Type_create_hvector(3, 1, 16, MPI_INT, &type);
	SELECTS(1, 0, 4, 8);
	MPI_Type_indexed(3, INTS(2, 0, 1), INTS(5, 9, 1), MPI_INT, &type);
	SELECTS(1, 5, 6, 1);
	MPI_Type_create_hindexed(2, INTS(1, 2), (MPI_Aint[]){20, 0}, MPI_INT, &type);
	SELECTS(1, 5, 0, 1);
	MPI_Type_create_indexed_block(2, 2, INTS(4, 0), MPI_INT, &type);
	SELECTS(1, 4, 5, 0, 1);
	MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){8, 4}, MPI_INT, &type);
	SELECTS(1, 2, 1);
	MPI_Type_create_subarray(2, INTS(4, 6), INTS(2, 2), INTS(1, 3), MPI_ORDER_C, MPI_INT, &type);
	SELECTS(1, 9, 10, 15, 16);
	MPI_Type_create_subarray(2, INTS(4, 6), INTS(2, 2), INTS(1, 3), MPI_ORDER_FORTRAN, MPI_INT, &type);
	SELECTS(1, 13, 14, 17, 18);
	MPI_Type_create_darray(3, 1, 1, INTS(12), INTS(MPI_DISTRIBUTE_CYCLIC), INTS(2), INTS(3), MPI_ORDER_C, MPI_INT, &type);
	SELECTS(1, 2, 3, 8, 9);
}

/* Columns that are one int apart transpose a matrix. */
static void resized(void) {
	MPI_Datatype column, inner;
	MPI_Aint bounds[2];
	MPI_Type_vector(2, 1, 3, MPI_INT, &column);
	MPI_Type_create_resized(column, 0, sizeof(int), &type);
	MPI_Type_free(&column);
	MPI_Type_get_extent(type, &bounds[0], &bounds[1]);
	CHECK(bounds[0] == 0 && bounds[1] == 4);
	MPI_Type_get_true_extent(type, &bounds[0], &bounds[1]);
	CHECK(bounds[0] == 0 && bounds[1] == 16);

	int n[3], arguments[3];
	EQUAL(ASK(MPI_Type_get_envelope, type, &n[0], &n[1], &n[2]), MPI_COMBINER_RESIZED);
	HOLDS(n, 0, 2, 1);
	MPI_Type_get_contents(type, 0, 2, 1, NULL, bounds, &column);
	EQUAL(ASK(MPI_Type_get_envelope, column, &n[0], &n[1], &n[2]), MPI_COMBINER_VECTOR);
	MPI_Type_get_contents(column, 3, 0, 1, arguments, NULL, &inner);
	HOLDS(arguments, 2, 1, 3);
	CHECK(inner == MPI_INT);
	MPI_Type_free(&column);
	SELECTS(3, 0, 3, 1, 4, 2, 5);
}

static void structs(void) {
	struct particle {
		char kind;
		double place[2];
		short charge;
	} out[] = {{'e', {1.5, rank}, -1}, {'p', {2.5, 3.5}, 1}}, in[2];
	MPI_Aint offsets[] = {offsetof(struct particle, kind), offsetof(struct particle, place), offsetof(struct particle, charge)}, lower, extent;
	MPI_Type_create_struct(3, INTS(1, 2, 1), offsets, (MPI_Datatype[]){MPI_CHAR, MPI_DOUBLE, MPI_SHORT}, &type);
	MPI_Type_commit(&type);
	MPI_Type_get_extent(type, &lower, &extent);
	EQUAL(extent, sizeof *out);

	MPI_Status status;
	MPI_Sendrecv(out, 2, type, right, 0, in, 2, type, left, 0, WORLD, &status);
	CHECK(in[0].place[1] == left && in[1].kind == 'p' && in[1].place[0] == 2.5 && in[1].charge == 1);
	CHECK(ASK(MPI_Get_count, &status, type) == 2 && ASK(MPI_Get_elements, &status, type) == 8);
	MPI_Sendrecv("x", 1, MPI_CHAR, right, 0, in, 2, type, left, 0, WORLD, &status);
	CHECK(ASK(MPI_Get_count, &status, type) == MPI_UNDEFINED && ASK(MPI_Get_elements, &status, type) == 1);
	MPI_Type_free(&type);
}

static void absolute_addresses(void) {
	static int a, b;
	MPI_Aint addresses[2];
	MPI_Get_address(&a, &addresses[0]);
	MPI_Get_address(&b, &addresses[1]);
	EQUAL(MPI_Aint_add(addresses[0], MPI_Aint_diff(addresses[1], addresses[0])), addresses[1]);
	MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &type);
	MPI_Type_commit(&type);
	if (rank == 0) a = 1, b = 2;
	MPI_Bcast(MPI_BOTTOM, 1, type, 0, WORLD);
	CHECK(a == 1 && b == 2);
	MPI_Type_free(&type);
}

static void freed_while_in_use(void) {
	static int out[2 * LARGE], in[2 * LARGE];
	MPI_Request requests[2];
	EACH(i, 2 * LARGE) out[i] = i;
	MPI_Type_vector(LARGE, 1, 2, MPI_INT, &type);
	MPI_Type_commit(&type);
	MPI_Irecv(in, 1, type, left, 0, WORLD, &requests[0]);
	MPI_Isend(out + 1, 1, type, right, 0, WORLD, &requests[1]);
	MPI_Type_free(&type);
	MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
	EACH(i, 2 * LARGE) EQUAL(in[i], i % 2 ? 0 : i + 1);
}

static void packing(void) {
	char packed[64];
	int end = 0, position = 0, ints[2];
	double half = 0.5;
	MPI_Type_vector(2, 1, 2, MPI_INT, &type);
	MPI_Type_commit(&type);
	MPI_Pack(INTS(rank, -1, 7), 1, type, packed, sizeof packed, &end, WORLD);
	CHECK(end <= ASK(MPI_Pack_size, 1, type, WORLD));
	MPI_Pack(&half, 1, MPI_DOUBLE, packed, sizeof packed, &end, WORLD);
	MPI_Sendrecv_replace(packed, end, MPI_PACKED, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
	half = 0;
	MPI_Unpack(packed, end, &position, ints, 2, MPI_INT, WORLD);
	MPI_Unpack(packed, end, &position, &half, 1, MPI_DOUBLE, WORLD);
	CHECK(ints[0] == left && ints[1] == 7 && half == 0.5 && position == end);

	/* external32 is big-endian on every machine. */
	MPI_Aint written = 0, read = 0;
	MPI_Pack_external("external32", INTS(0x01020304, 0, -2), 1, type, packed, sizeof packed, &written);
	CHECK(written == 8 && memcmp(packed, "\1\2\3\4\xff\xff\xff\xfe", 8) == 0);
	MPI_Unpack_external("external32", packed, written, &read, ints, 2, MPI_INT);
	HOLDS(ints, 0x01020304, -2);
	MPI_Type_free(&type);
}

int main(void) {
	start();
	constructors();
	resized();
	structs();
	absolute_addresses();
	freed_while_in_use();
	packing();
	return finish();
}
