package mpi;

import static mpi.Abi.*;
import static mpi.Call.Use.*;
import static mpi.Datatype.handleOf;

/**
 * A collective call. Each method serves the blocking and the nonblocking form: it works out which buffers count on this rank
 * and how much of them, calls the library, and returns the request, if there is one.
 */
final class Collective extends Call {
	/** It stands for a buffer where C has MPI_IN_PLACE. */
	static final Object IN_PLACE = new Object();

	/** The communicator's. */
	final long handle;

	private final Shape shape;
	private final Request request; // null if the call blocks
	private long slot;
	private Reduction reduction;
	private boolean made;

	private Collective(Comm comm, boolean blocks) throws MPIException {
		super(comm);
		refuseInOperator();
		handle = comm.handle();
		shape = comm.shape();
		request = blocks ? null : starts(new Request(comm));
	}

	static Collective blocking(Comm comm) throws MPIException { return new Collective(comm, true); }

	static Collective nonblocking(Comm comm) throws MPIException { return new Collective(comm, false); }

	/** Makes a collective call whose result is a new communicator, and returns its handle. */
	static long construct(Comm parent, Query constructor) throws MPIException {
		try (Collective c = blocking(parent)) {
			long result = c.word(MPI_COMM_NULL);
			int code = constructor.run(c, result);
			c.made = true;
			c.check(code);
			return Memory.getLong(result);
		}
	}

	/** If an argument was refused here, the other ranks would wait for this one. The library tells them of a call that it refuses. */
	@Override
	public void close() {
		if (!made && request == null) {
			MPI_Bcast(0, -1, MPI_BYTE, MPI_UNDEFINED, handle);
		} else if (!made) {
			MPI_Ibcast(0, -1, MPI_BYTE, MPI_UNDEFINED, handle, word(0));
		}
		if (reduction != null) reduction.finish(this);
		super.close();
	}

	/** It comes after the buffers, and before the library's call. */
	private boolean blocks() {
		if (request != null) slot = requestSlot();
		return request == null;
	}

	private Request end(int code) throws MPIException {
		made = true;
		boolean votes = reduction != null && code == MPI_SUCCESS && !shape.inter();
		if (request != null) {
			if (votes) code = reduction.startVote(handle, slot);
			if (code == MPI_SUCCESS) {
				request.reduction = reduction;
				reduction = null;
			}
			started(code, slot);
			return request;
		}
		check(votes ? reduction.vote(handle) : code);
		if (reduction != null && reduction.failure(this) instanceof Throwable failure) throw Reduction.rethrow(failure);
		deliver(code);
		return null;
	}

	// Roles. Within one group, the root is a leaf too. Between two, the root's group has no leaves.

	private boolean isRoot(int root) { return root == (shape.inter() ? MPI_ROOT : shape.rank()); }

	private boolean isLeaf(int root) { return root >= 0; }

	/** Returns the address of some blocks of count elements each. With no blocks, the arguments may be anything. */
	private long data(Use use, Object buffer, int blocks, int count, Datatype type) throws MPIException {
		if (buffer == IN_PLACE) return MPI_IN_PLACE;
		return blocks == 0 ? 0 : buffer(use, buffer, (long) blocks * count, type);
	}

	private long data(Use use, Object buffer, Blocks blocks) throws MPIException {
		return blocks.regions().length == 0 ? 0 : buffer(use, buffer, blocks.regions());
	}

	private static Blocks varied(int n, int[] counts, int[] displs, Datatype type) throws MPIException {
		return n == 0 ? Blocks.NONE : Blocks.of(n, counts, displs, type, type.layout().extent());
	}

	private static Use sinkFor(Object source) { return source == IN_PLACE ? UPDATE : WRITE; }

	private static int oneIf(boolean counts) { return counts ? 1 : 0; }

	private int othersIf(boolean counts) { return counts ? shape.others() : 0; }

	// Movement

	Request barrier() throws MPIException { return end(blocks() ? MPI_Barrier(handle) : MPI_Ibarrier(handle, slot)); }

