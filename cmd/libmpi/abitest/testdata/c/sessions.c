/* Sessions: one after another, and then, with any argument, around the world model. */

#include "check.h"

static int heard;

static void on_session(MPI_Session *session, int *code, ...) { heard = *session == MPI_SESSION_NULL ? -*code : *code; }

static MPI_Comm everyone(MPI_Session session) {
	MPI_Group group;
	MPI_Comm comm;
	MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
	MPI_Comm_create_from_group(group, "everyone", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
	MPI_Group_free(&group);
	MPI_Comm_rank(comm, &rank), MPI_Comm_size(comm, &size);
	EQUAL(({ int sum; MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm); sum; }), size * (size - 1) / 2);
	return comm;
}

static void process_sets(MPI_Session session) {
	char text[32];
	int room = 0;
	MPI_Info info;
	EQUAL(ASK(MPI_Session_get_num_psets, session, MPI_INFO_NULL), 2);
	MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &room, NULL);
	MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &room, text);
	TEXT(text, "mpi://SELF");
	MPI_Session_get_pset_info(session, "mpi://WORLD", &info);
	CHECK(ASK(MPI_Info_get, info, "mpi_size", sizeof text - 1, text) && atoi(text) == size);
	MPI_Info_free(&info), MPI_Session_get_info(session, &info);
	CHECK(ASK(MPI_Info_get, info, "thread_level", sizeof text - 1, text) && strcmp(text, "MPI_THREAD_MULTIPLE") == 0);
	CHECK(ASK(MPI_Info_get, info, "mpi_memory_alloc_kinds", sizeof text - 1, text) && strcmp(text, "mpi,system") == 0);
	MPI_Session_get_pset_info(session, "mpi://NOBODY", &(MPI_Info){0});
	EQUAL(heard, MPI_ERR_ARG);
	MPI_Info_free(&info);
}

/* The even ranks meet the odd ones, and send from the session's buffer. */
static void two_groups(MPI_Session session, MPI_Comm comm) {
	MPI_Group all, sides[2];
	MPI_Comm inter;
	int got;
	void *buffer;
	MPI_Comm_group(comm, &all);
	EACH(side, 2) MPI_Group_range_incl(all, 1, (int[][3]){{side, size - 1, 2}}, &sides[side]);
	MPI_Intercomm_create_from_groups(sides[rank % 2], 0, sides[1 - rank % 2], 0, "sides", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter);
	MPI_Allreduce(&(int){1}, &got, 1, MPI_INT, MPI_SUM, inter);
	EQUAL(got, (size + rank % 2) / 2);
	MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0);
	if (rank < 2) MPI_Bsend(&rank, 1, MPI_INT, 0, 0, inter), MPI_Recv(&got, 1, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE), CHECK(got == 1 - rank);
	MPI_Session_detach_buffer(session, &buffer, &got);
	CHECK(buffer == MPI_BUFFER_AUTOMATIC);
	MPI_Comm_free(&inter);
}

int main(int argc, char **argv) {
	MPI_Session session;
	MPI_Errhandler handler;
	MPI_Info info;
	MPI_Session_create_errhandler(on_session, &handler);
	MPI_Info_create(&info), MPI_Info_set(info, "thread_level", "many");
	MPI_Session_init(info, handler, &session);
	EQUAL(heard, -MPI_ERR_INFO_VALUE);
	EACH(round, 3) {
		EQUAL(MPI_Session_init(MPI_INFO_NULL, handler, &session), MPI_SUCCESS);
		MPI_Comm comm = everyone(session);
		if (round == 0) EQUAL(({ int flag; MPI_Initialized(&flag); flag; }), 0);
		if (round == 1 && argc > 1) start(), MPI_Barrier(WORLD), MPI_Finalize();
		process_sets(session);
		if (size > 1) two_groups(session, comm);
		MPI_Comm_free(&comm);
		MPI_Session_finalize(&session);
		CHECK(session == MPI_SESSION_NULL);
	}
	puts("ok");
	return 0;
}
