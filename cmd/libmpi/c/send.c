/*
 * A short send, written straight into the ring, since entering Go would take as long as the message's trip.
 *
 * It is the twin of three short paths in Go, whose comments give the reasons: engine.Comm.sendAtOnce, link.Shared.PutMessage,
 * and ring.Producer. It works on their structs, under the engine's lock. It stores no pointer, so the collector need not know.
 */

#include "front.h"

#include <string.h>

enum { LINE = 64, STAMP = 8 };

static inline _Atomic uint64_t *stamp_at(const struct ring_producer *p, uint64_t position) {
	return (_Atomic uint64_t *)(p->lines.data + (position & (p->capacity - 1)));
}

static inline uint32_t line_number(uint64_t position) { return (uint32_t)(position / LINE) + 1; }

static inline uint64_t footprint(uint64_t length) { return (STAMP + length + LINE - 1) & -(uint64_t)LINE; }

static inline void *reserve(struct ring_producer *p, size_t length) {
	uint64_t end = p->position + footprint(length);
	if (end > p->limit && end > (p->limit = LOAD(*p->released) + p->capacity)) return NULL;
	return stamp_at(p, p->position) + 1;
}

static inline void commit(struct ring_producer *p, size_t length) {
	uint64_t start = p->position;
	p->position += footprint(length);
	if (length > LINE - STAMP) p->stamps_from = p->position + p->capacity;
	_Atomic uint64_t *next = stamp_at(p, p->position);
	if (p->position < p->stamps_from && (uint32_t)LOAD(*next) == line_number(p->position)) STORE(*next, (uint32_t)~line_number(p->position));
	/* Pairs with the load in ring.Consumer.Peek. */
	STORE(*stamp_at(p, start), (uint64_t)length << 32 | line_number(start));
}

static inline void claim(const char *line) {
#ifdef __x86_64__
	__asm__("prefetchw %0" : : "m"(*line)); /* the builtin is a prefetch for reading, unless told of the processor */
#else
	__builtin_prefetch(line, 1);
#endif
}

/* is_watching reports whether the peer will find a frame without being told. */
static inline bool is_watching(const struct engine_peer *peer) {
	return LOAD(peer->shared->out_header->polled) && !LOAD(peer->mailbox->bell.state);
}

static inline bool put_message(struct engine_peer *peer, struct link_frame head, const void *payload) {
	struct link_shared *link = peer->shared;
	size_t length = sizeof head + head.length;
	struct link_frame *frame = link->out && is_watching(peer) ? reserve(link->out, length) : NULL;
	if (!frame) return false;
	memcpy(frame + 1, payload, head.length);
	*frame = head;
	commit(link->out, length);
	/* We commit, then look again; the peer stops watching, then looks once more. */
	atomic_thread_fence(memory_order_seq_cst);
	if (!is_watching(peer)) shmpi_call(NOTIFY, 0, (word[]){(word)link});
	if (++link->burst > 1 || link->last_burst > 1) {
		const char *ahead = (const char *)stamp_at(link->out, link->out->position + CLAIM_AHEAD * footprint(length));
		for (uint64_t at = 0; at < footprint(length); at += LINE) claim(ahead + at);
	}
	return true;
}

/* Go's own short path sees to pending work now and then, so it takes the call whose turn that is. */
static inline bool may_skip_progress(const struct engine_engine *e) { return e->in_use == 0 || e->shortcuts > 0; }

bool send_at_once(struct engine_comm *comm, const void *payload, size_t length, word dest, int32_t tag) {
	struct engine_engine *e = comm->engine;
	uint64_t free = 0;
	if (LOAD(e->mu.wanted) || !atomic_compare_exchange_strong(&e->mu.held, &free, 1)) return false;
	bool sent = false;
	if (comm->usable && !LOAD(e->mailbox->notified) && may_skip_progress(e) && (uintptr_t)dest < (uintptr_t)comm->members.length) {
		const struct engine_member *member = &comm->members.data[dest];
		struct engine_peer *peer = member->peer;
		struct link_frame head = {.kind = MESSAGE_KIND, .source = comm->rank, .tag = tag, .type = BYTE_CODE, .length = length, .context = member->context};
		sent = peer->shared && !peer->outbox.first && !LOAD(peer->mailbox->gone) && !LOAD(peer->mailbox->full) && put_message(peer, head, payload);
		if (sent && e->shortcuts > 0) e->shortcuts--;
	}
	STORE(e->mu.held, 0);
	return sent;
}
