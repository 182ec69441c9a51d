/* MPI_Comm_join, between ranks 0 and 1 over a socket on the loopback interface. */

#include <arpa/inet.h>
#include <unistd.h>

#include "check.h"

int main(void) {
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	int fd = socket(AF_INET, SOCK_STREAM, 0), got;
	MPI_Comm joined;
	start();
	if (rank == 0) CHECK(bind(fd, (void *)&address, sizeof address) == 0 && listen(fd, 1) == 0 && getsockname(fd, (void *)&address, &(socklen_t){sizeof address}) == 0);
	MPI_Bcast(&address, sizeof address, MPI_BYTE, 0, WORLD);
	rank ? CHECK(connect(fd, (void *)&address, sizeof address) == 0) : CHECK((fd = accept(fd, NULL, NULL)) >= 0);
	MPI_Comm_join(fd, &joined);
	MPI_Sendrecv(&rank, 1, MPI_INT, 0, 0, &got, 1, MPI_INT, 0, 0, joined, MPI_STATUS_IGNORE);
	EQUAL(got, 1 - rank);
	MPI_Comm_disconnect(&joined);

	/* The socket is the program's again, with nothing left in it. */
	CHECK(write(fd, &size, sizeof size) == sizeof size && read(fd, &got, sizeof got) == sizeof got && got == size);
	errors_return();
	RAISES(MPI_ERR_ARG, MPI_Comm_join(-1, &joined));
	return finish();
}
