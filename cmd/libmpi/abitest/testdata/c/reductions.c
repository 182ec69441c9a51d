/* The collectives that combine data, and the operators. */

#include <complex.h>
#include <float.h>

#include "check.h"

enum { BLOCK = 3000, HOLE = -1 };

static int nonblocking, in_place;
static int out[2 * MAX_RANKS * BLOCK], in[LENGTH(out)];

/* The operation under test, whose items lie stride ints apart. */
static MPI_Op op;
static MPI_Datatype type;
static int stride;

/* Joining digits does not commute: 12 and 3 give 123. */
static int join(int lower, int upper) {
	for (int rest = upper; rest; rest /= 10) lower *= 10;
	return lower + upper;
}

static void join_each(void *lower, void *upper, int *n, MPI_Datatype *given) {
	CHECK(*given == type);
	int *a = lower, *b = upper;
	EACH(i, *n) b[i * stride] = join(a[i * stride], b[i * stride]);
}

static int digit(int r, int i) { return 1 + (r + i) % 9; }

/* prepare returns the send buffer. */
static void *prepare(int n) {
	EACH(i, n * stride) in[i] = out[i] = HOLE;
	EACH(i, n) (in_place ? in : out)[i * stride] = digit(rank, i);
	return in_place ? MPI_IN_PLACE : out;
}

/* check wants n items, from the first on, combined over so many ranks. */
static void check(int first, int n, int ranks) {
	EACH(i, n) {
		int want = 0;
		EACH(r, ranks) want = op == MPI_SUM ? want + digit(r, first + i) : join(want, digit(r, first + i));
		EQUAL(in[i * stride], want);
		if (stride > 1) EQUAL(in[i * stride + 1], HOLE);
	}
}

static void each_collective(int n) {
	EACH(root, size) {
		void *from = prepare(n);
		COLLECTIVE(MPI_Reduce, MPI_Ireduce, in_place && rank != root ? in : from, rank == root ? in : NULL, n, type, op, root, WORLD);
		if (rank == root) check(0, n, size);
	}
	COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, prepare(n), in, n, type, op, WORLD);
	check(0, n, size);
	COLLECTIVE(MPI_Scan, MPI_Iscan, prepare(n), in, n, type, op, WORLD);
	check(0, n, rank + 1);
	COLLECTIVE(MPI_Exscan, MPI_Iexscan, prepare(n), in, n, type, op, WORLD);
	if (rank > 0) check(0, n, rank);
	else EACH(i, n) EQUAL(in[i * stride], in_place ? digit(0, i) : HOLE);
	COLLECTIVE(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, prepare(n * size), in, n, type, op, WORLD);
	check(rank * n, n, size);

	int counts[MAX_RANKS], first = 0;
	EACH(r, size) counts[r] = n / (r + 1), first += r < rank ? counts[r] : 0;
	COLLECTIVE(MPI_Reduce_scatter, MPI_Ireduce_scatter, prepare(n * size), in, counts, type, op, WORLD);
	check(first, counts[rank], size);
}

static void each_variant(void) {
	EACH(variant, 4) {
		nonblocking = variant & 1, in_place = variant >> 1;
		each_collective(0);
		each_collective(3);
		each_collective(BLOCK);
	}
}

/* FOLDS compares a predefined operator with C's: next is what a and b combine to, and input is the value of rank r. */
#define FOLDS(T, datatype, operator, input, next) \
	do { \
		T all[MAX_RANKS], got; \
		EACH(r, size) all[r] = input; \
		T a = all[0]; \
		for (T *p = all + 1, b; p < all + size; p++) b = *p, a = next; \
		MPI_Allreduce(&all[rank], &got, 1, datatype, operator, WORLD); \
		CHECK(got == a); \
	} while (0)

