/* What the files of the front share. The front is the part of the library that runs without entering Go. */

#define _GNU_SOURCE
#include <signal.h>
#include <stdbool.h>

#include "layer.h"
#include "mpi.h"
#include "shared.h"

#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define LOAD(field) atomic_load_explicit(&(field), memory_order_acquire)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_release)

extern HIDDEN struct state state;

/* It is null until this thread first enters Go. */
extern HIDDEN THREAD_LOCAL struct door *door;

static inline bool is_only_thread(void) { return door && !LOAD(state.several_threads); }

/* block_signals returns the mask as it was. */
HIDDEN sigset_t block_signals(void);

/* It is set in the child of a fork, which has the runtime's memory but none of its threads. */
extern HIDDEN bool orphaned;

/* start_runtime is called once, with all signals blocked. */
HIDDEN void start_runtime(void);

/* send_at_once sends a short message if nothing at all is in the way, and otherwise changes nothing. */
HIDDEN bool send_at_once(struct engine_comm *comm, const void *payload, size_t length, word dest, int32_t tag);

/* combine accumulates numbers of the kind NUMBER_... with a predefined operator that is defined for them. */
HIDDEN void combine(word op, int number, char *memory, const char *operand, size_t length);

/* quit ends the process without Go, and is safe in a signal handler. */
HIDDEN _Noreturn void quit(int code, const char *why);

/* These are in Go's archive: see main.go and native.h. */
int go_call(struct call *call);
void go_await_start(void);
void go_serve(struct door *door, struct state *state, int threads);
void native_flush(void);

/* Below it lie the null pointer, MPI_IN_PLACE and their kin. */
enum { LEAST_ADDRESS = 4096 };

static inline const struct comm *known_comm(word handle) {
	const struct comm *c = &state.comms[handle & (KNOWN - 1)];
	return handle && LOAD(c->handle) == handle ? c : NULL;
}

static inline const struct type *known_type(word handle) {
	const struct type *t = &state.types[handle & (KNOWN - 1)];
	return handle && LOAD(t->handle) == handle ? t : NULL;
}

/* fetch and put are for an integer or a handle that a call takes by reference. */

static inline word fetch(int form, word address) { return form & WIDE ? *(int64_t *)address : *(int *)address; }

static inline void put(int form, word address, word value) {
	if (form & WIDE) {
		*(int64_t *)address = value;
	} else {
		*(int *)address = (int)value;
	}
}
