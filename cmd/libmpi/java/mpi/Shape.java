package mpi;

import static mpi.Abi.*;

/**
 * What never changes about a communicator, and decides how long a collective's buffers must be.
 *
 * @param others the size of the remote group, or of the only one
 * @param inDegree how many blocks a neighbour collective takes in; outDegree is how many it sends
 */
record Shape(int rank, int size, boolean inter, int others, int topology, int inDegree, int outDegree) {
	static Shape of(Comm comm) throws MPIException {
		try (Call call = new Call(comm)) {
			long handle = comm.handle(), result = call.word(0), second = call.word(0);
			int rank = call.intAt(result, MPI_Comm_rank(handle, result)), size = call.intAt(result, MPI_Comm_size(handle, result));
			boolean inter = call.intAt(result, MPI_Comm_test_inter(handle, result)) != 0;
			int others = inter ? call.intAt(result, MPI_Comm_remote_size(handle, result)) : size;
			int topology = call.intAt(result, MPI_Topo_test(handle, result));
			int in = switch (topology) {
				case MPI_CART -> 2 * call.intAt(result, MPI_Cartdim_get(handle, result));
				case MPI_GRAPH -> call.intAt(result, MPI_Graph_neighbors_count(handle, rank, result));
				case MPI_DIST_GRAPH -> call.intAt(result, MPI_Dist_graph_neighbors_count(handle, result, second, call.word(0)));
				default -> 0;
			};
			return new Shape(rank, size, inter, others, topology, in, topology == MPI_DIST_GRAPH ? Memory.getInt(second) : in);
		}
	}
}
