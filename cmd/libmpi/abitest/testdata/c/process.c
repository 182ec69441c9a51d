/* The library leaves a process its ordinary habits. The argument picks a scene. */

#define _GNU_SOURCE
#include "check.h"

#include <dirent.h>
#include <setjmp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int count_threads(void) {
	int n = 0;
	DIR *tasks = opendir("/proc/self/task");
	for (struct dirent *entry; (entry = readdir(tasks));) n += entry->d_name[0] != '.';
	closedir(tasks);
	return n;
}

static int exit_code_of_child(void) {
	int status;
	wait(&status);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void fork_first(void) {
	char version[MPI_MAX_LIBRARY_VERSION_STRING];
	int a, b;
	MPI_Initialized(&a), MPI_Finalized(&b);
	EQUAL(a + b, 0);
	MPI_Get_version(&a, &b), MPI_Abi_get_version(&a, &b), MPI_Get_library_version(version, &a), MPI_Wtime();
	EQUAL(count_threads(), 1);
	if (fork()) exit(exit_code_of_child());
	start();
	EQUAL(({ MPI_Allreduce(INTS(1), &a, 1, MPI_INT, MPI_SUM, WORLD), a; }), size);
}

/* The child can still ask, and is told why it can do no more. */
static void fork_later(void) {
	start();
	if (!fork()) {
		EQUAL(ASK(MPI_Comm_rank, WORLD), rank);
		MPI_Barrier(WORLD);
		_exit(0);
	}
	EQUAL(exit_code_of_child(), MPI_ERR_OTHER);
}

static void limits(void) {
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = 200;
	setrlimit(RLIMIT_NOFILE, &files);
	int slack = prctl(PR_GET_TIMERSLACK);
	start();
	char *out = calloc(size, 1 << 20), *in = calloc(size, 1 << 20);
	MPI_Datatype evens;
	MPI_Type_vector(1 << 19, 1, 2, MPI_BYTE, &evens);
	MPI_Type_commit(&evens);
	EACH(i, 30) MPI_Alltoall(out, 1, evens, in, 1, evens, WORLD); /* which runs the collector */
	void *volatile half = malloc(1 << 30);
	CHECK(half);
	MPI_Alltoall(out, 1 << 20, MPI_BYTE, in, 1 << 20, MPI_BYTE, WORLD);
	getrlimit(RLIMIT_NOFILE, &files);
	EQUAL(files.rlim_cur, 200);
	EQUAL(prctl(PR_GET_TIMERSLACK), slack);
}

static void last_lines(const char *how) {
	printf("before Init\n");
	start();
	printf("rank %d was here\n", rank);
	MPI_Barrier(WORLD);
	if (rank > 0) pause();
	if (strcmp(how, "abort") == 0) MPI_Abort(WORLD, 3);
	abort();
}

static jmp_buf escape;

static void jump(MPI_Comm *comm, int *code, ...) { longjmp(escape, *code); }

static void jumps(void) {
	MPI_Errhandler handler;
	start();
	MPI_Comm_create_errhandler(jump, &handler);
	MPI_Comm_set_errhandler(WORLD, handler);
	for (volatile int i = 0; i < 1000; i++) {
		switch (setjmp(escape)) {
		case 0: MPI_Send(&rank, 1, MPI_INT, size, 0, WORLD); FAIL("%s", "the handler has not run");
		case MPI_ERR_RANK: MPI_Comm_call_errhandler(WORLD, MPI_ERR_OTHER); FAIL("%s", "the handler has not run");
		case MPI_ERR_OTHER: MPI_Barrier(WORLD);
		}
	}
}

int main(int argc, char **argv) {
	if (strcmp(argv[1], "fork-first") == 0) fork_first();
	if (strcmp(argv[1], "fork-later") == 0) fork_later();
	if (strcmp(argv[1], "limits") == 0) limits();
	if (strcmp(argv[1], "last-lines") == 0) last_lines(argv[2]);
	if (strcmp(argv[1], "jumps") == 0) jumps();
	return finish();
}