	Request bcast(Object buf, int count, Datatype type, int root) throws MPIException {
		long data = data(isRoot(root) ? READ : WRITE, buf, oneIf(isRoot(root) || isLeaf(root)), count, type), t = handleOf(type);
		return end(blocks() ? MPI_Bcast(data, count, t, root, handle) : MPI_Ibcast(data, count, t, root, handle, slot));
	}

	Request gather(Object out, int outCount, Datatype outType, Object in, int inCount, Datatype inType, int root) throws MPIException {
		long from = data(READ, out, oneIf(isLeaf(root)), outCount, outType), to = data(sinkFor(out), in, othersIf(isRoot(root)), inCount, inType);
		return end(blocks()
			? MPI_Gather(from, outCount, handleOf(outType), to, inCount, handleOf(inType), root, handle)
			: MPI_Igather(from, outCount, handleOf(outType), to, inCount, handleOf(inType), root, handle, slot));
	}

	Request gather(Object buf, int count, Datatype type, int root) throws MPIException {
		return gather(isRoot(root) ? IN_PLACE : buf, count, type, buf, count, type, root);
	}

	Request gatherv(Object out, int outCount, Datatype outType, Object in, int[] counts, int[] displs, Datatype inType, int root) throws MPIException {
		Blocks b = varied(othersIf(isRoot(root)), counts, displs, inType);
		long from = data(READ, out, oneIf(isLeaf(root)), outCount, outType), to = data(UPDATE, in, b), n = b.counts(this), at = b.offsets(this);
		return end(blocks()
			? MPI_Gatherv(from, outCount, handleOf(outType), to, n, at, handleOf(inType), root, handle)
			: MPI_Igatherv(from, outCount, handleOf(outType), to, n, at, handleOf(inType), root, handle, slot));
	}

	Request scatter(Object out, int outCount, Datatype outType, Object in, int inCount, Datatype inType, int root) throws MPIException {
		long from = data(READ, out, othersIf(isRoot(root)), outCount, outType), to = data(WRITE, in, oneIf(isLeaf(root)), inCount, inType);
		return end(blocks()
			? MPI_Scatter(from, outCount, handleOf(outType), to, inCount, handleOf(inType), root, handle)
			: MPI_Iscatter(from, outCount, handleOf(outType), to, inCount, handleOf(inType), root, handle, slot));
	}

	Request scatter(Object buf, int count, Datatype type, int root) throws MPIException {
		return scatter(buf, count, type, isRoot(root) ? IN_PLACE : buf, count, type, root);
	}

	Request scatterv(Object out, int[] counts, int[] displs, Datatype outType, Object in, int inCount, Datatype inType, int root) throws MPIException {
		Blocks b = varied(othersIf(isRoot(root)), counts, displs, outType);
		long from = data(READ, out, b), to = data(UPDATE, in, oneIf(isLeaf(root)), inCount, inType), n = b.counts(this), at = b.offsets(this);
		return end(blocks()
			? MPI_Scatterv(from, n, at, handleOf(outType), to, inCount, handleOf(inType), root, handle)
			: MPI_Iscatterv(from, n, at, handleOf(outType), to, inCount, handleOf(inType), root, handle, slot));
	}

	Request allGather(Object out, int outCount, Datatype outType, Object in, int inCount, Datatype inType) throws MPIException {
		long from = data(READ, out, 1, outCount, outType), to = data(sinkFor(out), in, shape.others(), inCount, inType);
		return end(blocks()
			? MPI_Allgather(from, outCount, handleOf(outType), to, inCount, handleOf(inType), handle)
			: MPI_Iallgather(from, outCount, handleOf(outType), to, inCount, handleOf(inType), handle, slot));
	}

	Request allGatherv(Object out, int outCount, Datatype outType, Object in, int[] counts, int[] displs, Datatype inType) throws MPIException {
		Blocks b = varied(shape.others(), counts, displs, inType);
		long from = data(READ, out, 1, outCount, outType), to = data(UPDATE, in, b), n = b.counts(this), at = b.offsets(this);
		return end(blocks()
			? MPI_Allgatherv(from, outCount, handleOf(outType), to, n, at, handleOf(inType), handle)
			: MPI_Iallgatherv(from, outCount, handleOf(outType), to, n, at, handleOf(inType), handle, slot));
	}

