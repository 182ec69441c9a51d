/* A receive that the front has only noted must be posted in time, and only where that is safe. For two ranks; the argument picks a scene. */

#include "check.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static int got = -1;
static MPI_Request noted;

static void inquisitive_sum(void *in, void *inout, int *count, MPI_Datatype *type) {
	int unused;
	MPI_Type_get_envelope(*type, &unused, &unused, &unused, &unused);
	*(int *)inout += *(int *)in;
}

/* A send's progress runs an operator, under the engine's lock, and that enters Go. The send whose turn it is differs by round. */
static void in_operator(void) {
	MPI_Op op;
	MPI_Op_create(inquisitive_sum, 1, &op);
	EACH(round, 8) {
		int one = 1, sum = 0;
		MPI_Request requests[21];
		if (rank == 1) usleep(5000);
		MPI_Iallreduce(&one, &sum, 1, MPI_INT, op, WORLD, &requests[20]);
		if (rank == 0) usleep(20000);
		MPI_Irecv(&got, 1, MPI_INT, left, 1, WORLD, &noted);
		EACH(i, 20) MPI_Isend(&one, 1, MPI_INT, right, 0, WORLD, &requests[i]);
		MPI_Send(&round, 1, MPI_INT, right, 1, WORLD);
		EACH(i, 20) MPI_Recv(&(int){0}, 1, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
		MPI_Waitall(21, requests, MPI_STATUSES_IGNORE), MPI_Wait(&noted, MPI_STATUS_IGNORE);
		CHECK(sum == 2 && got == round);
	}
}

static int last_words(MPI_Comm comm, int key, void *value, void *extra) {
	MPI_Send(&rank, 1, MPI_INT, right, 0, comm);
	return MPI_Irecv(&got, 1, MPI_INT, left, 0, comm, &noted);
}

static void in_callback(void) {
	MPI_Comm comm;
	int key;
	MPI_Comm_dup(WORLD, &comm);
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, last_words, &key, NULL);
	MPI_Comm_set_attr(comm, key, NULL);
	MPI_Comm_free(&comm);
	MPI_Wait(&noted, MPI_STATUS_IGNORE);
	EQUAL(got, left);
}

/* Rank 0 sends until the peer's synchronous send has ended, and makes no other call. */
static void behind_sends(void) {
	volatile int *answered;
	MPI_Win window;
	MPI_Win_allocate_shared(rank == 0 ? sizeof(int) : 0, 1, MPI_INFO_NULL, WORLD, &answered, &window);
	MPI_Win_shared_query(window, 0, &(MPI_Aint){0}, &(int){0}, &answered);
	*answered = 0;
	EACH(way, 2) {
		MPI_Sendrecv(NULL, 0, MPI_INT, right, 2, NULL, 0, MPI_INT, left, 2, WORLD, MPI_STATUS_IGNORE);
		int sent = 0;
		if (rank == 0) {
			MPI_Request request;
			MPI_Irecv(&got, 1, MPI_INT, 1, 1, WORLD, &noted);
			for (; *answered == way; sent++, usleep(5000)) {
				CHECK(sent < 1000);
				way ? MPI_Isend(NULL, 0, MPI_INT, 1, 0, WORLD, &request) : MPI_Send(NULL, 0, MPI_INT, 1, 0, WORLD);
				if (way) MPI_Wait(&request, MPI_STATUS_IGNORE);
			}
			MPI_Wait(&noted, MPI_STATUS_IGNORE);
		} else {
			MPI_Ssend(&rank, 1, MPI_INT, 0, 1, WORLD);
			++*answered;
		}
		MPI_Bcast(&sent, 1, MPI_INT, 0, WORLD);
		if (rank == 1) EACH(i, sent) MPI_Recv(NULL, 0, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
	}
	MPI_Win_free(&window);
}

static sem_t noting;
static MPI_Request *trap;

static void hold_up(int number) {
	sem_post(&noting);
	usleep(200000);
	mprotect(trap, sizeof *trap, PROT_READ | PROT_WRITE);
}

static void *newcomer(void *unused) {
	sem_wait(&noting);
	MPI_Recv(NULL, 0, MPI_INT, 1, 2, WORLD, MPI_STATUS_IGNORE);
	return NULL;
}

/* A fault holds the first thread in the midst of noting, while a second makes its first call and waits there. */
static void second_thread(void) {
	if (rank == 1) {
		MPI_Ssend(&rank, 1, MPI_INT, 0, 1, WORLD);
		MPI_Send(NULL, 0, MPI_INT, 0, 2, WORLD);
		return;
	}
	pthread_t thread;
	trap = mmap(NULL, sizeof *trap, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sem_init(&noting, 0, 0);
	signal(SIGSEGV, hold_up);
	pthread_create(&thread, NULL, newcomer, NULL);
	MPI_Irecv(&got, 1, MPI_INT, 1, 1, WORLD, trap);
	pthread_join(thread, NULL);
	MPI_Wait(trap, MPI_STATUS_IGNORE);
	EQUAL(got, 1);
}

int main(int argc, char **argv) {
	MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
	find_place();
	if (strcmp(argv[1], "in-operator") == 0) in_operator();
	else if (strcmp(argv[1], "in-callback") == 0) in_callback();
	else if (strcmp(argv[1], "behind-sends") == 0) behind_sends();
	else second_thread();
	return finish();
}
