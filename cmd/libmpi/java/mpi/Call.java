package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static mpi.Abi.*;

import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.Buffer;

/**
 * One call of the library. It turns the program's arguments into addresses, which are good until it is closed,
 * and refuses a buffer that the library would overrun. It has at most one source and one sink.
 */
class Call implements AutoCloseable {
	/** What a call does with a buffer. UPDATE is also for one of which it may leave unknown parts alone. */
	enum Use { READ, WRITE, UPDATE }

	/** A call without a result. It returns the library's error code. */
	interface Action {
		int run(Call call) throws MPIException;
	}

	/** A call that stores its result at an address. */
	interface Query {
		int run(Call call, long result) throws MPIException;
	}

	/** Its error handler applies. A call that names no communicator has MPI.COMM_WORLD's, as in Open MPI. */
	final Comm comm;

	private final Scratch scratch;
	private final long mark;
	private Buffer source, sink; // if they are direct
	private Staging stagedSink;
	private Request request;

	/** Opens a call that does not communicate, which an operator too may make. */
	Call(Comm comm) throws MPIException {
		MPI.requireRunning();
		Reduction.requireStack();
		this.comm = comm;
		scratch = Scratch.own();
		mark = scratch.mark();
	}

	static Call communicating(Comm comm) throws MPIException {
		Call call = new Call(comm);
		call.refuseInOperator();
		return call;
	}

	/** An operator runs under the library's lock, for which such a call would wait for ever. */
	final void refuseInOperator() throws MPIException {
		if (scratch.operating) throw new MPIException(MPI_ERR_OTHER, "an operator cannot communicate, nor change or free an object");
	}

	static void run(Comm comm, Action action) throws MPIException {
		try (Call call = communicating(comm)) {
			call.check(action.run(call));
		}
	}

	static long getLong(Comm comm, Query query) throws MPIException {
		try (Call call = new Call(comm)) {
			return call.get(query);
		}
	}

	/** An int is the low half of a long, since both of our processors are little-endian. */
	static int getInt(Comm comm, Query query) throws MPIException { return (int) getLong(comm, query); }

	static String getString(Comm comm, int room, Query query) throws MPIException {
		try (Call call = new Call(comm)) {
			long text = call.room(room);
			call.check(query.run(call, text));
			return Memory.ALL.getString(text);
		}
	}

	static int[] getInts(Comm comm, int count, Query query) throws MPIException {
		try (Call call = new Call(comm)) {
			long ints = call.roomForInts(count);
			call.check(query.run(call, ints));
			return Memory.getInts(ints, count);
		}
	}

	final long get(Query query) throws MPIException {
		long result = word(0);
		check(query.run(this, result));
		return Memory.getLong(result);
	}

	/** Returns what a call that gave this code has stored. */
	final int intAt(long address, int code) throws MPIException {
		check(code);
		return Memory.getInt(address);
	}

	final void check(int code) throws MPIException {
		if (code != MPI_SUCCESS) throw comm.errhandler.raise(code);
	}

	/** Returns its argument. A virtual thread that polled in a loop would never give up its carrier. */
	static boolean polled(boolean found) {
		if (!found && Thread.currentThread().isVirtual()) Thread.yield();
		return found;
	}

	// Arguments

	final long room(long bytes) { return scratch.take(bytes); }

	final long roomForInts(int count) { return room((long) count * Integer.BYTES); }

	final long word(long value) {
		long address = room(Long.BYTES);
		Memory.putLong(address, value);
		return address;
	}

	final long longs(long[] values) {
		long address = room((long) values.length * Long.BYTES);
		for (int i = 0; i < values.length; i++) Memory.putLong(address + (long) i * Long.BYTES, values[i]);
		return address;
	}

	/** The library will read count entries. */
	final long ints(int[] values, long count, String name) {
		requireLength(values.length, count, name);
		return ints(values);
	}

	final long ints(int[] values) {
		long address = roomForInts(values.length);
		MemorySegment.copy(values, 0, Memory.ALL, JAVA_INT, address, values.length);
		return address;
	}

