import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.nio.*;
import java.util.ArrayList;
import mpi.*;

class Errors extends Check implements Check.Body {
	static final Comm self = MPI.COMM_SELF;

	public void run() throws Exception {
		// These are exceptions even though errors are fatal.
		buffers();
		freedHandles();
		lifetimes();
		world.setErrhandler(MPI.ERRORS_RETURN);
		returned();
		if (size == 1) return;
		oneRankRefuses();
		collectivesCannotBeFreed();
	}

	void buffers() throws Exception {
		for (Object two : new Object[] {ints(1, 2), direct(1, 2), MPI.slice(new int[3], 1), MPI.slice(direct(1, 2, 3), 1), new boolean[11]}) {
			tooShort(() -> self.send(two, 3, MPI.INT, 0, 0));
			tooShort(() -> self.recv(two, 2, MPI.LONG, 0, 0));
			tooShort(() -> self.sendRecvReplace(two, Integer.MAX_VALUE, MPI.DOUBLE_COMPLEX, 0, 0, 0, 0));
			tooShort(() -> Comm.reduceLocal(new int[3], two, 3, MPI.INT, MPI.SUM));
		}
		tooShort(() -> self.iRecv(direct(1), 2, MPI.INT, 0, 0));
		tooShort(() -> self.sendInit(direct(1), 2, MPI.INT, 0, 0));
		tooShort(() -> self.gatherv(ints(1), 1, MPI.INT, ints(0), ints(1), ints(-1), MPI.INT, 0));
		tooShort(() -> self.gatherv(ints(1), 1, MPI.INT, ints(0), ints(), ints(0), MPI.INT, 0));
		tooShort(() -> Datatype.createIndexed(ints(1, 1), ints(0), MPI.INT));
		fails(MPI.ERR_BUFFER, () -> self.send(null, 1, MPI.INT, 0, 0));
		thrown(IllegalArgumentException.class, () -> self.send(new int[1][1], 1, MPI.INT, 0, 0));
		thrown(IllegalArgumentException.class, () -> self.iSend(IntBuffer.allocate(1), 1, MPI.INT, 0, 0));
		thrown(ReadOnlyBufferException.class, () -> self.recv(direct(1).asReadOnlyBuffer(), 1, MPI.INT, 0, 0));
		thrown(ReadOnlyBufferException.class, () -> self.recv(IntBuffer.allocate(1).asReadOnlyBuffer(), 1, MPI.INT, 0, 0));
		ByteBuffer closed;
		try (Arena arena = Arena.ofConfined()) {
			closed = arena.allocate(4).asByteBuffer();
		}
		thrown(IllegalStateException.class, () -> self.recv(closed, 1, MPI.INT, 0, 0));
		equal(self.iProbe(0, MPI.ANY_TAG), null);
	}

	void freedHandles() throws Exception {
		Comm comm = world.dup();
		Datatype type = committed(MPI.INT.dup());
		Group group = world.getGroup();
		Info info = new Info();
		Request request = self.iRecv(direct(0), 1, MPI.INT, 0, 1);
		fails(MPI.ERR_REQUEST, () -> Request.waitAll(new Request[] {request, request}));
		self.send(ints(0), 1, type, 0, 1);
		for (Freeable object : new Freeable[] {comm, type, group, info, request}) object.free();
		for (Body use : new Body[] {comm::free, comm::barrier, comm::getRank, comm::dup, () -> comm.iRecv(direct(0), 1, MPI.INT, 0, 0)}) fails(MPI.ERR_COMM, use);
		for (Body use : new Body[] {type::free, type::getSize, type::commit, () -> self.send(null, 0, type, 0, 0)}) fails(MPI.ERR_TYPE, use);
		for (Body use : new Body[] {group::free, group::getSize, () -> world.create(group)}) fails(MPI.ERR_GROUP, use);
		for (Body use : new Body[] {info::free, info::size, () -> world.dupWithInfo(info)}) fails(MPI.ERR_INFO, use);
		fails(MPI.ERR_REQUEST, request::cancel);
		fails(MPI.ERR_OP, MPI.SUM::free);
	}

