/* Bad arguments, and the class that each raises. */

#include "check.h"

static int n, data[4], other[4];
static char text[2 * MPI_MAX_INFO_VAL];
static MPI_Comm comm;
static MPI_Request request;

static void info(void) {
	MPI_Info info, freed, environment = MPI_INFO_ENV;
	MPI_Info_create(&info);
	freed = info;
	MPI_Info_free(&info);
	MPI_Info_create(&info); /* it may take the freed one's place */
	RAISES(MPI_ERR_INFO, MPI_Info_get_nkeys(MPI_INFO_NULL, &n));
	RAISES(MPI_ERR_INFO, MPI_Info_get_nkeys(freed, &n));
	RAISES(MPI_ERR_INFO, MPI_Info_get_nkeys((MPI_Info)WORLD, &n));
	RAISES(MPI_ERR_ARG, MPI_Info_get_nkeys(info, NULL));
	RAISES(MPI_ERR_ARG, MPI_Info_create(NULL));
	RAISES(MPI_ERR_ARG, MPI_Info_get_nthkey(info, -1, text));
	RAISES(MPI_ERR_ARG, MPI_Info_get_nthkey(info, 0, text));
	RAISES(MPI_ERR_INFO_NOKEY, MPI_Info_delete(info, "missing"));
	RAISES(MPI_ERR_INFO_KEY, MPI_Info_set(info, "", "value"));
	RAISES(MPI_ERR_INFO_KEY, MPI_Info_set(info, memset(text, 'x', MPI_MAX_INFO_KEY), "value"));
	RAISES(MPI_ERR_INFO_VALUE, MPI_Info_set(info, "key", memset(text, 'x', MPI_MAX_INFO_VAL + 1)));
	RAISES(MPI_ERR_INFO, MPI_Info_set(MPI_INFO_ENV, "key", "value"));
	RAISES(MPI_ERR_INFO, MPI_Info_free(&environment));
}

static void messages(void) {
	MPI_Datatype uncommitted;
	MPI_Type_contiguous(2, MPI_INT, &uncommitted);
	RAISES(MPI_ERR_BUFFER, MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD));
	RAISES(MPI_ERR_COUNT, MPI_Send(data, -1, MPI_INT, 0, 0, WORLD));
	RAISES(MPI_ERR_TYPE, MPI_Send(data, 1, MPI_DATATYPE_NULL, 0, 0, WORLD));
	RAISES(MPI_ERR_TYPE, MPI_Send(data, 1, uncommitted, 0, 0, WORLD));
	RAISES(MPI_ERR_RANK, MPI_Send(data, 1, MPI_INT, size, 0, WORLD));
	RAISES(MPI_ERR_RANK, MPI_Send(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD));
	RAISES(MPI_ERR_TAG, MPI_Send(data, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD));
	RAISES(MPI_ERR_COMM, MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_NULL));
	RAISES(MPI_ERR_BUFFER, MPI_Bsend(data, 1, MPI_INT, 0, 0, WORLD));
	RAISES(MPI_ERR_RANK, MPI_Recv(data, 1, MPI_INT, size, 0, WORLD, MPI_STATUS_IGNORE));
	RAISES(MPI_ERR_TAG, MPI_Irecv(data, 1, MPI_INT, 0, -7, WORLD, &request));
	RAISES(MPI_ERR_RANK, MPI_Isend(data, 1, MPI_INT, size, 0, WORLD, &request));
	RAISES(MPI_ERR_RANK, MPI_Send_init(data, 1, MPI_INT, size, 0, WORLD, &request));
	RAISES(MPI_ERR_ARG, MPI_Irecv(data, 1, MPI_INT, 0, 0, WORLD, NULL));
	RAISES(MPI_ERR_RANK, MPI_Iprobe(size, 0, WORLD, &n, MPI_STATUS_IGNORE));
}

