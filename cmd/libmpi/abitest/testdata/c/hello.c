/* The least that shows that a build tool has found the header and the library. */

#include "check.h"

int main(void) {
	start();
	int ranks = 1;
	MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, WORLD);
	CHECK(ranks == size && size > 1); /* another library's ranks would each be alone */
	return finish();
}
