#include <stdio.h>
#include <string.h>

#include "host.h"

/* Every callback takes integers and pointers only, and on amd64 and arm64 one may be passed more than it takes. */
int host_invoke(intptr_t function, intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g) {
	return ((int (*)(intptr_t, ...))function)(a, b, c, d, e, f, g);
}

static _Thread_local int operators;

void host_operate(intptr_t function, intptr_t in, intptr_t inout, intptr_t length, intptr_t datatype) {
	operators++;
	host_invoke(function, in, inout, length, datatype, 0, 0, 0);
	operators--;
}

int host_in_operator(void) { return operators > 0; }

extern void _gfortran_flush_i4(int *unit) __attribute__((weak));

void host_flush(void) {
	fflush(NULL);
	if (_gfortran_flush_i4) {
		_gfortran_flush_i4(NULL);
	}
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

/* The cases are the values of mpi.LongOp. */
void host_combine(int op, void *dst, const void *lower, const void *upper, size_t bytes) {
	switch (op) {
	case 0: COMBINE(long double, a + b);
	case 1: COMBINE(long double, a * b);
	case 2: COMBINE(long double, b < a ? b : a);
	case 3: COMBINE(long double, b > a ? b : a);
	case 4: COMBINE(long double _Complex, a * b);
	case 5: COMBINE(located, b.value < a.value || (b.value == a.value && b.index < a.index) ? b : a);
	case 6: COMBINE(located, b.value > a.value || (b.value == a.value && b.index < a.index) ? b : a);
	}
}
