/* The calls that the front finishes or puts off, mixed with those that it leaves to Go. Both write the same rings. */

#include "check.h"

#include <pthread.h>
#include <stdint.h>

enum { MESSAGES = 300, LONGEST = 1100 }; /* more than the front notes at a time, and longer than it sends */

static unsigned draw(unsigned *seed) { return (*seed = *seed * 1103515245 + 12345) >> 16; }

/* Words that count up look like the stamps of a ring's later laps. */
static void fill(unsigned char *message, int length, unsigned first) {
	EACH(i, length) message[i] = (first + i / 64) >> (8 * (i % 4));
}

static void mixed_senders(MPI_Comm comm, unsigned seed) {
	static _Thread_local unsigned char in[MESSAGES][LONGEST], out[MESSAGES][LONGEST], want[LONGEST];
	MPI_Request requests[2 * MESSAGES];
	MPI_Status statuses[2 * MESSAGES];
	int lengths[MESSAGES];
	EACH(round, 30) {
		EACH(i, MESSAGES) MPI_Irecv(in[i], LONGEST, MPI_BYTE, draw(&seed) % 4 ? left : MPI_ANY_SOURCE, draw(&seed) % 4 ? i : MPI_ANY_TAG, comm, &requests[i]);
		EACH(i, MESSAGES) {
			MPI_Request *request = &requests[MESSAGES + i];
			lengths[i] = draw(&seed) % (round % 2 ? LONGEST : 40);
			fill(out[i], lengths[i], round * MESSAGES + i);
			switch (draw(&seed) % 4) {
			case 0: MPI_Send(out[i], lengths[i], MPI_BYTE, right, i, comm), *request = MPI_REQUEST_NULL; break;
			case 1: MPI_Send_init(out[i], lengths[i], MPI_BYTE, right, i, comm, request), MPI_Start(request); break; /* always Go's */
			default: MPI_Isend(out[i], lengths[i], MPI_BYTE, right, i, comm, request);
			}
		}
		MPI_Waitall(2 * MESSAGES, requests, statuses);
		EACH(i, MESSAGES) {
			fill(want, lengths[i], round * MESSAGES + i);
			EQUAL(ASK(MPI_Get_count, &statuses[i], MPI_BYTE), lengths[i]);
			CHECK(statuses[i].MPI_SOURCE == left && statuses[i].MPI_TAG == i && memcmp(in[i], want, lengths[i]) == 0);
			if (requests[MESSAGES + i] != MPI_REQUEST_NULL) MPI_Request_free(&requests[MESSAGES + i]);
		}
	}
}

