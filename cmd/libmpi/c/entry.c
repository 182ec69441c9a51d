/* The way into Go and out again. */

#include "front.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

struct state state;
bool orphaned;
THREAD_LOCAL struct door *door;
static THREAD_LOCAL bool inside; /* a call has come through the door, and has not returned */

HIDDEN void door_open(struct door *, void serve(struct door *));
HIDDEN void door_enter(struct door *);
HIDDEN void door_park(void), door_leave(void);
HIDDEN void door_call_out(struct door *, void run(void *), void *argument);
_Static_assert(offsetof(struct door, leave) == 8 && offsetof(struct door, cstack) == 16 && offsetof(struct door, go_registers) == 24, "see door.S");

/* Go's scheduler runs on a door's stack, and so does a signal handler that lands there. */
enum { DOOR_STACK = 1 << 20, DOOR_ROOM = 256, GUARD = 64 << 10 };
_Static_assert(sizeof(struct door) <= DOOR_ROOM, "the door lies at the top of its stack");

static char *stack_of(struct door *d) { return (char *)d + DOOR_ROOM - DOOR_STACK; }

sigset_t block_signals(void) {
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	return before;
}

#ifdef __aarch64__
/* Go keeps a frame pointer below its stack pointer here, where a signal's frame would overwrite it. So handlers need a stack of their own. */
enum { SIGNAL_STACK = 1 << 20 };

static void move_handlers_to_signal_stacks(void) {
	struct sigaction action;
	for (int number = 1; number < NSIG; number++) {
		if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) continue;
		action.sa_flags |= SA_ONSTACK;
		sigaction(number, &action, NULL);
	}
}
#else
enum { SIGNAL_STACK = 0 };

static void move_handlers_to_signal_stacks(void) {}
#endif

/* It lies above the door. */
static char *signal_stack_of(struct door *d) { return (char *)d + DOOR_ROOM; }

static _Atomic int threads;
static pthread_key_t at_thread_exit;

static void after_fork(void) { orphaned = true, door = NULL; }

/* The runtime has such a destructor too, which must find the callback ended. Its key is made after ours, and so comes later. */
static void detach(void *unused) {
	if (!door || inside) return;
	door->closed = true;
	door_enter(door);
	stack_t signal_stack;
	if (sigaltstack(NULL, &signal_stack) == 0 && signal_stack.ss_sp == signal_stack_of(door)) sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
	munmap(stack_of(door), DOOR_STACK + SIGNAL_STACK);
	door = NULL, threads--;
}

static void start(void) {
	pthread_atfork(NULL, NULL, after_fork);
	pthread_key_create(&at_thread_exit, detach);
	move_handlers_to_signal_stacks();
	start_runtime();
}

static void serve(struct door *d) { go_serve(d, &state, ++threads); }

/* attach gives the calling thread its door, and starts the runtime if it is the first. */
static __attribute__((noinline)) void attach(void) {
	static pthread_once_t started = PTHREAD_ONCE_INIT;
	static atomic_flag any = ATOMIC_FLAG_INIT;
	if (orphaned) quit(MPI_ERR_OTHER, "the child of a fork cannot call MPI, because its parent had done so before the fork");

	/* Until Go has made room on the thread's goroutine, a handler would overflow its stack. */
	sigset_t mask = block_signals();
	stack_t signal_stack;
	sigaltstack(NULL, &signal_stack);
	pthread_once(&started, start);
	if (atomic_flag_test_and_set(&any)) state.several_threads = true;

	char *stack = mmap(NULL, DOOR_STACK + SIGNAL_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (stack == MAP_FAILED || mprotect(stack, GUARD, PROT_NONE) != 0) quit(MPI_ERR_NO_MEM, "there is no memory for another thread to call MPI");
	door = (struct door *)(stack + DOOR_STACK - DOOR_ROOM);
	door->park = (uintptr_t)door_park, door->leave = (uintptr_t)door_leave;
	pthread_setspecific(at_thread_exit, door);
	door_open(door, serve);

	/* Go has given the thread a small signal stack, on which the program's handlers are not to run. */
	if (signal_stack.ss_flags & SS_DISABLE) {
		sigaltstack(&(stack_t){.ss_sp = signal_stack_of(door), .ss_size = SIGNAL_STACK, .ss_flags = SIGNAL_STACK ? 0 : SS_DISABLE}, NULL);
	}
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

/* No frame of Go's is left on the stack, so the handler may throw or longjmp. */
static __attribute__((noinline)) int call_handler(struct call *call) {
	struct call own = *call;
	call->raised.function = 0;
	((void (*)(void *, int *, ...))own.raised.function)(&own.raised.object, &own.raised.code);
	return own.raised.decides ? own.raised.code : own.code;
}

static inline void describe(struct call *call, int number, int form, word *arguments) {
	call->number = number, call->arguments = (uintptr_t *)arguments;
	call->form = form, call->sections = form >> SECTIONS_SHIFT, call->written = form >> WRITTEN_SHIFT;
}

static __attribute__((noinline)) int call_from_callback(int number, int form, word *arguments) {
	struct call call = {0};
	describe(&call, number, form, arguments);
	call.code = go_call(&call);
	return call.raised.function ? call_handler(&call) : call.code;
}

FRONT(call) {
	if (!door) attach();
	if (inside) return call_from_callback(number, form, arguments);
	struct call *call = &door->call;
	describe(call, number, form, arguments);
	inside = true;
	door_enter(door);
	inside = false;
	return call->raised.function ? call_handler(call) : call->code;
}

struct callback {
	word function;
	const word *a;
	int result;
};

/* Every callback takes integers and pointers only, and on amd64 and arm64 one may be passed more than it takes. */
static void run_callback(void *callback) {
	struct callback *c = callback;
	c->result = ((int (*)(word, ...))c->function)(c->a[0], c->a[1], c->a[2], c->a[3], c->a[4], c->a[5], c->a[6]);
}

/* call_program runs one of the program's functions for Go, on the program's own stack, where it has its usual room. */
HIDDEN int call_program(word function, const word arguments[7]) {
	struct callback c = {function, arguments};
	if (door && (uintptr_t)((char *)&c - stack_of(door)) < DOOR_STACK) {
		door_call_out(door, run_callback, &c);
	} else {
		run_callback(&c);
	}
	return c.result;
}
