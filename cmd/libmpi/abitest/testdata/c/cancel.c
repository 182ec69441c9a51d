/* A cancelled call either takes full effect or has none. */

#include "check.h"

static int out[LARGE], in[LARGE];

static int cancel(MPI_Request *request) {
	MPI_Status status;
	MPI_Cancel(request);
	MPI_Wait(request, &status);
	return ASK(MPI_Test_cancelled, &status);
}

/* The next message with this tag must find the next receive, and no trace of a cancelled one. */
static void leaves_no_trace(int tag) {
	int got = -1;
	MPI_Barrier(WORLD);
	MPI_Sendrecv(INTS(42), 1, MPI_INT, right, tag, &got, 1, MPI_INT, left, tag, WORLD, MPI_STATUS_IGNORE);
	EQUAL(got, 42);
}

static void receives(void) {
	MPI_Request request;
	MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, &request);
	CHECK(cancel(&request) && request == MPI_REQUEST_NULL);
	leaves_no_trace(1);
	EQUAL(in[0], 0);

	/* A persistent request can be started again, and it is too late to cancel once it has matched. */
	MPI_Recv_init(in, 1, MPI_INT, left, 2, WORLD, &request);
	MPI_Start(&request);
	CHECK(cancel(&request));
	MPI_Start(&request);
	MPI_Barrier(WORLD);
	MPI_Ssend(INTS(7), 1, MPI_INT, right, 2, WORLD);
	MPI_Barrier(WORLD);
	CHECK(!cancel(&request) && in[0] == 7);
	MPI_Request_free(&request);
}

static void unmatched_sends(void) {
	MPI_Request request;
	MPI_Isend(out, LARGE, MPI_INT, right, 3, WORLD, &request);
	CHECK(cancel(&request));
	leaves_no_trace(3);

	MPI_Issend(out, 1, MPI_INT, right, 4, WORLD, &request);
	MPI_Probe(left, 4, WORLD, MPI_STATUS_IGNORE); /* it has arrived, but nothing has matched it */
	MPI_Barrier(WORLD);
	CHECK(cancel(&request));
	leaves_no_trace(4);
}

/* Either outcome is right, if both sides see the same one. */
static void racing_send(int n, int tag) {
	MPI_Request send, receive;
	out[n - 1] = tag, in[n - 1] = -1;
	MPI_Isend(out, n, MPI_INT, right, tag, WORLD, &send);
	MPI_Irecv(in, n, MPI_INT, left, tag, WORLD, &receive);
	int cancelled = cancel(&send);
	MPI_Sendrecv_replace(&cancelled, 1, MPI_INT, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
	cancelled ? CHECK(cancel(&receive)) : (void)MPI_Wait(&receive, MPI_STATUS_IGNORE);
	EQUAL(in[n - 1], cancelled ? -1 : tag);
}

int main(void) {
	start();
	receives();
	unmatched_sends();
	EACH(i, 20) racing_send(i % 2 ? LARGE : 1, 10 + i);
	return finish();
}
