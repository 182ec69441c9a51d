package mpi;

import static mpi.Abi.*;

/** A communicator whose ranks form a graph, which may be a distributed one. */
public final class GraphComm extends Intracomm {
	GraphComm(long handle, Errhandler errhandler) { super(handle, errhandler); }

	@Override
	GraphComm like(long other) { return new GraphComm(other, errhandler); }

	@Override
	public GraphComm clone() { return (GraphComm) super.clone(); }

	@Override
	public GraphComm dup() throws MPIException { return (GraphComm) super.dup(); }

	@Override
	public GraphComm iDup() throws MPIException { return (GraphComm) super.iDup(); }

	@Override
	public GraphComm dupWithInfo(Info info) throws MPIException { return (GraphComm) super.dupWithInfo(info); }

	public GraphParms getDims() throws MPIException {
		int[] counts = Call.getInts(this, 2, (call, to) -> MPI_Graphdims_get(handle(), to, to + Integer.BYTES));
		int nodes = counts[0], edges = counts[1];
		try (Call call = new Call(this)) {
			long index = call.roomForInts(nodes), ends = call.roomForInts(edges);
			call.check(MPI_Graph_get(handle(), nodes, edges, index, ends));
			return new GraphParms(Memory.getInts(index, nodes), Memory.getInts(ends, edges));
		}
	}

	public int[] getNeighbors(int rank) throws MPIException {
		int count = Call.getInt(this, (call, to) -> MPI_Graph_neighbors_count(handle(), rank, to));
		return Call.getInts(this, count, (call, to) -> MPI_Graph_neighbors(handle(), rank, count, to));
	}

	public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
		try (Call call = new Call(this)) {
			boolean weighted = call.get((c, to) -> MPI_Dist_graph_neighbors_count(handle(), c.word(0), c.word(0), to)) != 0;
			int ins = shape().inDegree(), outs = shape().outDegree();
			long sources = call.roomForInts(ins), inWeights = call.ints(new int[ins]);
			long destinations = call.roomForInts(outs), outWeights = call.ints(new int[outs]);
			call.check(MPI_Dist_graph_neighbors(handle(), ins, sources, inWeights, outs, destinations, outWeights));
			return new DistGraphNeighbors(Memory.getInts(sources, ins), Memory.getInts(inWeights, ins),
				Memory.getInts(destinations, outs), Memory.getInts(outWeights, outs), weighted);
		}
	}

	public int map(int[] index, int[] edges) throws MPIException {
		return Call.getInt(this, (call, to) -> MPI_Graph_map(handle(), index.length, call.ints(index), edges(call, index, edges), to));
	}

	/** The last entry of the index is the number of edges. */
	static long edges(Call call, int[] index, int[] edges) { return call.ints(edges, index.length == 0 ? 0 : index[index.length - 1], "edges"); }
}
