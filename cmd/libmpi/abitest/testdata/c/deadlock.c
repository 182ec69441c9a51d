/* Each rank waits for the next. */

#include "check.h"

int main(void) {
	start();
	MPI_Recv(NULL, 0, MPI_INT, right, 7, WORLD, MPI_STATUS_IGNORE);
	return finish();
}
