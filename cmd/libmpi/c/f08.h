/* What the generated layer of mpi_f08 stands on. Its buffers come as gfortran's descriptors. */

#include <stdbool.h>

#include "shared.h"

static inline bool has_gaps(const struct descriptor *d) {
	bool gaps = false;
	word expected = d->element_size;
	for (int i = 0; i < d->rank; i++) {
		word extent = d->dimensions[i].upper - d->dimensions[i].lower + 1; /* below 0 at the end of an assumed-size array */
		if (extent <= 0) return false;
		gaps |= extent > 1 && d->dimensions[i].stride * d->span != expected;
		expected *= extent;
	}
	return gaps && d->element_size > 0;
}

/* A SECTION goes to Go as its descriptor, and has its bit in the call's form. Any other buffer goes as its ADDRESS. */
#define SECTION(buffer, index) (has_gaps(buffer) << (SECTIONS_SHIFT + index))
#define ADDRESS(buffer) pointer((void *)((const struct descriptor *)buffer)->base)
#define BUFFER(buffer, index) (sections >> (SECTIONS_SHIFT + index) & 1 ? (word)buffer : ADDRESS(buffer))
