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

/* Whether this thread has entered Go before. */
extern HIDDEN THREAD_LOCAL bool attached;

static inline bool is_only_thread(void) { return attached && !LOAD(state.several_threads); }

/* attach readies the calling thread for Go, and starts the runtime if it is the first. */
HIDDEN void attach(void);

/* start_runtime is called once, with all signals blocked. */
HIDDEN void start_runtime(void);

/* send_at_once sends a short message if nothing at all is in the way, and otherwise changes nothing. */
HIDDEN bool send_at_once(struct engine_comm *comm, const void *payload, size_t length, word dest, int32_t tag);

/* quit ends the process without Go, and is safe in a signal handler. */
HIDDEN _Noreturn void quit(int code, const char *why);

/* These are in Go's archive: see main.go and native.h. */
int go_call(int number, int fortran, word *arguments, struct handler *raised);
void go_await_start(void);
void go_attach(struct state *state, int threads);
void go_notify(struct link_shared *link);
void native_flush(void);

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