static void noted_receives(void) {
	int got[3] = {0};
	MPI_Request first, second;
	MPI_Status status;
	MPI_Comm comm;
	MPI_Datatype ends;
	MPI_Comm_dup(WORLD, &comm);
	MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
	MPI_Type_commit(&ends);

	/* It comes before a later blocking receive, and outlives its datatype. */
	MPI_Irecv(got, 1, ends, left, 0, comm, &first);
	MPI_Type_free(&ends);
	MPI_Send(INTS(1, 3), 2, MPI_INT, right, 0, comm), MPI_Send(INTS(2), 1, MPI_INT, right, 0, comm);
	MPI_Recv(&got[1], 1, MPI_INT, left, 0, comm, MPI_STATUS_IGNORE);
	MPI_Wait(&first, MPI_STATUS_IGNORE);
	HOLDS(got, 1, 2, 3);

	MPI_Irecv(got, 1, MPI_INT, left, 1, comm, &first), MPI_Irecv(got, 1, MPI_INT, left, 1, comm, &second);
	CHECK(first != second);
	MPI_Cancel(&first), MPI_Wait(&first, &status);
	CHECK(ASK(MPI_Test_cancelled, &status));
	MPI_Barrier(comm);
	MPI_Ssend(INTS(9), 1, MPI_INT, right, 1, comm);
	MPI_Wait(&second, MPI_STATUS_IGNORE);
	EQUAL(got[0], 9);

	/* A send that was done at once still has a request, for every call that takes one. */
	EACH(way, 4) {
		MPI_Isend(got, 1, MPI_INT, right, 2, comm, &first);
		CHECK(first != MPI_REQUEST_NULL);
		MPI_Recv(&got[1], 1, MPI_INT, left, 2, comm, MPI_STATUS_IGNORE);
		MPI_Barrier(comm);
		int index = 0, done = 0;
		if (way == 0) MPI_Cancel(&first), MPI_Wait(&first, &status), CHECK(!ASK(MPI_Test_cancelled, &status));
		if (way == 1) MPI_Waitany(1, &first, &index, &status), CHECK(index == 0);
		if (way == 2) while (!done) MPI_Test(&first, &done, &status);
		if (way == 3) MPI_Request_free(&first);
		CHECK(first == MPI_REQUEST_NULL);
	}

	MPI_Comm stale = comm;
	MPI_Comm_free(&comm);
	errors_return();
	RAISES(MPI_ERR_COMM, MPI_Comm_rank(stale, got));
	RAISES(MPI_ERR_COMM, MPI_Irecv(got, 1, MPI_INT, 0, 0, stale, &first));
	RAISES(MPI_ERR_COMM, MPI_Send(got, 1, MPI_INT, 0, 0, stale));
	RAISES(MPI_ERR_ARG, MPI_Comm_size(WORLD, NULL));
	RAISES(MPI_ERR_RANK, MPI_Irecv(got, 1, MPI_INT, size, 0, WORLD, &first));
	RAISES(MPI_ERR_TAG, MPI_Irecv(got, 1, MPI_INT, 0, -5, WORLD, &first));
	RAISES(MPI_ERR_TAG, MPI_Isend(got, 1, MPI_INT, right, MPI_ANY_TAG, WORLD, &first));
	RAISES(MPI_ERR_COUNT, MPI_Send(got, -1, MPI_INT, right, 0, WORLD));
	RAISES(MPI_ERR_BUFFER, MPI_Irecv(NULL, 1, MPI_INT, 0, 0, WORLD, &first));
	RAISES(MPI_ERR_ARG, MPI_Irecv(got, 1, MPI_INT, 0, 0, WORLD, NULL));
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

/* MPI_Waitall takes plain requests in batches. Whichever fails, those before and after it get their own statuses. */
static void failure_among_many(void) {
	enum { MANY = 40 };
	errors_return();
	EACH(failing, MANY) {
		int got[MANY], sent[MANY][2];
		MPI_Request requests[3 * MANY];
		MPI_Status statuses[3 * MANY];
		EACH(i, MANY) {
			sent[i][0] = 100 * failing + i, requests[3 * i] = MPI_REQUEST_NULL;
			MPI_Irecv(&got[i], 1, MPI_INT, left, i, WORLD, &requests[3 * i + 1]);
			MPI_Isend(sent[i], i == failing ? 2 : 1, MPI_INT, right, i, WORLD, &requests[3 * i + 2]);
		}
		RAISES(MPI_ERR_IN_STATUS, MPI_Waitall(3 * MANY, requests, statuses));
		EACH(i, 3 * MANY) {
			CHECK(requests[i] == MPI_REQUEST_NULL);
			EQUAL(ASK(MPI_Error_class, statuses[i].MPI_ERROR), i == 3 * failing + 1 ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
			EQUAL(statuses[i].MPI_TAG, i % 3 == 1 ? i / 3 : MPI_ANY_TAG);
		}
		EACH(i, MANY) CHECK(i == failing || got[i] == 100 * failing + i);
	}

	int got;
	MPI_Request twice[2];
	MPI_Irecv(&got, 1, MPI_INT, left, 0, WORLD, &twice[0]), twice[1] = twice[0];
	MPI_Send(&rank, 1, MPI_INT, right, 0, WORLD);
	RAISES(MPI_ERR_REQUEST, MPI_Waitall(2, twice, MPI_STATUSES_IGNORE));
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

/* The front knows only so many handles. */
static void many_types(void) {
	static MPI_Datatype types[5000];
	EACH(i, LENGTH(types)) MPI_Type_contiguous(i, MPI_INT, &types[i]), MPI_Type_commit(&types[i]);
	EACH(i, LENGTH(types)) EQUAL(ASK(MPI_Type_size, types[i]), 4 * i);
	EACH(i, LENGTH(types)) MPI_Type_free(&types[i]);
	EQUAL(ASK(MPI_Type_size, MPI_DOUBLE), 8);
}

static MPI_Comm for_thread;

static void *second_thread(void *request) {
	MPI_Wait(request, MPI_STATUS_IGNORE);
	mixed_senders(for_thread, 2);
	return NULL;
}

int main(void) {
	int provided, got = -1;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
	find_place();
	mixed_senders(WORLD, 1);
	noted_receives();
	failure_among_many();
	many_types();

	/* A thread that is new to the library finds the receive that another has only had noted. */
	pthread_t thread;
	MPI_Request request;
	MPI_Comm_dup(WORLD, &for_thread);
	MPI_Send(&rank, 1, MPI_INT, right, 0, for_thread);
	MPI_Irecv(&got, 1, MPI_INT, left, 0, for_thread, &request);
	pthread_create(&thread, NULL, second_thread, &request);
	mixed_senders(WORLD, 3);
	pthread_join(thread, NULL);
	EQUAL(got, left);
	return finish();
}
