/* Which handler an error reaches, and the program's own error codes. */

#include "check.h"

static int calls, last_code;
static void *last_object;

static void on_comm(MPI_Comm *comm, int *code, ...) { calls++, last_object = *comm, last_code = *code; }
static void on_win(MPI_Win *win, int *code, ...) { calls++, last_object = *win, last_code = *code; }

#define REACHES(object, class, call) \
	do { \
		calls = 0; \
		call; \
		CHECK(calls == 1 && last_object == object); \
		RAISES(class, last_code); \
	} while (0)

static void communicators(void) {
	MPI_Errhandler handler;
	MPI_Comm_get_errhandler(WORLD, &handler);
	CHECK(handler == MPI_ERRORS_ARE_FATAL);
	MPI_Errhandler_free(&handler);

	/* The world's handler stays fatal, so an error that strays there ends the test. */
	MPI_Comm dup, child;
	MPI_Comm_dup(WORLD, &dup);
	MPI_Comm_create_errhandler(on_comm, &handler);
	MPI_Comm_set_errhandler(dup, handler);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
	MPI_Errhandler_free(&handler);
	CHECK(handler == MPI_ERRHANDLER_NULL);
	MPI_Comm_split(dup, 0, 0, &child);

	int n;
	REACHES(dup, MPI_ERR_RANK, RAISES(MPI_ERR_RANK, MPI_Send(&n, 0, MPI_INT, size, 0, dup)));
	REACHES(child, MPI_ERR_ARG, MPI_Comm_size(child, NULL));
	REACHES(child, MPI_ERR_IO, RAISES(MPI_SUCCESS, MPI_Comm_call_errhandler(child, MPI_ERR_IO)));
	REACHES(child, MPI_ERR_ARG, MPI_Barrier_init(child, MPI_INFO_NULL, NULL));
	REACHES(MPI_COMM_SELF, MPI_ERR_INFO, MPI_Info_get_nkeys(MPI_INFO_NULL, &n));
	REACHES(MPI_COMM_SELF, MPI_ERR_COMM, MPI_Comm_size(MPI_COMM_NULL, &n));

	MPI_Request request;
	MPI_Irecv(&n, 1, MPI_INT, left, 0, dup, &request);
	MPI_Send(INTS(1, 2), 2, MPI_INT, right, 0, dup);
	REACHES(dup, MPI_ERR_TRUNCATE, MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static void windows(void) {
	void *base;
	MPI_Win win;
	MPI_Errhandler handler;
	MPI_Win_allocate_shared(1, 1, MPI_INFO_NULL, WORLD, &base, &win);
	MPI_Win_create_errhandler(on_win, &handler);
	MPI_Win_set_errhandler(win, handler);
	REACHES(win, MPI_ERR_RMA_SYNC, MPI_Win_unlock(0, win));
	REACHES(win, MPI_ERR_RMA_SYNC, MPI_Put(base, 1, MPI_BYTE, 0, 0, 1, MPI_BYTE, win));
	REACHES(MPI_COMM_SELF, MPI_ERR_ERRHANDLER, MPI_Comm_set_errhandler(MPI_COMM_SELF, handler));
	MPI_Errhandler_free(&handler);
	MPI_Win_free(&win);
}

static void own_codes(void) {
	int class, code, *last;
	MPI_Add_error_class(&class);
	MPI_Add_error_code(class, &code);
	CHECK(class > MPI_ERR_LASTCODE && code != class && class_of(code) == class);
	CHECK(ASK(MPI_Comm_get_attr, WORLD, MPI_LASTUSEDCODE, &last) && *last >= class);

	char text[MPI_MAX_ERROR_STRING];
	MPI_Add_error_string(code, "out of tea");
	EQUAL(ASK(MPI_Error_string, code, text), 10);
	TEXT(text, "out of tea");
	REACHES(MPI_COMM_SELF, class, MPI_Comm_call_errhandler(MPI_COMM_SELF, code));

	REACHES(MPI_COMM_SELF, MPI_ERR_ARG, MPI_Remove_error_class(class));
	RAISES(MPI_SUCCESS, MPI_Remove_error_string(code));
	RAISES(MPI_SUCCESS, MPI_Remove_error_code(code));
	RAISES(MPI_SUCCESS, MPI_Remove_error_class(class));
	REACHES(MPI_COMM_SELF, MPI_ERR_ARG, MPI_Error_class(code, &class));
}

int main(void) {
	start();
	communicators();
	windows();
	own_codes();
	return finish();
}