	Request allToAll(Object out, int outCount, Datatype outType, Object in, int inCount, Datatype inType) throws MPIException {
		long from = data(READ, out, shape.others(), outCount, outType), to = data(WRITE, in, shape.others(), inCount, inType);
		return end(blocks()
			? MPI_Alltoall(from, outCount, handleOf(outType), to, inCount, handleOf(inType), handle)
			: MPI_Ialltoall(from, outCount, handleOf(outType), to, inCount, handleOf(inType), handle, slot));
	}

	Request allToAllv(Object out, int[] outCounts, int[] outDispls, Datatype outType, Object in, int[] inCounts, int[] inDispls, Datatype inType)
		throws MPIException {
		Blocks s = varied(shape.others(), outCounts, outDispls, outType), r = varied(shape.others(), inCounts, inDispls, inType);
		long from = data(READ, out, s), sn = s.counts(this), sat = s.offsets(this), to = data(UPDATE, in, r), rn = r.counts(this), rat = r.offsets(this);
		return end(blocks()
			? MPI_Alltoallv(from, sn, sat, handleOf(outType), to, rn, rat, handleOf(inType), handle)
			: MPI_Ialltoallv(from, sn, sat, handleOf(outType), to, rn, rat, handleOf(inType), handle, slot));
	}

	Request allToAllw(Object out, int[] outCounts, int[] outDispls, Datatype[] outTypes, Object in, int[] inCounts, int[] inDispls, Datatype[] inTypes)
		throws MPIException {
		Blocks s = Blocks.of(shape.others(), outCounts, outDispls, outTypes), r = Blocks.of(shape.others(), inCounts, inDispls, inTypes);
		long from = data(READ, out, s), sn = s.counts(this), sat = s.offsets(this), st = s.types(this);
		long to = data(UPDATE, in, r), rn = r.counts(this), rat = r.offsets(this), rt = r.types(this);
		return end(blocks() ? MPI_Alltoallw(from, sn, sat, st, to, rn, rat, rt, handle) : MPI_Ialltoallw(from, sn, sat, st, to, rn, rat, rt, handle, slot));
	}

	// Neighbours. A block from MPI.PROC_NULL is left as it was.

	Request neighborAllGather(Object out, int outCount, Datatype outType, Object in, int inCount, Datatype inType) throws MPIException {
		long from = data(READ, out, oneIf(shape.outDegree() > 0), outCount, outType), to = data(UPDATE, in, shape.inDegree(), inCount, inType);
		return end(blocks()
			? MPI_Neighbor_allgather(from, outCount, handleOf(outType), to, inCount, handleOf(inType), handle)
			: MPI_Ineighbor_allgather(from, outCount, handleOf(outType), to, inCount, handleOf(inType), handle, slot));
	}

	Request neighborAllGatherv(Object out, int outCount, Datatype outType, Object in, int[] counts, int[] displs, Datatype inType) throws MPIException {
		Blocks b = varied(shape.inDegree(), counts, displs, inType);
		long from = data(READ, out, oneIf(shape.outDegree() > 0), outCount, outType), to = data(UPDATE, in, b), n = b.counts(this), at = b.offsets(this);
		return end(blocks()
			? MPI_Neighbor_allgatherv(from, outCount, handleOf(outType), to, n, at, handleOf(inType), handle)
			: MPI_Ineighbor_allgatherv(from, outCount, handleOf(outType), to, n, at, handleOf(inType), handle, slot));
	}

	Request neighborAllToAll(Object out, int outCount, Datatype outType, Object in, int inCount, Datatype inType) throws MPIException {
		long from = data(READ, out, shape.outDegree(), outCount, outType), to = data(UPDATE, in, shape.inDegree(), inCount, inType);
		return end(blocks()
			? MPI_Neighbor_alltoall(from, outCount, handleOf(outType), to, inCount, handleOf(inType), handle)
			: MPI_Ineighbor_alltoall(from, outCount, handleOf(outType), to, inCount, handleOf(inType), handle, slot));
	}

