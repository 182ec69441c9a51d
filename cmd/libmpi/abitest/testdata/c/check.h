/* What the C programs share. A call that is not checked is still tested, because errors are fatal by default. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))
#define INTS(...) ((int[]){__VA_ARGS__})
#define EACH(i, n) for (int i = 0; i < (n); i++)

enum {
	MAX_RANKS = 8,
	LARGE = 100000, /* so many ints are not sent before their receive is posted */
};

/* left and right are the neighbours on a ring. */
static int rank, size, left, right;

#define FAIL(format, ...) (fprintf(stderr, "%s:%d: rank %d: " format "\n", __FILE__, __LINE__, rank, __VA_ARGS__), exit(1))

#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))

#define EQUAL(got, want) \
	do { \
		long long got_ = (long long)(got), want_ = (long long)(want); \
		if (got_ != want_) FAIL("%s is %lld, want %lld", #got, got_, want_); \
	} while (0)

#define TEXT(got, want) (strcmp(got, want) == 0 ? (void)0 : FAIL("%s is \"%s\", want \"%s\"", #got, got, want))

/* HOLDS checks the first ints of an array. */
#define HOLDS(array, ...) \
	EACH(i_, LENGTH(INTS(__VA_ARGS__))) \
	if ((array)[i_] != INTS(__VA_ARGS__)[i_]) FAIL("%s[%d] is %d, want %d", #array, i_, (array)[i_], INTS(__VA_ARGS__)[i_])

/* RAISES needs a handler that returns. */
#define RAISES(class, call) EQUAL(class_of(call), class)

/* ASK is the int that a query stores through its last argument. */
#define ASK(query, ...) ({ int answer_ = -999; query(__VA_ARGS__, &answer_); answer_; })

/* COLLECTIVE makes the blocking call, or its nonblocking twin if the caller's variable of that name says so.
 * With PERSISTENT defined, it makes the persistent one. */
#ifdef PERSISTENT
#define COLLECTIVE(blocking, twin, ...) \
	do { \
		MPI_Request request_; \
		blocking##_init(__VA_ARGS__, MPI_INFO_NULL, &request_); \
		(void)nonblocking, MPI_Start(&request_); \
		MPI_Wait(&request_, MPI_STATUS_IGNORE); \
		MPI_Request_free(&request_); \
	} while (0)
#else
#define COLLECTIVE(blocking, twin, ...) \
	do { \
		MPI_Request request_ = MPI_REQUEST_NULL; \
		nonblocking ? twin(__VA_ARGS__, &request_) : blocking(__VA_ARGS__); \
		MPI_Wait(&request_, MPI_STATUS_IGNORE); \
	} while (0)
#endif

static inline int class_of(int code) { return ASK(MPI_Error_class, code); }

static inline void errors_return(void) {
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

static inline void find_place(void) {
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	CHECK(size <= MAX_RANKS);
	left = (rank + size - 1) % size, right = (rank + 1) % size;
}

static inline void start(void) {
	MPI_Init(NULL, NULL);
	find_place();
}

static inline int finish(void) {
	EQUAL(MPI_Finalize(), MPI_SUCCESS);
	puts("ok");
	return 0;
}
