/* The tool interface shows what the library really does. */

#include "check.h"

#define OK(call) EQUAL(call, MPI_SUCCESS)

static void catalogue(void) {
	int categories, controls, meters, listed[2] = {0}, counts[2], indices[32], room;
	char name[64];
	OK(MPI_T_category_get_num(&categories));
	OK(MPI_T_cvar_get_num(&controls));
	OK(MPI_T_pvar_get_num(&meters));
	EACH(c, categories) {
		OK(MPI_T_category_get_info(c, name, (room = sizeof name, &room), NULL, NULL, &counts[0], &counts[1], NULL));
		CHECK(room == strlen(name) + 1 && ASK(MPI_T_category_get_index, name) == c);
		OK(MPI_T_category_get_cvars(c, LENGTH(indices), indices));
		EACH(i, counts[0]) {
			OK(MPI_T_cvar_get_info(indices[i], name, &(int){sizeof name}, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
			EQUAL(ASK(MPI_T_cvar_get_index, name), indices[i]);
		}
		EACH(i, 2) listed[i] += counts[i];
	}
	HOLDS(listed, controls, meters);
	EQUAL(MPI_T_cvar_get_info(controls, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL), MPI_T_ERR_INVALID_INDEX);
	EQUAL(MPI_T_cvar_get_index("nothing", &room), MPI_T_ERR_INVALID_NAME);
	CHECK(MPI_T_event_get_num(&room) == MPI_SUCCESS && room == 0 && MPI_T_source_get_timestamp(0, &(MPI_Count){0}) == MPI_T_ERR_INVALID_INDEX);
}

static MPI_T_cvar_handle control(const char *name) {
	MPI_T_cvar_handle handle;
	OK(MPI_T_cvar_handle_alloc(ASK(MPI_T_cvar_get_index, name), NULL, &handle, &(int){0}));
	return handle;
}

static MPI_T_pvar_session session;

static MPI_T_pvar_handle meter(const char *name, int class) {
	MPI_T_pvar_handle handle;
	OK(MPI_T_pvar_handle_alloc(session, ASK(MPI_T_pvar_get_index, name, class), NULL, &handle, &(int){0}));
	return handle;
}

#define READ(handle) ({ unsigned long long value_; OK(MPI_T_pvar_read(session, handle, &value_)); value_; })

/* A message to oneself is unexpected, and keeps its bytes here unless it is too long for an eager send. */
static unsigned long long bytes_kept(MPI_T_pvar_handle level) {
	static char out[40000], in[sizeof out];
	MPI_Request request;
	MPI_Isend(out, sizeof out, MPI_CHAR, 0, 0, MPI_COMM_SELF, &request);
	MPI_Probe(0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
	unsigned long long kept = READ(level);
	MPI_Recv(in, sizeof in, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE), MPI_Wait(&request, MPI_STATUS_IGNORE);
	return kept / sizeof out;
}

int main(void) {
	int value;
	EQUAL(MPI_T_cvar_get_num(&value), MPI_T_ERR_NOT_INITIALIZED);
	OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &value));
	catalogue();
	MPI_T_cvar_handle eager = control("eager_limit");
	EQUAL(ASK(MPI_T_cvar_read, eager), 256 << 10);
	EQUAL(MPI_T_cvar_write(eager, &(int){1 << 30}), MPI_T_ERR_INVALID);
	EQUAL(MPI_T_cvar_write(control("longest_piece"), &value), MPI_T_ERR_CVAR_SET_NEVER);
	OK(MPI_T_cvar_write(eager, &(int){33000}));
	OK(MPI_T_pvar_session_create(&session));
	MPI_T_pvar_handle level = meter("unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL), steps = meter("progress_steps", MPI_T_PVAR_CLASS_COUNTER);
	EQUAL(READ(level), 0);

	start();
	CHECK(bytes_kept(level) == 0 && READ(steps) == 0);
	OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
	OK(MPI_T_cvar_write(eager, &(int){50000}));
	CHECK(bytes_kept(level) >= 1 && READ(steps) > 0);
	OK(MPI_T_pvar_stop(session, steps));
	OK(MPI_T_pvar_reset(session, steps));
	CHECK(bytes_kept(level) >= 1 && READ(steps) == 0);
	EQUAL(MPI_T_pvar_stop(session, level), MPI_T_ERR_PVAR_NO_STARTSTOP);
	EQUAL(MPI_T_pvar_reset(session, level), MPI_T_ERR_PVAR_NO_WRITE);
	OK(MPI_T_pvar_handle_free(session, &steps));
	EQUAL(MPI_T_pvar_read(session, steps, &(unsigned long long){0}), MPI_T_ERR_INVALID_HANDLE);
	OK(MPI_T_pvar_session_free(&session));
	OK(MPI_T_finalize());
	EQUAL(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
	return finish();
}