static void requests(void) {
	MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &request);
	MPI_Request completed = request;
	RAISES(MPI_ERR_REQUEST, MPI_Start(&request));
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	RAISES(MPI_ERR_REQUEST, MPI_Wait(&completed, MPI_STATUS_IGNORE));
	RAISES(MPI_ERR_REQUEST, MPI_Request_free(&request));
	RAISES(MPI_ERR_COUNT, MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE));
	MPI_Ibarrier(WORLD, &request);
	RAISES(MPI_ERR_REQUEST, MPI_Cancel(&request));
	RAISES(MPI_ERR_REQUEST, MPI_Request_free(&request));
	RAISES(MPI_SUCCESS, MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static void collectives(void) {
	RAISES(MPI_ERR_ROOT, MPI_Bcast(data, 1, MPI_INT, size, WORLD));
	RAISES(MPI_ERR_ROOT, MPI_Ibcast(data, 1, MPI_INT, -9, WORLD, &request));
	RAISES(MPI_ERR_COUNT, MPI_Allreduce(data, other, -1, MPI_INT, MPI_SUM, WORLD));
	RAISES(MPI_ERR_OP, MPI_Allreduce(data, other, 1, MPI_INT, MPI_OP_NULL, WORLD));
	RAISES(MPI_ERR_OP, MPI_Allreduce(data, other, 1, MPI_FLOAT, MPI_BAND, WORLD));
	RAISES(MPI_ERR_OP, MPI_Allreduce(data, other, 1, MPI_INT, MPI_MINLOC, WORLD));
	RAISES(MPI_ERR_BUFFER, MPI_Allreduce(data, data, 1, MPI_INT, MPI_SUM, WORLD));
	RAISES(MPI_ERR_BUFFER, MPI_Reduce_local(data, data, 1, MPI_INT, MPI_SUM));
	RAISES(MPI_ERR_TOPOLOGY, MPI_Neighbor_allgather(data, 1, MPI_INT, other, 1, MPI_INT, WORLD));
}

static void communicators(void) {
	MPI_Group all, group;
	MPI_Comm_group(WORLD, &all);
	RAISES(MPI_ERR_GROUP, MPI_Group_size(MPI_GROUP_NULL, &n));
	RAISES(MPI_ERR_RANK, MPI_Group_incl(all, 1, &size, &group));
	RAISES(MPI_ERR_ARG, MPI_Group_range_incl(all, 1, (int[][3]){{0, 0, 0}}, &group));
	RAISES(MPI_ERR_ARG, MPI_Comm_rank(WORLD, NULL));
	RAISES(MPI_ERR_ARG, MPI_Comm_split(WORLD, -5, 0, &comm));
	RAISES(MPI_ERR_TAG, MPI_Comm_create_group(WORLD, all, MPI_ANY_TAG, &comm));
	RAISES(MPI_ERR_COMM, MPI_Comm_remote_size(WORLD, &n));
	RAISES(MPI_ERR_COMM, MPI_Comm_free(&(MPI_Comm){WORLD}));
	RAISES(MPI_ERR_KEYVAL, MPI_Comm_set_attr(WORLD, MPI_KEYVAL_INVALID, NULL));
	RAISES(MPI_ERR_KEYVAL, MPI_Comm_set_attr(WORLD, MPI_TAG_UB, NULL));
	RAISES(MPI_ERR_ERRHANDLER, MPI_Comm_set_errhandler(WORLD, MPI_ERRHANDLER_NULL));
}

static void topologies(void) {
	RAISES(MPI_ERR_DIMS, MPI_Dims_create(7, 3, INTS(0, 3, 0)));
	RAISES(MPI_ERR_TOPOLOGY, MPI_Cartdim_get(WORLD, &n));
	RAISES(MPI_ERR_ARG, MPI_Cart_create(WORLD, 1, INTS(size + 1), INTS(0), 0, &comm));
	MPI_Cart_create(WORLD, 1, &size, INTS(0), 0, &comm);
	RAISES(MPI_ERR_ARG, MPI_Cart_rank(comm, &size, &n));
	RAISES(MPI_ERR_RANK, MPI_Cart_coords(comm, size, 1, data));
	RAISES(MPI_ERR_TOPOLOGY, MPI_Graphdims_get(comm, &n, &n));
}

static void datatypes_and_memory(void) {
	MPI_Datatype type = MPI_INT;
	RAISES(MPI_ERR_TYPE, MPI_Type_free(&type));
	RAISES(MPI_ERR_COUNT, MPI_Type_contiguous(-1, MPI_INT, &type));
	RAISES(MPI_ERR_TRUNCATE, MPI_Pack(data, 4, MPI_INT, other, 4, INTS(0), WORLD));
	RAISES(MPI_ERR_OP, MPI_Op_free(&(MPI_Op){MPI_SUM}));
	RAISES(MPI_ERR_BASE, MPI_Free_mem(data));
	RAISES(MPI_ERR_WIN, MPI_Win_fence(0, MPI_WIN_NULL));
}

int main(void) {
	start();
	errors_return();
	info();
	messages();
	requests();
	collectives();
	communicators();
	topologies();
	datatypes_and_memory();

	/* None of the failed calls has left a message behind, or a collective out of step. */
	RAISES(MPI_SUCCESS, MPI_Barrier(WORLD));
	RAISES(MPI_SUCCESS, MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &n, MPI_STATUS_IGNORE));
	EQUAL(n, 0);
	return finish();
}