static void predefined(void) {
	FOLDS(signed char, MPI_SIGNED_CHAR, MPI_MIN, 1 - r, b < a ? b : a);
	FOLDS(unsigned short, MPI_UNSIGNED_SHORT, MPI_MAX, 1 - r, b > a ? b : a);
	FOLDS(long, MPI_LONG, MPI_PROD, 1000 + r, a * b);
	FOLDS(unsigned, MPI_UNSIGNED, MPI_BAND, ~(1u << r), a & b);
	FOLDS(uint64_t, MPI_UINT64_T, MPI_BOR, 3ull << 12 * r, a | b);
	FOLDS(unsigned char, MPI_BYTE, MPI_BXOR, 3 << r, a ^ b);
	FOLDS(int, MPI_INT, MPI_LAND, 1 << r, a && b);
	FOLDS(int, MPI_INT, MPI_LXOR, r + 1, !a != !b);
	FOLDS(_Bool, MPI_C_BOOL, MPI_LOR, r == 1, a || b);
	FOLDS(float, MPI_FLOAT, MPI_SUM, r + 0.5f, a + b);
	FOLDS(double complex, MPI_C_DOUBLE_COMPLEX, MPI_PROD, r + I, a * b);
	/* A detour through double would lose the last bits of these. */
	FOLDS(long double, MPI_LONG_DOUBLE, MPI_SUM, r ? LDBL_EPSILON : 1, a + b);
	FOLDS(long double, MPI_LONG_DOUBLE, MPI_MAX, 1 + r * LDBL_EPSILON, b > a ? b : a);
	FOLDS(long double complex, MPI_C_LONG_DOUBLE_COMPLEX, MPI_PROD, r ? I : 1 + LDBL_EPSILON, a * b);
}

/* The second item is a tie, which goes to the lowest index. That is the last rank's. */
#define LOCATES(T, datatype) \
	do { \
		struct { T value; int index; } mine[] = {{-rank, rank}, {7, -rank}}, got[2]; \
		MPI_Allreduce(mine, got, 2, datatype, MPI_MINLOC, WORLD); \
		CHECK(got[0].value == 1 - size && got[0].index == size - 1 && got[1].value == 7 && got[1].index == 1 - size); \
		MPI_Allreduce(mine, got, 2, datatype, MPI_MAXLOC, WORLD); \
		CHECK(got[0].value == 0 && got[0].index == 0 && got[1].value == 7 && got[1].index == 1 - size); \
	} while (0)

static void locations(void) {
	LOCATES(short, MPI_SHORT_INT);
	LOCATES(int, MPI_2INT);
	LOCATES(long, MPI_LONG_INT);
	LOCATES(float, MPI_FLOAT_INT);
	LOCATES(double, MPI_DOUBLE_INT);
	LOCATES(long double, MPI_LONG_DOUBLE_INT);
}

/* 1.5 and 2i in half precision. */
static void two_byte_reals(void) {
	MPI_Datatype type;
	uint16_t real = 0x3e00, pair[] = {0, 0x4000};
	MPI_Type_match_size(MPI_TYPECLASS_REAL, 2, &type);
	MPI_Reduce_local(&(uint16_t){real}, &real, 1, type, MPI_SUM);
	MPI_Reduce_local((uint16_t[]){0, 0x4000}, pair, 1, MPI_COMPLEX4, MPI_PROD);
	CHECK(type == MPI_REAL2 && real == 0x4200 && pair[0] == 0xc400 && pair[1] == 0);
}

int main(void) {
	start();
	predefined();
	locations();

	op = MPI_SUM, type = MPI_INT, stride = 1;
	each_variant();

	MPI_Op_create(join_each, 0, &op);
	CHECK(!ASK(MPI_Op_commutative, op) && ASK(MPI_Op_commutative, MPI_SUM));
	each_variant();
	int upper = 3;
	MPI_Reduce_local(INTS(12), &upper, 1, type, op);
	EQUAL(upper, 123);

	stride = 2;
	MPI_Type_create_resized(MPI_INT, 0, stride * sizeof(int), &type);
	MPI_Type_commit(&type);
	each_variant();

	/* An open reduction keeps its operator. */
	MPI_Request request;
	MPI_Iallreduce(prepare(3), in, 3, type, op, WORLD, &request);
	MPI_Op_free(&op);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	check(0, 3, size);
	two_byte_reals();
	return finish();
}
