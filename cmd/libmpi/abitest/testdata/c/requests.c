/* The calls that complete requests. Each rank sends to itself, so it knows which are done. */

#include "check.h"

enum { N = 4 };

static int in[N], flag, which, indices[N];
static MPI_Request requests[N];
static MPI_Status statuses[N], status;

/* The first request is null, and each other one receives the tag that is its index. */
static void post(void) {
	requests[0] = MPI_REQUEST_NULL;
	for (int i = 1; i < N; i++) MPI_Irecv(&in[i], 1, MPI_INT, rank, i, WORLD, &requests[i]);
}

static void deliver(int tag) { MPI_Ssend(INTS(10 * tag), 1, MPI_INT, rank, tag, WORLD); }

static int is_empty(MPI_Status *s) {
	return s->MPI_SOURCE == MPI_ANY_SOURCE && s->MPI_TAG == MPI_ANY_TAG && ASK(MPI_Get_count, s, MPI_INT) == 0 && !ASK(MPI_Test_cancelled, s);
}

static void any(void) {
	post();
	MPI_Testany(N, requests, &which, &flag, &status);
	CHECK(!flag && which == MPI_UNDEFINED);
	deliver(2);
	MPI_Waitany(N, requests, &which, &status);
	CHECK(which == 2 && status.MPI_TAG == 2 && in[2] == 20 && requests[2] == MPI_REQUEST_NULL);
	deliver(3);
	do MPI_Request_get_status_any(N, requests, &which, &flag, &status); while (!flag);
	CHECK(which == 3 && requests[3] != MPI_REQUEST_NULL);
	MPI_Testany(N, requests, &which, &flag, &status);
	CHECK(flag && which == 3 && status.MPI_TAG == 3);
	deliver(1);
	do MPI_Test(&requests[1], &flag, &status); while (!flag);
	EQUAL(status.MPI_TAG, 1);

	MPI_Waitany(N, requests, &which, &status);
	CHECK(which == MPI_UNDEFINED && is_empty(&status));
	MPI_Testany(N, requests, &which, &flag, &status);
	CHECK(flag && which == MPI_UNDEFINED);
}

static void some(void) {
	int count;
	post();
	MPI_Testsome(N, requests, &count, indices, statuses);
	EQUAL(count, 0);
	deliver(3);
	deliver(1);
	do MPI_Request_get_status_some(N, requests, &count, indices, statuses); while (count < 2);
	MPI_Testsome(N, requests, &count, indices, statuses);
	CHECK(count == 2 && indices[0] * indices[1] == 3);
	EACH(i, count) EQUAL(statuses[i].MPI_TAG, indices[i]);
	deliver(2);
	MPI_Waitsome(N, requests, &count, indices, MPI_STATUSES_IGNORE);
	CHECK(count == 1 && indices[0] == 2);
	MPI_Waitsome(N, requests, &count, indices, statuses);
	EQUAL(count, MPI_UNDEFINED);
}

static void all(void) {
	post();
	deliver(1);
	deliver(2);
	MPI_Testall(N, requests, &flag, statuses);
	CHECK(!flag && requests[1] != MPI_REQUEST_NULL);
	deliver(3);
	statuses[1].MPI_ERROR = 77; /* only a failure writes this field */
	do MPI_Testall(N, requests, &flag, statuses); while (!flag);
	CHECK(is_empty(&statuses[0]) && statuses[1].MPI_ERROR == 77);
	for (int i = 1; i < N; i++) CHECK(statuses[i].MPI_TAG == i && requests[i] == MPI_REQUEST_NULL);
}

static void one_fails(void) {
	post();
	deliver(1);
	MPI_Send(INTS(1, 2), 2, MPI_INT, rank, 2, WORLD);
	deliver(3);
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	RAISES(MPI_ERR_IN_STATUS, MPI_Waitall(N, requests, statuses));
	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
	EACH(i, N) RAISES(i == 2 ? MPI_ERR_TRUNCATE : MPI_SUCCESS, statuses[i].MPI_ERROR);
}

static void inactive_and_freed(void) {
	static int out[LARGE] = {[LARGE - 1] = 5}, got[LARGE];
	MPI_Request request;
	MPI_Recv_init(in, 1, MPI_INT, rank, 0, WORLD, &request);
	MPI_Wait(&request, &status);
	CHECK(is_empty(&status) && request != MPI_REQUEST_NULL);
	MPI_Request_free(&request);

	MPI_Issend(out, LARGE, MPI_INT, right, 0, WORLD, &request);
	MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
	CHECK(!flag);
	MPI_Request_free(&request);
	MPI_Barrier(WORLD);
	MPI_Recv(got, LARGE, MPI_INT, left, 0, WORLD, MPI_STATUS_IGNORE);
	EQUAL(got[LARGE - 1], 5);
}

/* A generalized request's state is a log of its callbacks. */

static int on_query(void *log, MPI_Status *s) {
	strcat(log, "query ");
	MPI_Status_set_tag(s, 9);
	MPI_Status_set_elements(s, MPI_INT, 3);
	return MPI_Status_set_cancelled(s, 1);
}

static int on_free(void *log) { return strcat(log, "free "), MPI_SUCCESS; }
static int on_cancel(void *log, int complete) { return strcat(log, complete ? "late " : "cancel "), MPI_SUCCESS; }

static void generalized(void) {
	char log[64] = "";
	MPI_Request request;
	MPI_Grequest_start(on_query, on_free, on_cancel, log, &request);
	MPI_Test(&request, &flag, &status);
	CHECK(!flag);
	MPI_Cancel(&request);
	MPI_Grequest_complete(request);
	MPI_Cancel(&request);
	MPI_Wait(&request, &status);
	TEXT(log, "cancel late query free ");
	CHECK(status.MPI_TAG == 9 && ASK(MPI_Get_count, &status, MPI_INT) == 3 && ASK(MPI_Test_cancelled, &status));

	*log = 0;
	MPI_Grequest_start(on_query, on_free, on_cancel, log, &request);
	MPI_Request_free(&(MPI_Request){request});
	TEXT(log, "");
	MPI_Grequest_complete(request);
	TEXT(log, "free ");
}

static void add(void *in, void *inout, int *n, MPI_Datatype *type) {
	EQUAL(ASK(MPI_Type_size, *type), sizeof(int));
	EACH(i, *n) ((int *)inout)[i] += ((int *)in)[i];
}

/* Calls look after freed receives, but not those that an operator makes. */
static void freed_during_a_reduction(void) {
	int spaced[3] = {0}, sum = 1;
	MPI_Datatype type;
	MPI_Op op;
	MPI_Request request;
	MPI_Type_vector(2, 1, 2, MPI_INT, &type);
	MPI_Type_commit(&type);
	MPI_Op_create(add, 1, &op);
	MPI_Irecv(spaced, 1, type, 0, 0, MPI_COMM_SELF, &request);
	MPI_Request_free(&request);
	MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, WORLD);
	EQUAL(sum, size);
	MPI_Ssend(INTS(4, 5), 2, MPI_INT, 0, 0, MPI_COMM_SELF);
	MPI_Sendrecv(NULL, 0, MPI_INT, 0, 1, NULL, 0, MPI_INT, 0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE); /* it follows the data */
	HOLDS(spaced, 4, 0, 5);
}

int main(void) {
	start();
	any();
	some();
	all();
	one_fails();
	inactive_and_freed();
	generalized();
	freed_during_a_reduction();
	return finish();
}
