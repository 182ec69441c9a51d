/* MPI_THREAD_MULTIPLE: several threads of each rank are inside the library at once. */

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "check.h"

enum { THREADS = 4, ROUNDS = 20 };

static MPI_Comm own[THREADS]; /* collectives on one communicator may not overlap */

static void *work(void *argument) {
	int thread = (intptr_t)argument, is_main, *data = malloc(LARGE * sizeof *data);
	MPI_Is_thread_main(&is_main);
	CHECK(!is_main);
	EACH(round, ROUNDS) {
		int n = round % 5 ? 1 : LARGE, sum = thread + round;
		EACH(i, n) data[i] = rank + thread * round + i;
		MPI_Sendrecv_replace(data, n, MPI_INT, right, thread, left, thread, WORLD, MPI_STATUS_IGNORE);
		EACH(i, n) EQUAL(data[i], left + thread * round + i);

		MPI_Comm dup;
		MPI_Comm_dup(own[thread], &dup);
		MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, dup);
		EQUAL(sum, size * (thread + round));
		MPI_Comm_free(&dup);
	}

	/* The main thread sends to all alike, so each must get exactly the message that it probed. */
	MPI_Message message;
	MPI_Status status;
	MPI_Mprobe(0, MPI_ANY_TAG, MPI_COMM_SELF, &message, &status);
	MPI_Mrecv(data, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
	EQUAL(data[0], status.MPI_TAG);
	free(data);
	return NULL;
}

static _Atomic(MPI_Request) handed;
static _Atomic int freed;
enum { RACES = 2000 };

static int count_free(void *state) {
	freed++;
	return MPI_SUCCESS;
}

static void *complete_each(void *unused) {
	EACH(i, RACES) {
		MPI_Request request;
		while (!(request = atomic_exchange(&handed, NULL))) sched_yield();
		MPI_Grequest_complete(request);
	}
	return NULL;
}

/* Whichever of the two calls comes last frees a generalized request. */
static void free_against_complete(void) {
	pthread_t other;
	EQUAL(pthread_create(&other, NULL, complete_each, NULL), 0);
	EACH(i, RACES) {
		MPI_Request request;
		MPI_Grequest_start(NULL, count_free, NULL, NULL, &request);
		for (handed = request; handed;) sched_yield();
		MPI_Request_free(&request);
	}
	EQUAL(pthread_join(other, NULL), 0);
	EQUAL(freed, RACES);
}

int main(void) {
	int is_main;
	EQUAL(ASK(MPI_Init_thread, NULL, NULL, MPI_THREAD_MULTIPLE), MPI_THREAD_MULTIPLE);
	find_place();
	MPI_Is_thread_main(&is_main);
	CHECK(is_main);

	pthread_t threads[THREADS];
	EACH(i, THREADS) MPI_Comm_dup(WORLD, &own[i]);
	EACH(i, THREADS) EQUAL(pthread_create(&threads[i], NULL, work, (void *)(intptr_t)i), 0);
	/* Each of these blocks until another thread gets through the library. */
	EACH(i, THREADS) MPI_Ssend(&i, 1, MPI_INT, 0, i, MPI_COMM_SELF);
	EACH(i, THREADS) EQUAL(pthread_join(threads[i], NULL), 0);
	if (size == 1) free_against_complete(); /* more ranks would leave the two threads one core */
	return finish();
}
