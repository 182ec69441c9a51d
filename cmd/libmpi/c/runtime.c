/*
 * Starts Go's runtime so that the program does not notice it.
 *
 * Go would start it from a constructor. The Makefile takes that out of the archive, names it go_constructor, shows
 * us the runtime's table of signals, and sends the archive's calls of pthread_create and mmap here.
 */

#include "front.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <unwind.h>

/* Signals */

/* This is runtime.sigtable. */
extern HIDDEN struct {
	int32_t flags;
	const char *name;
	word name_length;
} go_signals[65];

/*
 * For a signal with no flags the runtime installs no handler and changes none, and its threads keep it blocked.
 * It has no other way to leave SIGCHLD, SIGPROF and SIGRTMIN alone. The two signals that glibc keeps for itself stay.
 */
static void leave_signals_to_program(void) {
	if (go_signals[SIGHUP].name_length < 6 || memcmp(go_signals[SIGHUP].name, "SIGHUP", 6) != 0) {
		quit(MPI_ERR_INTERN, "shmpi was built with a release of Go whose table of signals it does not know");
	}
	for (int number = 1; number < 65; number++) {
		if (number != 32 && number != 33) go_signals[number].flags = 0;
	}
}

/* Threads */

enum {
	/* A goroutine has a stack of its own, so the thread's holds only the scheduler, and calls such as getaddrinfo. */
	THREAD_STACK = 1 << 20,
	/*
	 * The runtime's monitor thread polls for as long as the program keeps making calls, on the program's own CPU. We need
	 * it only to replace a thread that blocks in a system call, and keep spare processors for that. So its sleeps may last this long.
	 */
	MONITOR_SLACK_NS = 40 * 1000 * 1000,
	MONITOR_THREAD = 1, /* the runtime starts it before any other, from its main thread */
};

static size_t stack_size = THREAD_STACK;
static unsigned long usual_slack;

/* The thread-local variables of a program, which may be large arrays, lie in each thread's stack. */
static int count_thread_locals(struct dl_phdr_info *object, size_t size, void *unused) {
	for (int i = 0; i < object->dlpi_phnum; i++) {
		if (object->dlpi_phdr[i].p_type == PT_TLS) stack_size += object->dlpi_phdr[i].p_memsz;
	}
	return 0;
}

/* A thread inherits the timer slack of the one that creates it. */
HIDDEN int go_pthread_create(pthread_t *thread, pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
	static _Atomic int started;
	unsigned long own = prctl(PR_GET_TIMERSLACK);
	prctl(PR_SET_TIMERSLACK, started++ == MONITOR_THREAD ? MONITOR_SLACK_NS : usual_slack);
	pthread_attr_setstacksize(attributes, stack_size);
	int error = pthread_create(thread, attributes, run, argument);
	prctl(PR_SET_TIMERSLACK, own);
	return error;
}

/* Address space */

/*
 * As it starts, the runtime reserves 1.1 GiB for tables that describe all of a 48-bit heap, and later maps the few pages that
 * it needs. Under ulimit -v those reservations would come out of the program's share. So we then only pretend to make them, in
 * a range far from where the kernel places anything. The runtime maps and reserves under its heap's lock.
 */
static uintptr_t pretended_start, pretended_end;

enum { LEAST_PRETENDED = 8 << 20 };

HIDDEN void *go_mmap(void *address, size_t length, int protection, int flags, int fd, off_t offset) {
	static bool has_heap; /* the tables come first; the heap is the first that asks for an address of its own choice */
	uintptr_t start = (uintptr_t)address;
	if (!pretended_start) return mmap(address, length, protection, flags, fd, offset);
	if (protection == PROT_NONE && !address && !has_heap && length >= LEAST_PRETENDED) {
		address = (void *)pretended_end;
		pretended_end += length;
		return address;
	}
	if (protection == PROT_NONE && address && !has_heap) has_heap = true;
	if (start < pretended_end && start + length > pretended_start && !(flags & MAP_FIXED)) { /* the heap tries elsewhere */
		errno = ENOMEM;
		return MAP_FAILED;
	}
	return mmap(address, length, protection, flags, fd, offset);
}

static void spare_address_space(void) {
	struct rlimit limit;
	if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
		/* The kernel places mappings next to those that are there, such as this library. */
		pretended_start = pretended_end = ((uintptr_t)&state / 2) & -((uintptr_t)1 << 30);
	}
}

/* The start */

extern HIDDEN void (*const __start_go_constructor)(int argc, char **argv);

static int argument_count;
static char **arguments;

/* glibc passes these to every constructor. */
__attribute__((constructor)) static void remember_arguments(int argc, char **argv) { argument_count = argc, arguments = argv; }

enum { AUXILIARY_TAGS = 64 };

/* The runtime wants what the kernel gives a new process: the arguments, the environment and the auxiliary vector, end to end. */
static char **startup_vector(int *argc) {
	size_t variables = 0;
	while (environ && environ[variables]) variables++;
	char **vector = calloc(argument_count + variables + 2 * AUXILIARY_TAGS + 4, sizeof *vector), **next = vector;
	if (!vector) quit(MPI_ERR_NO_MEM, "there is no memory to start MPI");
	/* MPI_Init's caller may have taken arguments out. */
	for (*argc = 0; *argc < argument_count && arguments[*argc]; ++*argc) *next++ = strdup(arguments[*argc]);
	next++;
	for (size_t i = 0; i < variables; i++) *next++ = environ[i];
	next++;
	for (uintptr_t tag = 1; tag < AUXILIARY_TAGS; tag++) {
		uintptr_t value = getauxval(tag);
		if (value) *next++ = (char *)tag, *next++ = (char *)value;
	}
	return vector;
}

void start_runtime(void) {
	leave_signals_to_program();
	spare_address_space();
	dl_iterate_phdr(count_thread_locals, NULL);
	usual_slack = prctl(PR_GET_TIMERSLACK);
	int argc;
	char **argv = startup_vector(&argc);
	struct rlimit files; /* which the runtime raises, to the harm of a program that calls select */
	getrlimit(RLIMIT_NOFILE, &files);
	__start_go_constructor(argc, argv);
	go_await_start();
	setrlimit(RLIMIT_NOFILE, &files);
}

/* This is the personality that unwind.S gives Go's frames. An exception that passed them would leave the runtime broken. */
HIDDEN _Unwind_Reason_Code stop_exception(void) { return _URC_FATAL_PHASE1_ERROR; }
