/* Groups, and the order of their members. */

#include "check.h"

static MPI_Group all;

/* MEMBERS checks a group's members, as ranks of the world. */
#define MEMBERS(group, ...) \
	do { \
		int ranks[MAX_RANKS], n = LENGTH(INTS(__VA_ARGS__)); \
		EQUAL(ASK(MPI_Group_size, group), n); \
		MPI_Group_translate_ranks(group, n, INTS(0, 1, 2, 3, 4), all, ranks); \
		HOLDS(ranks, __VA_ARGS__); \
	} while (0)

static void of_five(void) {
	MPI_Group a, b, result;
	MPI_Group_incl(all, 3, INTS(3, 1, 0), &a);
	MPI_Group_excl(all, 2, INTS(4, 1), &b);
	MEMBERS(a, 3, 1, 0);
	MEMBERS(b, 0, 2, 3);
	EQUAL(ASK(MPI_Group_rank, a), INTS(2, 1, MPI_UNDEFINED, 0, MPI_UNDEFINED)[rank]);
	EQUAL(ASK(MPI_Group_compare, a, b), MPI_UNEQUAL);
	int ranks[3];
	MPI_Group_translate_ranks(a, 3, INTS(0, 1, MPI_PROC_NULL), b, ranks);
	HOLDS(ranks, 2, MPI_UNDEFINED, MPI_PROC_NULL);

	MPI_Group_union(a, b, &result);
	MEMBERS(result, 3, 1, 0, 2);
	MPI_Group_intersection(a, b, &result);
	MEMBERS(result, 3, 0);
	MPI_Group_difference(a, b, &result);
	MEMBERS(result, 1);
	MPI_Group_range_excl(all, 1, (int[][3]){{0, 4, 2}}, &result);
	MEMBERS(result, 1, 3);
	MPI_Group_range_incl(all, 2, (int[][3]){{4, 0, -2}, {1, 4, 2}}, &result);
	MEMBERS(result, 4, 2, 0, 1, 3);
	EQUAL(ASK(MPI_Group_compare, result, all), MPI_SIMILAR);
}

int main(void) {
	start();
	MPI_Comm_group(WORLD, &all);
	CHECK(ASK(MPI_Group_size, all) == size && ASK(MPI_Group_rank, all) == rank);
	MPI_Group same, none;
	MPI_Group_excl(all, 0, NULL, &same);
	EQUAL(ASK(MPI_Group_compare, same, all), MPI_IDENT);
	MPI_Group_difference(all, same, &none);
	CHECK(none == MPI_GROUP_EMPTY);
	MPI_Group_free(&none);
	MPI_Group_free(&same);
	CHECK(none == MPI_GROUP_NULL && same == MPI_GROUP_NULL);
	if (size == 5) of_five();
	return finish();
}
