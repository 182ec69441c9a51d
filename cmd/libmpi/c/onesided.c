/*
 * The one-sided calls that are only loads and stores: data without gaps, to a target whose memory is mapped, inside an epoch.
 * They are twins of the plainest paths of package rma, and work on its structs. All else goes to Go, and so does every error.
 */

#include "front.h"

#include <limits.h>
#include <string.h>

/* A call that is plainly right has these. */
struct access {
	const struct rma_window *window;
	const struct rma_target *target;
	const struct type *type;
	char *memory; /* of the target */
	size_t length;
};

static inline const struct rma_window *known_window(word handle) {
	const struct window *w = &state.windows[handle & (KNOWN - 1)];
	return handle && LOAD(w->handle) == handle ? w->inner : NULL;
}

static inline const struct rma_target *target_of(const struct rma_window *w, word rank) {
	return w && (uintptr_t)rank < (uintptr_t)w->targets.length ? &w->targets.data[rank] : NULL;
}

static inline bool find(struct access *a, word rank, word displacement, word count, word datatype, word window) {
	a->window = known_window(window), a->target = target_of(a->window, rank), a->type = known_type(datatype);
	const struct rma_target *t = a->target;
	word start, length;
	if (!t || t->reach != MAPPED || (LOAD(t->epoch) < LEAST_OPEN && !LOAD(a->window->fenced)) || !a->type || !a->type->dense || displacement < 0 ||
		__builtin_mul_overflow(displacement, t->unit, &start) || __builtin_add_overflow(start, a->type->true_lower, &start) ||
		__builtin_mul_overflow(count, a->type->size, &length) || length <= 0 || start < 0 || length > t->size - start) {
		return false;
	}
	a->memory = (char *)t->base + start, a->length = length;
	return true;
}

static inline bool is_address(word address) { return (uintptr_t)address >= LEAST_ADDRESS; }

/* own returns the memory of a buffer, a count and a datatype, if that is one run as long as the target's. */
static inline char *own(const struct access *a, const word *data, bool same_element) {
	const struct type *type = known_type(data[2]);
	word length;
	bool fits = type && type->dense && is_address(data[0]) && !__builtin_mul_overflow(data[1], type->size, &length) &&
		(size_t)length == a->length && (!same_element || type->element == a->type->element);
	return fits ? (char *)data[0] + type->true_lower : NULL;
}

/* A number is moved whole, so that a rank which polls it sees no half. */
static inline void move(void *to, const void *from, size_t length) {
	uint64_t number;
	if (length == 8) {
		memcpy(to, memcpy(&number, from, 8), 8);
	} else if (length == 4) {
		memcpy(to, memcpy(&number, from, 4), 4);
	} else {
		memmove(to, from, length);
	}
}

/* MPI_Put, MPI_Get and MPI_Accumulate start with these. */
enum { ORIGIN, RANK = 3, DISPLACEMENT, COUNT, DATATYPE, LAST };

static inline bool try_copy(const word *arguments, bool puts) {
	struct access a;
	char *origin;
	if (!find(&a, arguments[RANK], arguments[DISPLACEMENT], arguments[COUNT], arguments[DATATYPE], arguments[LAST]) ||
		!(origin = own(&a, arguments + ORIGIN, false))) {
		return false;
	}
	move(puts ? a.memory : origin, puts ? origin : a.memory, a.length);
	return true;
}

/* See rma's guard.go. Go waits for one that is held for longer than a short accumulate takes. */
static inline bool take_guard(const struct access *a) {
	_Atomic uint32_t *guard = &a->target->control->guard;
	for (int spins = 0; spins < GUARD_SPINS; spins++) {
		uint32_t nobody = 0;
		if ((spins == 0 || LOAD(*guard) == 0) && atomic_compare_exchange_strong(guard, &nobody, a->window->me)) return true;
#ifdef __x86_64__
		__builtin_ia32_pause();
#else
		__asm__("isb");
#endif
	}
	return false;
}

static inline void drop_guard(const struct access *a) { STORE(a->target->control->guard, 0); }

/* The operand is null for MPI_NO_OP. */
static inline bool try_update(const struct access *a, word op, const char *operand, char *result) {
	uintptr_t bit = op - (word)MPI_SUM;
	if (bit >= 32 || !(a->type->operators >> bit & 1) || a->length > LONGEST_GUARDED || !take_guard(a)) return false;
	if (result) move(result, a->memory, a->length);
	if (op == (word)MPI_REPLACE) {
		move(a->memory, operand, a->length);
	} else if (op != (word)MPI_NO_OP) {
		combine(op, a->type->number, a->memory, operand, a->length);
	}
	drop_guard(a);
	return true;
}

