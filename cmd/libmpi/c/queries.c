/* The queries that the front answers. An unknown handle or a null pointer goes to Go, which raises the error. */

#include "front.h"

#include <string.h>

/* answer stores the n values through the call's pointers, from the one given on. */
static inline int answer(int number, int form, word *arguments, int first, int n, const word *values) {
	for (int i = 0; i < n; i++) {
		if (!arguments[first + i] || (!(form & WIDE) && values[i] != (int)values[i])) return shmpi_call(number, form, arguments);
	}
	for (int i = 0; i < n; i++) put(form, arguments[first + i], values[i]);
	return MPI_SUCCESS;
}

#define VALUES(...) sizeof((word[]){__VA_ARGS__}) / sizeof(word), (word[]){__VA_ARGS__}

/* A QUERY has only results. One ABOUT an object names that first, and calls it "it". */
#define QUERY(name, possible, ...) \
	FRONT(name) { return possible ? answer(number, form, arguments, 0, VALUES(__VA_ARGS__)) : shmpi_call(number, form, arguments); }
#define ABOUT(kind, name, ...) \
	FRONT(name) { \
		const struct kind *it = known_##kind(arguments[0]); \
		return it ? answer(number, form, arguments, 1, VALUES(__VA_ARGS__)) : shmpi_call(number, form, arguments); \
	}

/* Programs ask these before MPI_Init, and may then still fork, so they must not start the runtime. */
QUERY(initialized, true, LOAD(state.phase) != BEFORE_INIT)
QUERY(finalized, true, LOAD(state.phase) == FINALIZED)
QUERY(get_version, true, MPI_VERSION, MPI_SUBVERSION)
QUERY(abi_get_version, true, MPI_ABI_VERSION, MPI_ABI_SUBVERSION)

FRONT(get_library_version) {
	char *text = form & FORTRAN ? ((char **)arguments[0])[0] : (char *)arguments[0];
	size_t room = form & FORTRAN ? ((size_t *)arguments[0])[1] : sizeof LIBRARY_VERSION, length = sizeof LIBRARY_VERSION - 1;
	if (!text || !arguments[1]) return shmpi_call(number, form, arguments);
	if (length > room) length = room;
	memset(text, form & FORTRAN ? ' ' : 0, room);
	memcpy(text, LIBRARY_VERSION, length);
	put(form, arguments[1], length);
	return MPI_SUCCESS;
}

/* It is for profilers to replace. */
FRONT(pcontrol) { return MPI_SUCCESS; }

QUERY(query_thread, LOAD(state.running), state.thread_level)

ABOUT(comm, comm_rank, it->rank)
ABOUT(comm, comm_size, it->size)
ABOUT(comm, comm_test_inter, it->inter)
ABOUT(type, type_size, it->size)
ABOUT(type, type_get_extent, it->lower, it->extent)
ABOUT(type, type_get_true_extent, it->true_lower, it->true_extent)

FRONT(get_address) { return answer(number, form, arguments, 1, VALUES(arguments[0])); }

FRONT(get_count) {
	const struct status *status = (const struct status *)arguments[0];
	const struct type *type = known_type(arguments[1]);
	if (status && type && type->size > 0) {
		word bytes = (word)status->high << 32 | status->low;
		if (bytes % type->size == 0) return answer(number, form, arguments, 2, VALUES(bytes / type->size));
	}
	return shmpi_call(number, form, arguments);
}
