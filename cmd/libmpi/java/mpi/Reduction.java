package mpi;

import static mpi.Abi.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One call's use of one of the program's operators.
 *
 * <p>C tells an operator nothing of its call, and runs it on whichever thread makes progress. So each call takes an operator of
 * the library's to itself, and they are pooled. An exception that left an upcall would end the JVM, so it is kept for the call to throw.
 *
 * <p>What the operator leaves after an exception spoils other ranks' results too. So a vote follows the reduction, in which each
 * rank says whether its operator has failed. It may be started at once: the library runs a communicator's collectives in
 * order, and reads a buffer only in its turn.
 */
final class Reduction {
	/** Frames of {@link #descend} that cover what C and the JVM put on the stack before {@link #operate} can catch anything. */
	private static final int UPCALL_FRAMES = 192;
	private static final long NOBODY = Long.MAX_VALUE;

	private static final Queue<Reduction> IDLE = new ConcurrentLinkedQueue<>();
	private static final AtomicInteger UNDER_WAY = new AtomicInteger();

	final long op;
	/** Each holds the lowest rank whose operator has failed, or NOBODY: as this rank knows it, and as all do. */
	private final long ballot = Memory.allocate(2 * Long.BYTES), verdict = ballot + Long.BYTES;

	private UserFunction function;
	private Datatype type;
	private Datatype outline; // for the function, should the program free the type meanwhile
	private Layout layout;
	private Comm comm;
	private int rank;
	private volatile Throwable thrown;
	/** The request of a nonblocking reduction, while the program's Request stands for the vote. */
	private long request;

	private Reduction(Call call) throws MPIException {
		long function;
		try {
			MethodType signature = MethodType.methodType(void.class, long.class, long.class, long.class, long.class);
			function = Library.export(MethodHandles.lookup().bind(this, "operate", signature));
		} catch (ReflectiveOperationException e) {
			throw new AssertionError(e);
		}
		op = call.get((c, to) -> MPI_Op_create(function, false, to)); // the library never regroups operands, so commuting gains nothing
	}

	/** Returns null for a predefined operator. */
	static Reduction begin(Call call, Op op, Datatype type, int rank) throws MPIException {
		UserFunction function = op.function();
		if (function == null) return null;
		descend(UPCALL_FRAMES, 1, 2, 3, 4);
		Layout own = type.layout(), layout = type.operand().layout();
		if (layout.trueLower() < 0 || layout.extent() < 0) {
			throw new MPIException(MPI_ERR_TYPE, "a UserFunction cannot reach data that lies before the start of its buffer");
		}
		Reduction r = IDLE.poll() instanceof Reduction idle ? idle : new Reduction(call);
		r.function = function;
		r.type = type;
		r.outline = Datatype.outline(type.base, own);
		r.layout = layout;
		r.comm = call.comm;
		r.rank = rank;
		r.request = MPI_REQUEST_NULL;
		Memory.putLong(r.ballot, NOBODY);
		Memory.putLong(r.verdict, NOBODY);
		r.thrown = null;
		UNDER_WAY.incrementAndGet();
		return r;
	}

	/** Any call may run an operator while one is under way. A stack that is to overflow must do so here, and not in the upcall. */
	static void requireStack() {
		if (UNDER_WAY.get() > 0) descend(UPCALL_FRAMES, 1, 2, 3, 4);
	}

	/** The values outlive the inner call, so that each frame takes room even when it is compiled. */
	private static long descend(int frames, long a, long b, long c, long d) {
		return frames == 0 ? a : (((descend(frames - 1, b + 1, c + 1, d + 1, a + 1) ^ a) * b) ^ c) * d;
	}

	int vote(long comm) { return MPI_Allreduce(ballot, verdict, 1, MPI_INT64_T, MPI_MIN, comm); }

	/** Takes the reduction's request out of a slot, and puts the vote's there. */
	int startVote(long comm, long slot) {
		request = Memory.getLong(slot);
		return MPI_Iallreduce(ballot, verdict, 1, MPI_INT64_T, MPI_MIN, comm, slot);
	}

	/** Returns what the call is to throw, or null. The vote must be over. */
	Throwable failure(Call call) {
		if (request != MPI_REQUEST_NULL) {
			int code = MPI_Wait(call.word(request), MPI_STATUS_IGNORE);
			request = MPI_REQUEST_NULL;
			if (code != MPI_SUCCESS && thrown == null) thrown = comm.errhandler.raise(code);
		}
		long failed = Memory.getLong(verdict);
		return thrown != null || failed == NOBODY ? thrown : new MPIException(MPI_ERR_OP, "the operator threw an exception on rank " + failed);
	}

	/** Returns the failure, and gives the operator back to the pool. */
	Throwable finish(Call call) {
		Throwable failure = failure(call);
		function = null;
		type = null;
		comm = null;
		UNDER_WAY.decrementAndGet();
		IDLE.add(this);
		return failure;
	}

	static MPIException rethrow(Throwable failure) {
		if (failure instanceof Error error) throw error;
		if (failure instanceof RuntimeException unchecked) throw unchecked;
		return failure instanceof MPIException own ? own : new MPIException(failure);
	}

	/** This is the MPI_User_function. */
	private void operate(long in, long inOut, long length, long datatype) {
		if (thrown != null) return;
		Scratch scratch = null;
		try {
			scratch = Scratch.own();
			scratch.operating = true;
			combine(in, inOut, Memory.getInt(length));
		} catch (Throwable failure) {
			thrown = failure;
			Memory.putLong(ballot, rank);
		} finally {
			if (scratch != null) scratch.operating = false;
		}
	}

	/** The library's memory may end with the last byte of data, and the function may expect whole extents from index 0. */
	@SuppressWarnings("restricted")
	private void combine(long in, long inOut, int count) throws MPIException {
		Region region = new Region(0, count, layout);
		long bytes = Math.max(region.high(), count * layout.extent());
		try (Arena arena = Arena.ofConfined()) {
			if (layout.isDense()) {
				call(MemorySegment.ofAddress(in).reinterpret(bytes, arena, null), MemorySegment.ofAddress(inOut).reinterpret(bytes, arena, null), count);
				return;
			}
			MemorySegment left = arena.allocate(bytes, Scratch.ALIGNMENT), right = arena.allocate(bytes, Scratch.ALIGNMENT);
			region.move((at, n) -> MemorySegment.copy(Memory.ALL, in + at, left, at, n), 0, Long.MAX_VALUE);
			region.move((at, n) -> MemorySegment.copy(Memory.ALL, inOut + at, right, at, n), 0, Long.MAX_VALUE);
			call(left, right, count);
			region.move((at, n) -> MemorySegment.copy(right, at, Memory.ALL, inOut + at, n), 0, Long.MAX_VALUE);
		}
	}

	private void call(MemorySegment in, MemorySegment inOut, int count) throws MPIException {
		ByteBuffer left = in.asReadOnly().asByteBuffer().order(ByteOrder.nativeOrder()), right = inOut.asByteBuffer().order(ByteOrder.nativeOrder());
		Datatype shown = type.isNull() ? outline : type;
		if (type.base == Base.BOOLEAN) { // Java has no buffer of booleans
			function.callOnArrays(left, right, count, shown);
		} else {
			function.call(left, right, count, shown);
		}
	}
}