	/** There are more requests than the first table of roots holds, and the program keeps none of them. */
	void lifetimes() throws Exception {
		var buffers = new ArrayList<WeakReference<IntBuffer>>();
		for (int i = 0; i < 600; i++) buffers.add(receiveAndForget(i % 2 == 0));
		IntBuffer done = direct(0);
		Request kept = self.iSend(done, 1, MPI.INT, MPI.PROC_NULL, 0);
		kept.waitFor();
		var released = new WeakReference<>(done);
		done = null;
		System.gc();
		equal(released.get() == null && kept.isNull(), true);
		for (int i = 0; i < buffers.size(); i++) {
			self.sSend(ints(i), 1, MPI.INT, 0, 2);
			IntBuffer buffer = buffers.get(i).get();
			while (buffer.get(0) < 0) self.iProbe(0, 0); // the send is done once it is matched
			equal(buffer.get(0), i);
		}
		for (int i = 0; i < buffers.size(); i++) self.iSend(direct(0), 1, MPI.INT, MPI.PROC_NULL, 0).free(); // each looks at two freed ones
		System.gc();
		equal(buffers.get(0).get(), null);
	}

	WeakReference<IntBuffer> receiveAndForget(boolean frees) throws MPIException {
		IntBuffer buffer = direct(-1);
		Request request = self.iRecv(buffer, 1, MPI.INT, 0, 2);
		if (frees) request.free();
		return new WeakReference<>(buffer);
	}

	void returned() throws Exception {
		String message = thrown(MPIException.class, () -> world.send(ints(1), 1, MPI.INT, size, 0)).getMessage();
		equal(message.contains("MPI_ERR_RANK") && message.contains("MPI_Send to rank " + size), true);
		fails(MPI.ERR_COUNT, () -> world.send(ints(1), -1, MPI.INT, 0, 0));
		fails(MPI.ERR_ROOT, () -> world.bcast(ints(1), 1, MPI.INT, size));
		fails(MPI.ERR_OP, () -> world.allReduce(new double[1], 1, MPI.DOUBLE, MPI.BAND));
		fails(MPI.ERR_INFO_NOKEY, () -> new Info().delete("absent")); // it names no communicator
		fails(MPI.ERR_BUFFER, () -> world.bSend(new int[2000], 2000, MPI.INT, rank, 0));
		world.callErrhandler(MPI.ERR_OTHER);

		int[] guarded = {0, -1};
		fails(MPI.ERR_TRUNCATE, () -> world.sendRecv(ints(1, 2), 2, MPI.INT, right, 0, guarded, 1, MPI.INT, left, 0));
		equal(guarded, ints(1, -1));

		// A request's error goes to the handler of its own communicator.
		Comm forgiving = world.dup();
		world.setErrhandler(MPI.ERRORS_ARE_FATAL);
		Request[] requests = {forgiving.iSend(direct(1, 2), 2, MPI.INT, right, 0), forgiving.iRecv(direct(0), 1, MPI.INT, left, 0)};
		fails(MPI.ERR_IN_STATUS, () -> Request.waitAll(requests));
		equal(requests[0].isNull() && requests[1].isNull(), true);
		world.setErrhandler(MPI.ERRORS_RETURN);
	}

	/** The others must not wait for it. */
	void oneRankRefuses() throws Exception {
		IntBuffer buffer = MPI.newIntBuffer(rank == 0 ? 1 : 2);
		Comm first = world.dup(), second = world.dup();
		Intracomm third = world.dup();
		Body[] calls = {
			() -> first.allReduce(buffer, 2, MPI.INT, MPI.SUM),
			() -> second.iAllReduce(buffer, 2, MPI.INT, MPI.SUM).waitFor(),
			() -> third.createCart(ints(size), new boolean[rank == 0 ? 0 : 1], false),
		};
		for (Body call : calls) {
			if (rank == 0) {
				tooShort(call);
			} else {
				fails(MPI.ERR_NOT_SAME, call);
			}
		}

		// Nobody needs the root's operand, but all need its vote, for which its next call must not be taken.
		Comm fourth = world.dup();
		Body reduce = () -> fourth.reduce(buffer, 2, MPI.INT, Operators.APPEND, 0);
		if (rank == 0) {
			tooShort(reduce);
			fails(MPI.ERR_NOT_SAME, () -> fourth.allReduce(new long[1], 1, MPI.LONG, MPI.MIN));
		} else {
			fails(MPI.ERR_NOT_SAME, reduce);
		}
	}

	void collectivesCannotBeFreed() throws Exception {
		Request barrier = rank == 0 ? world.iBarrier() : null;
		if (rank == 0) fails(MPI.ERR_REQUEST, barrier::free);
		if (rank < 2) world.sendRecvReplace(null, 0, MPI.INT, 1 - rank, 0, 1 - rank, 0);
		(rank == 0 ? barrier : world.iBarrier()).waitFor();
	}
}