static inline bool try_accumulate(const word *arguments) {
	struct access a;
	const char *operand;
	return find(&a, arguments[RANK], arguments[DISPLACEMENT], arguments[COUNT], arguments[DATATYPE], arguments[LAST + 1]) &&
		arguments[LAST] != (word)MPI_NO_OP && (operand = own(&a, arguments + ORIGIN, true)) && try_update(&a, arguments[LAST], operand, NULL);
}

/* The result's three arguments come between the origin's and the target's. */
static inline bool try_get_accumulate(const word *arguments) {
	const word *rest = arguments + 3;
	struct access a;
	char *operand = NULL, *result;
	return find(&a, rest[RANK], rest[DISPLACEMENT], rest[COUNT], rest[DATATYPE], rest[LAST + 1]) && (result = own(&a, rest, true)) &&
		(rest[LAST] == (word)MPI_NO_OP || (operand = own(&a, arguments, true))) && try_update(&a, rest[LAST], operand, result);
}

FRONT(put) { return try_copy(arguments, true) ? MPI_SUCCESS : shmpi_call(number, form, arguments); }
FRONT(get) { return try_copy(arguments, false) ? MPI_SUCCESS : shmpi_call(number, form, arguments); }
FRONT(accumulate) { return try_accumulate(arguments) ? MPI_SUCCESS : shmpi_call(number, form, arguments); }
FRONT(get_accumulate) { return try_get_accumulate(arguments) ? MPI_SUCCESS : shmpi_call(number, form, arguments); }

FRONT(fetch_and_op) {
	word operand = arguments[0], result = arguments[1], datatype = arguments[2], op = arguments[5];
	struct access a;
	bool done = find(&a, arguments[3], arguments[4], 1, datatype, arguments[6]) && a.type->element == datatype && is_address(result) &&
		(op == (word)MPI_NO_OP || is_address(operand)) && try_update(&a, op, (const char *)operand, (char *)result);
	return done ? MPI_SUCCESS : shmpi_call(number, form, arguments);
}

FRONT(compare_and_swap) {
	word value = arguments[0], expected = arguments[1], result = arguments[2];
	struct access a;
	if (!find(&a, arguments[4], arguments[5], 1, arguments[3], arguments[6]) || !a.type->swappable || a.length > sizeof(uint64_t) ||
		!is_address(value) || !is_address(expected) || !is_address(result) || !take_guard(&a)) {
		return shmpi_call(number, form, arguments);
	}
	uint64_t old = 0, wanted = 0;
	move(&old, a.memory, a.length);
	move(&wanted, (const char *)expected, a.length);
	if (old == wanted) move(a.memory, (const char *)value, a.length);
	drop_guard(&a);
	move((char *)result, &old, a.length);
	return MPI_SUCCESS;
}

/* A program may wait for another rank in a loop of the calls below. So one in this many goes to Go, which makes progress and may yield. */
enum { CALLS_PER_POLL = 256 };

static inline bool may_skip_poll(void) {
	static THREAD_LOCAL unsigned calls;
	return ++calls % CALLS_PER_POLL != 0;
}

#define WITH_REQUEST(name, index, attempt) \
	FRONT(name) { \
		if (!arguments[index] || !may_skip_poll() || !attempt) return shmpi_call(number, form, arguments); \
		put(form, arguments[index], SENT_REQUEST); \
		return MPI_SUCCESS; \
	}

WITH_REQUEST(rput, LAST + 1, try_copy(arguments, true))
WITH_REQUEST(rget, LAST + 1, try_copy(arguments, false))
WITH_REQUEST(raccumulate, LAST + 2, try_accumulate(arguments))
WITH_REQUEST(rget_accumulate, LAST + 5, try_get_accumulate(arguments))

/* Accesses that no server does are complete already, so what is left of a flush is to order them. */
static inline int order(bool plain, memory_order strength, int number, int form, word *arguments) {
	if (!plain || !may_skip_poll()) return shmpi_call(number, form, arguments);
	atomic_thread_fence(strength);
	return MPI_SUCCESS;
}

static inline bool is_locked(const word *arguments) {
	const struct rma_target *t = target_of(known_window(arguments[1]), arguments[0]);
	return t && t->reach != SERVED && LOAD(t->epoch) >= LEAST_LOCKED;
}

static inline bool has_locks(const word *arguments) {
	const struct rma_window *w = known_window(arguments[0]);
	return w && !w->asks && LOAD(w->opened) > 0;
}

FRONT(win_flush) { return order(is_locked(arguments), memory_order_seq_cst, number, form, arguments); }
FRONT(win_flush_local) { return order(is_locked(arguments), memory_order_acquire, number, form, arguments); }
FRONT(win_flush_all) { return order(has_locks(arguments), memory_order_seq_cst, number, form, arguments); }
FRONT(win_flush_local_all) { return order(has_locks(arguments), memory_order_acquire, number, form, arguments); }
FRONT(win_sync) { return order(known_window(arguments[0]), memory_order_seq_cst, number, form, arguments); }
