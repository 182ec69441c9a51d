/* The names that MPI 3 removed, and those that turn C's handles into Fortran's. */

#include "check.h"

static int handled;

static void note(MPI_Comm *comm, int *code, ...) { handled = *code; }

int main(void) {
	start();
	struct particle {
		char kind;
		double mass;
		int unsent[3];
	} out[2] = {{'a', 1.5}, {'b', rank}}, in[2] = {{.unsent = {7}}};
	MPI_Aint at[4], bound;
	MPI_Address(&out[0], &at[0]), MPI_Address(&out[0].kind, &at[1]), MPI_Address(&out[0].mass, &at[2]), MPI_Address(&out[1], &at[3]);
	for (int i = 3; i >= 0; i--) at[i] -= at[0];
	MPI_Datatype particle, other;
	MPI_Type_struct(4, INTS(1, 1, 1, 1), at, (MPI_Datatype[]){MPI_LB, MPI_CHAR, MPI_DOUBLE, MPI_UB}, &particle);
	MPI_Type_commit(&particle);
	EQUAL((MPI_Type_extent(particle, &bound), bound), sizeof *out);
	MPI_Sendrecv(out, 2, particle, right, 0, in, 2, particle, left, 0, WORLD, MPI_STATUS_IGNORE);
	CHECK(in[1].kind == 'b' && in[1].mass == left && in[0].unsent[0] == 7);

	MPI_Type_hvector(3, 1, -8, MPI_INT, &other);
	EQUAL((MPI_Type_lb(other, &bound), bound), -16);
	EQUAL((MPI_Type_ub(other, &bound), bound), 4);
	MPI_Type_hindexed(2, INTS(1, 2), (MPI_Aint[]){4, 12}, MPI_INT, &other);
	EQUAL((MPI_Type_extent(other, &bound), bound), 16);
	EQUAL(ASK(MPI_Type_size, MPI_UB), 0);

	MPI_Errhandler handler, got;
	MPI_Errhandler_create(note, &handler);
	MPI_Errhandler_set(WORLD, handler);
	MPI_Errhandler_get(WORLD, &got);
	CHECK(got == handler);
	MPI_Send(out, 1, MPI_CHAR, size, 0, WORLD);
	EQUAL(handled, MPI_ERR_RANK);

	MPI_Fint fortran = MPI_Type_c2f(particle), words[MPI_F_STATUS_SIZE];
	CHECK(MPI_Type_f2c(fortran) == particle && MPI_Comm_f2c(MPI_Comm_c2f(WORLD)) == WORLD);
	MPI_Status status = {.MPI_SOURCE = 3, .MPI_TAG = 4}, back;
	MPI_Status_set_elements(&status, MPI_INT, 5);
	MPI_Status_c2f(&status, words);
	CHECK(words[MPI_F_SOURCE] == 3 && words[MPI_F_TAG] == 4);
	MPI_Status_f2c(words, &back);
	EQUAL(ASK(MPI_Get_count, &back, MPI_INT), 5);
	return finish();
}