	Request neighborAllToAllv(Object out, int[] outCounts, int[] outDispls, Datatype outType, Object in, int[] inCounts, int[] inDispls, Datatype inType)
		throws MPIException {
		Blocks s = varied(shape.outDegree(), outCounts, outDispls, outType), r = varied(shape.inDegree(), inCounts, inDispls, inType);
		long from = data(READ, out, s), sn = s.counts(this), sat = s.offsets(this), to = data(UPDATE, in, r), rn = r.counts(this), rat = r.offsets(this);
		return end(blocks()
			? MPI_Neighbor_alltoallv(from, sn, sat, handleOf(outType), to, rn, rat, handleOf(inType), handle)
			: MPI_Ineighbor_alltoallv(from, sn, sat, handleOf(outType), to, rn, rat, handleOf(inType), handle, slot));
	}

	// Reductions

	private long operator(Op op, Datatype type) throws MPIException {
		reduction = Reduction.begin(this, op, type, shape.rank());
		return reduction == null ? op.handle : reduction.op;
	}

	Request reduce(Object out, Object in, int count, Datatype type, Op op, int root) throws MPIException {
		long from = data(READ, out, oneIf(isLeaf(root)), count, type), to = data(sinkFor(out), in, oneIf(isRoot(root)), count, type);
		long o = shape.inter() && root == MPI_PROC_NULL ? MPI_OP_NULL : operator(op, type);
		return end(blocks() ? MPI_Reduce(from, to, count, handleOf(type), o, root, handle) : MPI_Ireduce(from, to, count, handleOf(type), o, root, handle, slot));
	}

	Request reduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
		return reduce(isRoot(root) ? IN_PLACE : buf, buf, count, type, op, root);
	}

	Request allReduce(Object out, Object in, int count, Datatype type, Op op) throws MPIException {
		long from = data(READ, out, 1, count, type), to = data(sinkFor(out), in, 1, count, type), o = operator(op, type);
		return end(blocks() ? MPI_Allreduce(from, to, count, type.handle, o, handle) : MPI_Iallreduce(from, to, count, type.handle, o, handle, slot));
	}

	Request scan(Object out, Object in, int count, Datatype type, Op op) throws MPIException {
		long from = data(READ, out, 1, count, type), to = data(sinkFor(out), in, 1, count, type), o = operator(op, type);
		return end(blocks() ? MPI_Scan(from, to, count, type.handle, o, handle) : MPI_Iscan(from, to, count, type.handle, o, handle, slot));
	}

	/** Rank 0 gets no result. */
	Request exScan(Object out, Object in, int count, Datatype type, Op op) throws MPIException {
		long from = data(READ, out, 1, count, type), to = data(sinkFor(out), in, oneIf(shape.rank() > 0 || out == IN_PLACE), count, type);
		long o = operator(op, type);
		return end(blocks() ? MPI_Exscan(from, to, count, type.handle, o, handle) : MPI_Iexscan(from, to, count, type.handle, o, handle, slot));
	}

	Request reduceScatter(Object out, Object in, int[] given, Datatype type, Op op) throws MPIException {
		int[] counts = Blocks.first(shape.size(), given, "counts");
		long total = 0;
		for (int count : counts) total += count;
		long from = out == IN_PLACE ? MPI_IN_PLACE : buffer(READ, out, total, type);
		long to = buffer(sinkFor(out), in, out == IN_PLACE ? total : counts[shape.rank()], type);
		long n = ints(counts), o = operator(op, type);
		return end(blocks() ? MPI_Reduce_scatter(from, to, n, type.handle, o, handle) : MPI_Ireduce_scatter(from, to, n, type.handle, o, handle, slot));
	}

	Request reduceScatterBlock(Object out, Object in, int count, Datatype type, Op op) throws MPIException {
		long from = data(READ, out, shape.size(), count, type), to = data(sinkFor(out), in, out == IN_PLACE ? shape.size() : 1, count, type);
		long o = operator(op, type);
		return end(blocks()
			? MPI_Reduce_scatter_block(from, to, count, type.handle, o, handle)
			: MPI_Ireduce_scatter_block(from, to, count, type.handle, o, handle, slot));
	}
}
