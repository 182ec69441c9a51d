/* Point to point in every mode, around a ring. */

#include "check.h"

typedef int Send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int Start(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static const struct mode {
	Send *blocking;
	Start *nonblocking, *persistent;
} modes[] = {
	{MPI_Send, MPI_Isend, MPI_Send_init},
	{MPI_Ssend, MPI_Issend, MPI_Ssend_init},
	{MPI_Bsend, MPI_Ibsend, MPI_Bsend_init},
	{MPI_Rsend, MPI_Irsend, MPI_Rsend_init},
};

static int out[LARGE + 1], in[LARGE + 1], tag;
static MPI_Status status;

/* prepare starts an exchange, whose tag and data differ from those of all before it. */
static void prepare(int n) {
	tag++;
	EACH(i, n + 1) out[i] = rank + tag + i, in[i] = -1;
}

static void received(int n) {
	EQUAL(status.MPI_SOURCE, left);
	EQUAL(status.MPI_TAG, tag);
	EQUAL(ASK(MPI_Get_count, &status, MPI_INT), n);
	EACH(i, n) EQUAL(in[i], left + tag + i);
	EQUAL(in[n], -1);
}

static void in_mode(struct mode mode, int n) {
	MPI_Request receive, send = MPI_REQUEST_NULL;
	EACH(nonblocking, 2) {
		prepare(n);
		MPI_Irecv(in, n + 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &receive);
		MPI_Barrier(WORLD); /* a ready send needs its receive */
		nonblocking ? mode.nonblocking(out, n, MPI_INT, right, tag, WORLD, &send) : mode.blocking(out, n, MPI_INT, right, tag, WORLD);
		MPI_Wait(&receive, &status);
		MPI_Wait(&send, MPI_STATUS_IGNORE);
		CHECK(receive == MPI_REQUEST_NULL && send == MPI_REQUEST_NULL);
		received(n);
	}

	prepare(n);
	MPI_Recv_init(in, n + 1, MPI_INT, left, tag, WORLD, &receive);
	mode.persistent(out, n, MPI_INT, right, tag, WORLD, &send);
	EACH(round, 2) {
		EACH(i, n) out[i] = round ? rank + tag + i : 0; /* each start reads the buffer anew */
		MPI_Start(&receive);
		MPI_Barrier(WORLD);
		MPI_Startall(1, &send);
		MPI_Wait(&receive, &status);
		MPI_Wait(&send, MPI_STATUS_IGNORE);
	}
	received(n);
	MPI_Request_free(&receive);
	MPI_Request_free(&send);
}

static void both_ways(int n) {
	MPI_Request request;
	prepare(n);
	MPI_Sendrecv(out, n, MPI_INT, right, tag, in, n, MPI_INT, left, tag, WORLD, &status);
	received(n);

	prepare(n);
	MPI_Isendrecv(out, n, MPI_INT, right, tag, in, n, MPI_INT, left, tag, WORLD, &request);
	MPI_Wait(&request, &status);
	received(n);

	prepare(n);
	EACH(i, n) in[i] = out[i];
	MPI_Sendrecv_replace(in, n, MPI_INT, right, tag, left, tag, WORLD, &status);
	received(n);

	prepare(n);
	EACH(i, n) in[i] = out[i];
	MPI_Isendrecv_replace(in, n, MPI_INT, right, tag, left, tag, WORLD, &request);
	MPI_Wait(&request, &status);
	received(n);
}

static void probes(int n) {
	EACH(polling, 2) {
		MPI_Request send, receive;
		MPI_Message message;
		prepare(n);
		MPI_Isend(out, n, MPI_INT, right, tag, WORLD, &send);
		for (int found = 0; !found;) {
			polling ? MPI_Iprobe(left, tag, WORLD, &found, &status) : (found = 1, MPI_Probe(MPI_ANY_SOURCE, tag, WORLD, &status));
		}
		EQUAL(ASK(MPI_Get_count, &status, MPI_INT), n);

		int found = 1;
		polling ? MPI_Improbe(left, tag, WORLD, &found, &message, &status) : MPI_Mprobe(left, tag, WORLD, &message, &status);
		CHECK(found);
		MPI_Iprobe(left, tag, WORLD, &found, MPI_STATUS_IGNORE);
		CHECK(!found); /* a matched probe takes the message out of sight */
		polling ? (MPI_Imrecv(in, n, MPI_INT, &message, &receive), MPI_Wait(&receive, &status)) : MPI_Mrecv(in, n, MPI_INT, &message, &status);
		CHECK(message == MPI_MESSAGE_NULL);
		received(n);
		MPI_Wait(&send, MPI_STATUS_IGNORE);
	}
}

static void truncation(int n) {
	MPI_Request send;
	prepare(n);
	MPI_Isend(out, n + 1, MPI_INT, right, tag, WORLD, &send);
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	RAISES(MPI_ERR_TRUNCATE, MPI_Recv(in, n, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &status));
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
	CHECK(status.MPI_SOURCE == left && status.MPI_TAG == tag && in[n] == -1);
	MPI_Wait(&send, MPI_STATUS_IGNORE);
}

/* A small message does not overtake a large one, and a buffered send does not wait for its receive. */
static void order(void) {
	prepare(LARGE);
	MPI_Bsend(out, LARGE, MPI_INT, right, tag, WORLD);
	memset(out, 0, sizeof out);
	MPI_Bsend(out, 1, MPI_INT, right, tag, WORLD);
	MPI_Recv(in, LARGE, MPI_INT, left, tag, WORLD, &status);
	received(LARGE);
	MPI_Recv(in, LARGE, MPI_INT, left, tag, WORLD, &status);
	EQUAL(ASK(MPI_Get_count, &status, MPI_INT), 1);
	EQUAL(ASK(MPI_Get_count, &status, MPI_DOUBLE), MPI_UNDEFINED);
}

static void nobody(void) {
	MPI_Message message;
	MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
	MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
	CHECK(message == MPI_MESSAGE_NO_PROC);
	EACH(matched, 2) {
		memset(&status, 1, sizeof status);
		matched ? MPI_Mrecv(in, 1, MPI_INT, &message, &status) : MPI_Recv(in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
		CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
		EQUAL(ASK(MPI_Get_count, &status, MPI_INT), 0);
	}
}

int main(void) {
	static char buffer[3 * (sizeof out + MPI_BSEND_OVERHEAD)];
	start();
	MPI_Buffer_attach(buffer, sizeof buffer);
	const int lengths[] = {0, 1, 2000, LARGE};
	EACH(i, LENGTH(lengths)) {
		EACH(m, LENGTH(modes)) in_mode(modes[m], lengths[i]);
		both_ways(lengths[i]);
		probes(lengths[i]);
		truncation(lengths[i]);
	}
	order();
	void *detached;
	EQUAL(ASK(MPI_Buffer_detach, &detached), sizeof buffer);
	CHECK(detached == buffer);

	MPI_Comm_attach_buffer(WORLD, MPI_BUFFER_AUTOMATIC, 0);
	order();
	MPI_Comm_flush_buffer(WORLD);
	nobody();
	return finish();
}
