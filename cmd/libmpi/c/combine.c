/* The arithmetic of the front's accumulates. The results are those of the same operators in Go, which abitest checks. */

#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic")

#include "front.h"

#include <math.h>

#ifdef __x86_64__
#define WIDEST __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST
#endif

/* A window may have any alignment. */
#define EACH(type, result) \
	{ \
		typedef type __attribute__((aligned(1), may_alias)) unaligned; \
		for (size_t i = 0; i < length / sizeof(type); i++) { \
			type a = ((unaligned *)memory)[i], b = ((const unaligned *)operand)[i]; \
			((unaligned *)memory)[i] = result; \
		} \
		return; \
	}

/* Signed integers wrap round as unsigned ones do. 1u keeps the narrow ones from becoming signed on the way. */
#define UNSIGNED(result) \
	case NUMBER_INT8: case NUMBER_UINT8: EACH(uint8_t, result) \
	case NUMBER_INT16: case NUMBER_UINT16: EACH(uint16_t, result) \
	case NUMBER_INT32: case NUMBER_UINT32: EACH(uint32_t, result) \
	case NUMBER_INT64: case NUMBER_UINT64: EACH(uint64_t, result)

#define ORDERED(result) \
	case NUMBER_INT8: EACH(int8_t, result) \
	case NUMBER_INT16: EACH(int16_t, result) \
	case NUMBER_INT32: EACH(int32_t, result) \
	case NUMBER_INT64: EACH(int64_t, result) \
	case NUMBER_UINT8: EACH(uint8_t, result) \
	case NUMBER_UINT16: EACH(uint16_t, result) \
	case NUMBER_UINT32: EACH(uint32_t, result) \
	case NUMBER_UINT64: EACH(uint64_t, result)

#define FLOATING(result) \
	case NUMBER_FLOAT32: EACH(float, result) \
	case NUMBER_FLOAT64: EACH(double, result)

WIDEST static void sum(int number, char *memory, const char *operand, size_t length) {
	switch (number) { UNSIGNED(a + b) FLOATING(a + b) }
}

static void other(word op, int number, char *memory, const char *operand, size_t length) {
	/* A NaN wins, and -0 is below +0. */
	if (op == (word)MPI_MIN) switch (number) { ORDERED(b < a ? b : a) FLOATING(b < a || isnan(b) || (b == a && signbit(b)) ? b : a) }
	if (op == (word)MPI_MAX) switch (number) { ORDERED(b > a ? b : a) FLOATING(b > a || isnan(b) || (b == a && signbit(a)) ? b : a) }
	if (op == (word)MPI_PROD) switch (number) { UNSIGNED(1u * a * b) FLOATING(a * b) }
	if (op == (word)MPI_BAND) switch (number) { UNSIGNED(a & b) }
	if (op == (word)MPI_BOR) switch (number) { UNSIGNED(a | b) }
	if (op == (word)MPI_BXOR) switch (number) { UNSIGNED(a ^ b) }
	if (op == (word)MPI_LAND) switch (number) { UNSIGNED(a && b) }
	if (op == (word)MPI_LOR) switch (number) { UNSIGNED(a || b) }
	if (op == (word)MPI_LXOR) switch (number) { UNSIGNED(!a != !b) }
}

void combine(word op, int number, char *memory, const char *operand, size_t length) {
	if (op != (word)MPI_SUM) {
		other(op, number, memory, operand, length);
	} else if (length > sizeof(uint64_t)) {
		sum(number, memory, operand, length);
	} else { /* a counter, for which the vector loop would take longer to start than this takes to finish */
		switch (number) { UNSIGNED(a + b) FLOATING(a + b) }
	}
}
