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

	private static final long NONE = Long.MIN_VALUE;

	/** The communicator's. */
	final long handle;

	private final Shape shape;
	private final Request request; // null if the call blocks
	private long slot;
	private Reduction reduction;
	/** The calls of the library that the other ranks count on this one to make: two if a vote follows. */
	private int turns = 1;

	private Collective(Comm comm, boolean blocks) throws MPIException {
		super(comm);
		refuseInOperator();
		handle = comm.handle();
		shape = comm.shape();
		request = blocks ? null : starts(Request.collective(comm));
	}

	static Collective blocking(Comm comm) throws MPIException { return new Collective(comm, true); }

	static Collective nonblocking(Comm comm) throws MPIException { return new Collective(comm, false); }

	/** Makes a collective call whose result is a new communicator, and returns its handle. */
	static long construct(Comm parent, Query constructor) throws MPIException {
		try (Collective c = blocking(parent)) {
			long result = c.word(MPI_COMM_NULL);
			int code = constructor.run(c, result);
			c.turns--;
			c.check(code);
			return Memory.getLong(result);
		}
	}

	@Override
	public void close() {
		for (; turns > 0; turns--) refuse();
		if (reduction != null) reduction.finish(this);
		super.close();
	}

	/** If an argument was refused here, the other ranks would wait for this one. The library tells them of a call that it refuses. */
	private void refuse() {
		if (request == null) {
			MPI_Bcast(0, -1, MPI_BYTE, MPI_UNDEFINED, handle);
		} else {
			MPI_Ibcast(0, -1, MPI_BYTE, MPI_UNDEFINED, handle, word(0));
		}
	}

	/** It comes after the buffers, and before the library's call. */
	private boolean blocks() {
		if (request != null) slot = requestSlot();
		return request == null;
	}

	private Request end(int code) throws MPIException {
		if (--turns > 0 && code == MPI_SUCCESS) {
			code = request == null ? reduction.vote(handle) : reduction.startVote(handle, slot);
			turns--;
		}
		if (request != null) {
			if (code == MPI_SUCCESS) {
				request.reduction = reduction;
				reduction = null;
			}
			started(code, slot);
			return request;
		}
		check(code);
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

	/** The arguments that all reductions have, as the library takes them. */
	private record Operands(long from, long to, long type, long op) {}

	/** It comes before any argument is checked. */
	private void expectVote(Op op) {
		if (op != null && !op.isPredefined() && !shape.inter()) turns = 2;
	}

	/** A buffer that does not count on this rank has the count NONE. */
	private Operands operands(Object out, long outCount, Object in, long inCount, Datatype type, Op op) throws MPIException {
		expectVote(op);
		if (outCount == NONE && inCount == NONE) return new Operands(0, 0, MPI_DATATYPE_NULL, MPI_OP_NULL);
		Datatype operand = type.operand();
		boolean inPlace = out == IN_PLACE;
		long from = inPlace ? MPI_IN_PLACE : outCount == NONE ? 0 : buffer(READ, out, outCount, operand);
		long to = inPlace ? buffer(UPDATE, in, outCount, operand) : inCount == NONE ? 0 : buffer(WRITE, in, inCount, operand);
		if (from == to && to != 0 && !shape.inter()) from = MPI_IN_PLACE; // Open MPI lets one buffer given twice pass
		reduction = Reduction.begin(this, op, type, shape.rank());
		return new Operands(from, to, type.handle, reduction == null ? op.handle : reduction.op);
	}

	Request reduce(Object out, Object in, int count, Datatype type, Op op, int root) throws MPIException {
		Operands o = operands(out, isLeaf(root) ? count : NONE, in, isRoot(root) ? count : NONE, type, op);
		return end(blocks() ? MPI_Reduce(o.from, o.to, count, o.type, o.op, root, handle) : MPI_Ireduce(o.from, o.to, count, o.type, o.op, root, handle, slot));
	}

	Request reduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
		return reduce(isRoot(root) ? IN_PLACE : buf, buf, count, type, op, root);
	}

	Request allReduce(Object out, Object in, int count, Datatype type, Op op) throws MPIException {
		Operands o = operands(out, count, in, count, type, op);
		return end(blocks() ? MPI_Allreduce(o.from, o.to, count, o.type, o.op, handle) : MPI_Iallreduce(o.from, o.to, count, o.type, o.op, handle, slot));
	}

	Request scan(Object out, Object in, int count, Datatype type, Op op) throws MPIException {
		Operands o = operands(out, count, in, count, type, op);
		return end(blocks() ? MPI_Scan(o.from, o.to, count, o.type, o.op, handle) : MPI_Iscan(o.from, o.to, count, o.type, o.op, handle, slot));
	}

	Request exScan(Object out, Object in, int count, Datatype type, Op op) throws MPIException {
		Operands o = operands(out, count, in, shape.rank() > 0 ? count : NONE, type, op);
		return end(blocks() ? MPI_Exscan(o.from, o.to, count, o.type, o.op, handle) : MPI_Iexscan(o.from, o.to, count, o.type, o.op, handle, slot));
	}

	Request reduceScatter(Object out, Object in, int[] given, Datatype type, Op op) throws MPIException {
		expectVote(op);
		int[] counts = Blocks.first(shape.size(), given, "counts");
		long total = 0, n = ints(counts);
		for (int count : counts) total += count;
		Operands o = operands(out, total, in, counts[shape.rank()], type, op);
		return end(blocks() ? MPI_Reduce_scatter(o.from, o.to, n, o.type, o.op, handle) : MPI_Ireduce_scatter(o.from, o.to, n, o.type, o.op, handle, slot));
	}

	Request reduceScatterBlock(Object out, Object in, int count, Datatype type, Op op) throws MPIException {
		Operands o = operands(out, (long) shape.size() * count, in, count, type, op);
		return end(blocks()
			? MPI_Reduce_scatter_block(o.from, o.to, count, o.type, o.op, handle)
			: MPI_Ireduce_scatter_block(o.from, o.to, count, o.type, o.op, handle, slot));
	}
}
