/* How a rank ends without MPI_Finalize, and what it has printed by then. */

#include "front.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* No call says that a program will open no more sessions. */
__attribute__((destructor)) static void leave_job(void) {
	if (LOAD(state.leaves_at_exit) && !orphaned) shmpi_call(LEAVE, 0, NULL);
}

/* A rank's stdout is a pipe to its launcher. Were it fully buffered, a crash or another rank's abort would take its last lines. */
__attribute__((constructor)) static void buffer_by_line(void) {
	if ((getenv(JOIN_VARIABLE) || getenv("PMI_FD")) && lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0) {
		setvbuf(stdout, NULL, _IOLBF, 0);
	}
	errno = 0;
}
