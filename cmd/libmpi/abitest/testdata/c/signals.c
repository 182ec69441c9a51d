/* Signals are the program's. The argument picks a scene. */

#define _GNU_SOURCE
#include "check.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BIG = 1 << 18 };
static int field[BIG];

/* Keeps Go's collector and its threads busy, and takes each path of a message. */
static void traffic(void) {
	MPI_Datatype evens;
	MPI_Type_vector(BIG / 4, 1, 2, MPI_INT, &evens);
	MPI_Type_commit(&evens);
	MPI_Bcast(field, 1, evens, 0, WORLD);
	MPI_Sendrecv_replace(field, 1, evens, right, 0, left, 0, WORLD, MPI_STATUS_IGNORE);
	MPI_Type_free(&evens);
	EACH(i, 20) {
		int sum = 1;
		MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
		EQUAL(sum, size);
	}
}

static void nothing(int number) {}

#ifdef __aarch64__
enum { ADDED_FLAGS = SA_ONSTACK };
#else
enum { ADDED_FLAGS = 0 };
#endif

/* Go's runtime would take some of these for itself, and unblock others on its own threads. */
static void untouched(void) {
	struct sigaction before[NSIG] = {0}, after;
	sigset_t all, mask, now;
	stack_t stack;
	signal(SIGUSR2, nothing), signal(SIGFPE, nothing), signal(SIGPIPE, SIG_IGN);
	EACH(number, NSIG) sigaction(number, NULL, &before[number]);
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	sigprocmask(SIG_BLOCK, NULL, &mask);
	start();
	EACH(number, NSIG) if (sigismember(&mask, number) == 1 && number != SIGCONT) kill(getpid(), number);
	EACH(i, 20) traffic();
	sigprocmask(SIG_BLOCK, NULL, &now);
	EACH(number, NSIG) EQUAL(sigismember(&now, number), sigismember(&mask, number));
	sigpending(&now);
	EACH(number, NSIG) {
		if (sigaction(number, NULL, &after) != 0) continue;
		CHECK(after.sa_handler == before[number].sa_handler && (after.sa_flags | ADDED_FLAGS) == (before[number].sa_flags | ADDED_FLAGS));
		if (sigismember(&mask, number) && number != SIGCONT && !sigismember(&now, number)) FAIL("signal %d was taken", number);
	}
	sigaltstack(NULL, &stack);
	EQUAL(!(stack.ss_flags & SS_DISABLE), ADDED_FLAGS != 0);
}

static _Thread_local volatile int ours;
static volatile sig_atomic_t caught, strayed;

static void greedy(int number) {
	volatile char room[200 << 10];
	for (size_t i = 0; i < sizeof room; i += 64) room[i] = 0x55;
	caught++;
	if (!ours) strayed = number;
}

static void *storm_thread(void *mask) {
	ours = 1;
	pthread_sigmask(SIG_SETMASK, mask, NULL);
	EACH(i, 100) {
		MPI_Info info;
		MPI_Info_create(&info);
		MPI_Info_free(&info);
	}
	return NULL;
}

static void storm(int flags) {
	int numbers[] = {SIGALRM, SIGPROF, SIGCHLD, SIGURG, SIGRTMIN};
	struct sigaction action = {.sa_handler = greedy, .sa_flags = flags};
	sigset_t mask;
	ours = 1;
	sigfillset(&action.sa_mask);
	EACH(i, LENGTH(numbers)) {
		timer_t timer;
		sigaction(numbers[i], &action, NULL);
		timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = numbers[i]}, &timer);
		timer_settime(timer, 0, &(struct itimerspec){{0, 500000}, {0, 1000}}, NULL);
	}
	start();
	EACH(i, 60) {
		pthread_t thread;
		traffic();
		pthread_sigmask(SIG_SETMASK, &action.sa_mask, &mask);
		pthread_create(&thread, NULL, storm_thread, &mask);
		pthread_join(thread, NULL);
		pthread_sigmask(SIG_SETMASK, &mask, NULL);
	}
	CHECK(caught > 0);
	EQUAL(strayed, 0);
}

static int *guarded;

static void unprotect(int number) { mprotect(guarded, sizeof field, PROT_READ | PROT_WRITE), caught++; }

/* As a checkpointing library does, which tracks the pages that are written. */
static void repair(void) {
	guarded = mmap(NULL, sizeof field, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	signal(SIGSEGV, unprotect);
	start();
	field[0] = rank;
	MPI_Sendrecv(field, 1000, MPI_INT, right, 0, guarded, 1000, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
	EQUAL(guarded[0], left);
	EQUAL(caught, 1);
}

static void give_up(int number) { MPI_Abort(WORLD, 59); }

static void abort_from_handler(const char *where) {
	start();
	if (rank == 0) {
		signal(SIGALRM, give_up);
		setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 20000}}, NULL);
	}
	while (strcmp(where, "busy") == 0) traffic();
	if (strcmp(where, "asleep") == 0) MPI_Recv(field, 1, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
	for (;;) pause();
}

/* Without shmrun, the library's own threads start the children. */
static void spawn(char *self) {
	MPI_Comm others;
	sigset_t mask;
	start();
	MPI_Comm_get_parent(&others);
	int child = others != MPI_COMM_NULL;
	if (!child) MPI_Comm_spawn(self, (char *[]){"spawn", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &others, MPI_ERRCODES_IGNORE);
	sigprocmask(SIG_BLOCK, NULL, &mask);
	int blocked = sigismember(&mask, SIGTERM);
	MPI_Sendrecv_replace(&blocked, 1, MPI_INT, 0, 0, 0, 0, others, MPI_STATUS_IGNORE);
	EQUAL(blocked, 0);
	MPI_Comm_disconnect(&others);
	if (child) exit(MPI_Finalize());
}

int main(int argc, char **argv) {
	if (strcmp(argv[1], "untouched") == 0) untouched();
	if (strcmp(argv[1], "storm") == 0) storm(0);
	if (strcmp(argv[1], "storm-onstack") == 0) storm(SA_ONSTACK | SA_RESTART);
	if (strcmp(argv[1], "repair") == 0) repair();
	if (strcmp(argv[1], "abort") == 0) abort_from_handler(argv[2]);
	if (strcmp(argv[1], "spawn") == 0) spawn(argv[0]);
	return finish();
}
