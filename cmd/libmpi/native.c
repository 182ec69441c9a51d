#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "native.h"

/* This is in the front, which a plain build of this package lacks. */
extern int call_program(intptr_t function, const intptr_t arguments[7]) __attribute__((weak));

int native_invoke(intptr_t function, intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g) {
	return call_program(function, (intptr_t[]){a, b, c, d, e, f, g});
}

static _Thread_local int operators;

void native_operate(intptr_t function, intptr_t in, intptr_t inout, intptr_t length, intptr_t datatype) {
	operators++;
	native_invoke(function, in, inout, length, datatype, 0, 0, 0);
	operators--;
}

int native_in_operator(void) { return operators > 0; }

extern void _gfortran_flush_i4(int *unit) __attribute__((weak));

void native_flush(void) {
	fflush(NULL);
	if (_gfortran_flush_i4) {
		_gfortran_flush_i4(NULL);
	}
}

static int fork_mark;

/* Closes the descriptors that package nofork has marked. The child of a fork may not allocate, as readdir would. */
static void close_marked(void) {
	_Alignas(struct dirent64) char entries[4096];
	int saved = errno, folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	for (long length; (length = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
		for (long at = 0; at < length;) {
			const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
			int fd = entry->d_name[0] == '.' ? -1 : atoi(entry->d_name);
			if (fcntl(fd, F_GETSIG) == fork_mark && !(fcntl(fd, F_GETFL) & O_ASYNC)) {
				close(fd);
			}
			at += entry->d_reclen;
		}
	}
	close(folder);
	errno = saved;
}

void native_close_at_fork(int mark) {
	fork_mark = mark;
	pthread_atfork(NULL, NULL, close_marked);
}

typedef struct {
	long double value;
	int index;
} located;

/* Operands may lie at any address, so they are copied. */
#define COMBINE(type, result) \
	for (size_t at = 0; at < bytes; at += sizeof(type)) { \
		type a, b; \
		memcpy(&a, (const char *)lower + at, sizeof a); \
		memcpy(&b, (const char *)upper + at, sizeof b); \
		a = result; \
		memcpy((char *)dst + at, &a, sizeof a); \
	} \
	break

#define REAL(first, type) \
	case first + 0: COMBINE(type, a + b); \
	case first + 1: COMBINE(type, a * b); \
	case first + 2: COMBINE(type, b < a ? b : a); \
	case first + 3: COMBINE(type, b > a ? b : a)

/* The cases are the values of mpi.LongOp. */
void native_combine(int op, void *dst, const void *lower, const void *upper, size_t bytes) {
	switch (op) {
	REAL(0, long double);
	case 4: COMBINE(long double _Complex, a * b);
	case 5: COMBINE(located, b.value < a.value || (b.value == a.value && b.index < a.index) ? b : a);
	case 6: COMBINE(located, b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a);
	REAL(7, _Float128);
	case 11: COMBINE(_Float128 _Complex, a * b);
	}
}
