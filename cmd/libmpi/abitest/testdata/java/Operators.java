import java.nio.*;
import java.util.concurrent.atomic.AtomicReference;
import mpi.*;

class Operators extends Check implements Check.Body {
	/** It writes the digits of its operands side by side, so it does not commute. */
	static int append(int high, int low) { return Integer.parseInt(high + "" + low); }

	static int digits(int n) { return n == 1 ? 1 : append(digits(n - 1), n); }

	static final Op APPEND = new Op(new UserFunction() {
		@Override
		public void call(Object in, Object inOut, int count, Datatype type) throws MPIException {
			int[] high = (int[]) in, low = (int[]) inOut;
			for (int i = 0; i < count * type.getExtent(); i += type.getExtent()) low[i] = append(high[i], low[i]);
		}
	}, false);

	interface OnBuffers {
		void call(ByteBuffer in, ByteBuffer inOut) throws MPIException;
	}

	static Op op(OnBuffers function) {
		return new Op(new UserFunction() {
			@Override
			public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype type) throws MPIException { function.call(in, inOut); }
		}, true);
	}

	public void run() throws Exception {
		results();
		booleans();
		misuse();
		if (size > 1) exceptions();
	}

	void results() throws Exception {
		int[] many = series(40_000, i -> rank + 1);
		world.scan(many, many.length, MPI.INT, APPEND);
		equal(many, series(many.length, i -> digits(rank + 1)));

		// Two at once, on different datatypes, which are freed meanwhile. One has gaps.
		Datatype spaced = committed(Datatype.createResized(MPI.INT, 0, 8));
		IntBuffer dense = direct(rank + 1), gapped = direct(rank + 1, -1, rank + 1);
		Op add = op((in, inOut) -> {
			for (int at = 0; at < in.capacity(); at += 8) inOut.putInt(at, in.getInt(at) + inOut.getInt(at));
		});
		Datatype brief = MPI.INT.dup();
		Request[] both = {world.iAllReduce(dense, 1, brief, APPEND), world.iAllReduce(gapped, 2, spaced, add)};
		brief.free();
		spaced.free();
		add.free();
		Request.waitAll(both);
		equal(contents(dense), ints(digits(size)));
		equal(contents(gapped), ints(size * (size + 1) / 2, -1, size * (size + 1) / 2));
		fails(MPI.ERR_OP, () -> world.allReduce(dense, 1, MPI.INT, add));
	}

	void booleans() throws Exception {
		boolean[] flags = {false, true};
		Comm.reduceLocal(new boolean[] {true, true}, flags, 2, MPI.BOOLEAN, new Op(new UserFunction() {
			@Override
			public void call(Object in, Object inOut, int count, Datatype type) {
				for (int i = 0; i < count; i++) ((boolean[]) inOut)[i] ^= ((boolean[]) in)[i];
			}
		}, true));
		equal(flags, new boolean[] {true, false});
	}

	static void apply(OnBuffers function) throws MPIException { Comm.reduceLocal(ints(1), ints(2), 1, MPI.INT, op(function)); }

	static int recurse(int depth) { return recurse(depth + 1) + 1; }

	void misuse() throws Exception {
		thrown(IndexOutOfBoundsException.class, () -> apply((in, inOut) -> inOut.putInt(4, 0)));
		thrown(ReadOnlyBufferException.class, () -> apply((in, inOut) -> in.putInt(0, 0)));
		thrown(StackOverflowError.class, () -> apply((in, inOut) -> recurse(0)));
		fails(MPI.ERR_OTHER, () -> apply((in, inOut) -> world.barrier()));
		thrown(UnsupportedOperationException.class, () -> Comm.reduceLocal(ints(1), ints(2), 1, MPI.INT, new Op(new UserFunction() {}, true)));
		var kept = new AtomicReference<ByteBuffer>();
		apply((in, inOut) -> kept.set(inOut));
		thrown(IllegalStateException.class, () -> kept.get().putInt(0, 0));
	}

	/** Every rank hears of it, wherever the operator has run, and the communicator goes on working. */
	void exceptions() throws Exception {
		for (int count : ints(1, 100_000)) {
			IntBuffer data = MPI.newIntBuffer(count);
			everyRankHears(op -> world.allReduce(data, count, MPI.INT, op));
			everyRankHears(op -> world.reduce(new int[count], count, MPI.INT, op, 0));
			everyRankHears(op -> world.iScan(data, count, MPI.INT, op).waitFor());
			everyRankHears(op -> Request.waitAll(new Request[] {world.iReduce(data, count, MPI.INT, op, 0), world.iBarrier()}));
		}
	}

	interface Reduce {
		void with(Op op) throws Exception;
	}

	void everyRankHears(Reduce reduce) throws Exception {
		var own = new ArithmeticException();
		int[] ran = {0};
		Exception got = thrown(Exception.class, () -> reduce.with(op((in, inOut) -> {
			ran[0]++;
			throw own;
		})));
		equal(ran[0] == 0 ? ((MPIException) got).getErrorClass() : got, ran[0] == 0 ? MPI.ERR_OP : own);
		world.allReduce(ran, 1, MPI.INT, MPI.MAX);
		equal(ran[0], 1);
	}
}
