/* The odd ranks find the even ones by name, and connect to them. */

#include "check.h"

static char port[MPI_MAX_PORT_NAME];

static void meet(void) {
	MPI_Comm half, inter;
	int odd = rank % 2, others;
	MPI_Comm_split(WORLD, odd, 0, &half);
	const char *at_root = rank < 2 ? port : NULL;
	(odd ? MPI_Comm_connect : MPI_Comm_accept)(at_root, MPI_INFO_NULL, 0, half, &inter);
	MPI_Allreduce(INTS(1), &others, 1, MPI_INT, MPI_SUM, inter);
	EQUAL(others, (size + odd) / 2);
	MPI_Comm_disconnect(&inter);
	CHECK(inter == MPI_COMM_NULL);
}

int main(void) {
	start();
	if (rank == 0) {
		MPI_Open_port(MPI_INFO_NULL, port);
		MPI_Publish_name("even ranks", MPI_INFO_NULL, port);
	}
	MPI_Barrier(WORLD);
	char found[MPI_MAX_PORT_NAME];
	MPI_Lookup_name("even ranks", MPI_INFO_NULL, found);
	if (rank == 0) TEXT(found, port);
	strcpy(port, found);
	if (size > 1) meet();
	MPI_Barrier(WORLD);

	errors_return();
	if (rank == 0) {
		RAISES(MPI_SUCCESS, MPI_Unpublish_name("even ranks", MPI_INFO_NULL, port));
		RAISES(MPI_ERR_SERVICE, MPI_Unpublish_name("even ranks", MPI_INFO_NULL, port));
		RAISES(MPI_ERR_NAME, MPI_Lookup_name("even ranks", MPI_INFO_NULL, found));
		RAISES(MPI_SUCCESS, MPI_Close_port(port));
		RAISES(MPI_ERR_PORT, MPI_Close_port(port));
	}
	/* The root's failure reaches every rank. */
	MPI_Comm inter;
	RAISES(MPI_ERR_PORT, MPI_Comm_accept(port, MPI_INFO_NULL, 0, WORLD, &inter));
	RAISES(MPI_ERR_PORT, MPI_Comm_connect("no port", MPI_INFO_NULL, 0, WORLD, &inter));
	return finish();
}