	final long flags(boolean[] values, int count, String name) {
		int[] ints = new int[values.length];
		for (int i = 0; i < ints.length; i++) ints[i] = values[i] ? 1 : 0;
		return ints(ints, count, name);
	}

	static void requireLength(int length, long needed, String name) {
		if (length < needed) throw new ArrayIndexOutOfBoundsException("the array of " + name + " has " + length + " entries, and needs " + needed);
	}

	final long string(String text) {
		if (text.indexOf('\0') >= 0) throw new IllegalArgumentException("a string for MPI cannot hold the character NUL");
		byte[] bytes = (text + '\0').getBytes(UTF_8);
		long address = room(bytes.length);
		MemorySegment.copy(bytes, 0, Memory.ALL, JAVA_BYTE, address, bytes.length);
		return address;
	}

	/** Returns a list that ends with a null pointer. */
	final long strings(String[] texts) {
		long[] addresses = new long[texts.length + 1];
		for (int i = 0; i < texts.length; i++) addresses[i] = string(texts[i]);
		return longs(addresses);
	}

	// Buffers

	/**
	 * It is the next method, for one region. The two share no helper for arrays: the JIT would not inline that rare path,
	 * and would then have to allocate this object for each short message.
	 */
	final long buffer(Use use, Object buffer, long count, Datatype type) throws MPIException {
		Layout layout = type.layoutFor(count);
		if (buffer instanceof Buffer direct && direct.isDirect()) {
			MemorySegment memory = keep(use, direct);
			new Region(0, count, layout).requireWithin(direct, memory.byteSize());
			return memory.address();
		}
		Staging staging = Staging.of(use, buffer, request == null, scratch, new Region(0, count, layout));
		if (use != Use.READ) stagedSink = staging;
		return staging == null ? 0 : staging.address;
	}

	final long buffer(Use use, Object buffer, Region... regions) throws MPIException {
		if (buffer instanceof Buffer direct && direct.isDirect()) {
			MemorySegment memory = keep(use, direct);
			for (Region region : regions) region.requireWithin(direct, memory.byteSize());
			return memory.address();
		}
		Staging staging = Staging.of(use, buffer, request == null, scratch, regions);
		if (use != Use.READ) stagedSink = staging;
		return staging == null ? 0 : staging.address;
	}

	private MemorySegment keep(Use use, Buffer direct) {
		MemorySegment memory = Buffers.whole(direct);
		if (!memory.scope().isAlive()) throw new IllegalStateException("the buffer's arena has been closed");
		if (use == Use.READ) {
			source = direct;
		} else {
			Buffers.requireWritable(direct);
			sink = direct;
		}
		return memory;
	}

	/** Ends a blocking call that has filled its sink. */
	final void deliver(int code) throws MPIException {
		check(code);
		if (stagedSink != null) stagedSink.store(Long.MAX_VALUE);
	}

	/** Ends a blocking receive, whose message may be shorter than its sink. */
	final Status deliver(int code, long status) throws MPIException {
		if (stagedSink != null && (code == MPI_SUCCESS || code == MPI_ERR_TRUNCATE)) stagedSink.storeReceived(status, scratch);
		check(code);
		return new Status(status, 0);
	}

	// Requests

	/** Makes this the call that starts a request. It comes before the buffers. */
	final <R extends Request> R starts(R started) {
		request = started;
		return started;
	}

	/** Returns where the library is to put the request's handle. From here on, the request keeps the buffers alive. */
	final long requestSlot() {
		request.hold(source, sink);
		return word(MPI_REQUEST_NULL);
	}

	final void started(int code, long slot) throws MPIException {
		request.setHandle(Memory.getLong(slot));
		check(code);
	}

	@Override
	public void close() {
		scratch.release(mark);
		Reference.reachabilityFence(source);
		Reference.reachabilityFence(sink);
		Reference.reachabilityFence(scratch);
	}
}
