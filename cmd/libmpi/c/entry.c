/* The way into Go and out again, and the way out of the process. */

#include "front.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct state state;
THREAD_LOCAL bool attached;

FRONT(call) {
	if (!attached) attach();
	struct handler raised;
	raised.function = 0;
	int code = go_call(number, form & FORTRAN, arguments, &raised);
	/* No frame of Go's is left on the stack, so the handler may throw or longjmp. */
	if (raised.function) ((void (*)(void *, int *, ...))raised.function)(&raised.object, &raised.code);
	return code;
}

static sigset_t block_signals(void) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	return before;
}

static bool orphaned; /* this is the child of a fork, which has the runtime's memory but none of its threads */
static _Atomic int threads;
static pthread_key_t at_thread_exit;

static void after_fork(void) { orphaned = true, attached = false; }

static void detach(void *unused) { attached = false, threads--; }

static void start(void) {
	pthread_atfork(NULL, NULL, after_fork);
	pthread_key_create(&at_thread_exit, detach);
	start_runtime();
}

void attach(void) {
	static pthread_once_t started = PTHREAD_ONCE_INIT;
	static atomic_flag any = ATOMIC_FLAG_INIT;
	if (orphaned) quit(MPI_ERR_OTHER, "the child of a fork cannot call MPI, because its parent had done so before the fork");

	/* Until go_attach has made room on the thread's Go stack, a handler would overflow that. */
	sigset_t mask = block_signals();
	stack_t own;
	sigaltstack(NULL, &own);
	pthread_once(&started, start);
	pthread_setspecific(at_thread_exit, &state);
	if (atomic_flag_test_and_set(&any)) state.several_threads = true;
	go_attach(&state, ++threads);
	/* Go has given the thread a small signal stack, on which the program's handlers are not to run. */
	if (own.ss_flags & SS_DISABLE) sigaltstack(&own, NULL);
	attached = true;
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void quit(int code, const char *why) {
	const char *parts[] = {program_invocation_name, ": ", why, "\n"};
	for (size_t i = 0; i < sizeof parts / sizeof *parts && write(STDERR_FILENO, parts[i], strlen(parts[i])) >= 0; i++) {}
	_exit(code & 0xff ? code : 1);
}

/* In seconds. Go cannot end the job if the caller is a signal handler that has interrupted its runtime. */
enum { ABORT_PATIENCE = 3 };

/* A signal handler may call this wherever it has landed, so it only asks a goroutine to end the job. */
FRONT(abort) {
	static atomic_flag asked = ATOMIC_FLAG_INIT;
	int code = (int)arguments[1];
	block_signals();
	if (state.abort_fd && !orphaned) {
		uint64_t request = ABORT_ASKED | (uint32_t)code;
		if (atomic_flag_test_and_set(&asked) || write(state.abort_fd, &request, sizeof request) > 0) {
			for (unsigned left = ABORT_PATIENCE; left > 0;) left = sleep(left);
		}
	} else {
		native_flush();
	}
	char why[40];
	snprintf(why, sizeof why, "called MPI_Abort(%d)", code);
	quit(code, why);
}

/* A rank's stdout is a pipe to its launcher. Were it fully buffered, a crash or another rank's abort would take its last lines. */
__attribute__((constructor)) static void buffer_by_line(void) {
	if ((getenv(JOIN_VARIABLE) || getenv("PMI_FD")) && lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0) {
		setvbuf(stdout, NULL, _IOLBF, 0);
	}
	errno = 0;
}
