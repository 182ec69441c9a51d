/* The sends, receives and waits that need not enter Go. Whatever is not plainly right goes there after all. */

#include "front.h"

#include <limits.h>

/* MPI_Send, MPI_Isend and MPI_Irecv have these arguments. */
enum { BUFFER, COUNT, DATATYPE, RANK, TAG, COMM, REQUEST };

static inline bool has_plain_buffer(const word *arguments) {
	return (uintptr_t)arguments[BUFFER] >= LEAST_ADDRESS && (uintptr_t)arguments[COUNT] <= INT_MAX;
}

/* A noted receive waits for no more sends than this, as its peer may be waiting for it. */
enum { MOST_OVERTAKING = 16 };
static THREAD_LOCAL int overtaking;

static inline bool try_send(const word *arguments) {
	if (LOAD(state.receives.noted) == LOAD(state.receives.posted)) {
		overtaking = 0;
	} else if (++overtaking > MOST_OVERTAKING) {
		overtaking = 0;
		shmpi_call(POST, 0, NULL);
	}
	const struct comm *comm = known_comm(arguments[COMM]);
	const struct type *type = known_type(arguments[DATATYPE]);
	return door && comm && comm->engine && type && type->dense && has_plain_buffer(arguments) && arguments[TAG] >= 0 &&
		type->size < LEAST_POOLED && arguments[COUNT] * type->size < LEAST_POOLED &&
		send_at_once(comm->engine, (const char *)arguments[BUFFER] + type->true_lower, arguments[COUNT] * type->size, arguments[RANK], arguments[TAG]);
}

FRONT(send) { return try_send(arguments) ? MPI_SUCCESS : shmpi_call(number, form, arguments); }

FRONT(isend) {
	if (!arguments[REQUEST] || !try_send(arguments)) return shmpi_call(number, form, arguments);
	put(form, arguments[REQUEST], SENT_REQUEST);
	return MPI_SUCCESS;
}

/* See struct receives. */
FRONT(irecv) {
	struct receives *r = &state.receives;
	const struct comm *comm = known_comm(arguments[COMM]);
	word source = arguments[RANK], tag = arguments[TAG];
	uint64_t noted = LOAD(r->noted);
	if (!is_only_thread() || noted == LOAD(r->stocked) || !comm || !known_type(arguments[DATATYPE]) || !has_plain_buffer(arguments) ||
		((uintptr_t)source >= (uintptr_t)comm->peers && source != MPI_ANY_SOURCE) || (tag < 0 && tag != MPI_ANY_TAG) || !arguments[REQUEST]) {
		return shmpi_call(number, form, arguments);
	}
	struct receive *slot = &r->slots[noted % MOST_NOTED];
	slot->address = arguments[BUFFER], slot->count = arguments[COUNT], slot->datatype = arguments[DATATYPE];
	slot->source = source, slot->tag = tag, slot->comm = arguments[COMM];
	put(form, arguments[REQUEST], slot->request);
	STORE(r->noted, noted + 1);
	/* A second thread may have come meanwhile, and be waiting in Go by now. Pairs with showNoted there. */
	atomic_signal_fence(memory_order_seq_cst);
	return is_only_thread() ? MPI_SUCCESS : shmpi_call(POST, 0, NULL);
}

/* A request that is null, or that of a send that was done at once, has only the empty status to give. */
FRONT(wait) {
	word request = arguments[0] ? fetch(form, arguments[0]) : 0;
	struct status *status = (struct status *)arguments[1];
	if ((request != SENT_REQUEST && request != (word)MPI_REQUEST_NULL) || !LOAD(state.running)) return shmpi_call(number, form, arguments);
	if (status) *status = (struct status){.source = MPI_ANY_SOURCE, .tag = MPI_ANY_TAG, .error = request == SENT_REQUEST ? status->error : MPI_SUCCESS};
	put(form, arguments[0], (word)MPI_REQUEST_NULL);
	return MPI_SUCCESS;
}
