import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicBoolean;
import mpi.*;

/** The JVM takes SIGSEGV for null pointers, full stacks and safepoints. None of that may upset a call, nor a call hold it up. */
class Threads extends Check implements Check.Body {
	static volatile Object nothing;

	public void run() throws Exception {
		try (ExecutorService threads = Executors.newCachedThreadPool()) {
			collectWhileBlocked(threads);
			faultsBesideTraffic(threads);
			columns(threads);
		}
		callsAtTheEndOfTheStack();
		virtualThreads();
	}

	static Future<Void> start(ExecutorService threads, Body body) {
		return threads.submit(() -> {
			body.run();
			return null;
		});
	}

	/** The message is sent only after collections have run, which move the array. */
	void collectWhileBlocked(ExecutorService threads) throws Exception {
		int[] got = new int[1000];
		Future<Void> receiver = start(threads, () -> world.recv(got, got.length, MPI.INT, left, 0));
		for (int i = 0; i < 3; i++) {
			world.barrier();
			System.gc();
		}
		world.send(series(got.length, i -> i + rank), got.length, MPI.INT, right, 0);
		receiver.get();
		equal(got, series(got.length, i -> i + left));
	}

	static void fault() {
		for (int i = 0; i < 1000; i++) thrown(NullPointerException.class, () -> nothing.hashCode());
		thrown(StackOverflowError.class, () -> Operators.recurse(0));
	}

	void faultsBesideTraffic(ExecutorService threads) throws Exception {
		var over = new AtomicBoolean();
		Future<Void> faulting = start(threads, () -> {
			while (!over.get()) {
				fault();
				System.gc();
			}
		});
		Op add = Operators.op((in, inOut) -> { // on the library's side of a call
			fault();
			inOut.putInt(0, in.getInt(0) + inOut.getInt(0));
		});
		for (int round = 0; round < 10; round++) {
			int[] sum = {1}, large = series(100_000, i -> i + rank);
			world.allReduce(sum, 1, MPI.INT, add);
			world.sendRecvReplace(large, large.length, MPI.INT, right, 0, left, 0);
			equal(sum[0], size);
			equal(large, series(large.length, i -> i + left));
			fault();
		}
		over.set(true);
		faulting.get();
	}

	/** A receive into one column must not bring back the old values of the other. */
	void columns(ExecutorService threads) throws Exception {
		Datatype column = committed(Datatype.createVector(3, 1, 2, MPI.INT));
		int[] matrix = new int[6];
		Future<Void> receiver = start(threads, () -> MPI.COMM_SELF.sendRecvReplace(matrix, 1, column, 0, 1, 0, 2));
		MPI.COMM_SELF.recv(new int[3], 3, MPI.INT, 0, 1);
		MPI.COMM_SELF.sendRecv(ints(2, 4, 6), 3, MPI.INT, 0, 3, MPI.slice(matrix, 1), 1, column, 0, 3);
		MPI.COMM_SELF.send(ints(1, 3, 5), 3, MPI.INT, 0, 2);
		receiver.get();
		equal(matrix, ints(1, 2, 3, 4, 5, 6));
	}

	/** Tries a call at every depth from the stack's end up, until it succeeds. One that overflowed within an upcall would end the JVM. */
	static void fromTheEnd(Body call) throws Exception {
		try {
			fromTheEnd(call);
		} catch (StackOverflowError e) {
			call.run();
		}
	}

	void callsAtTheEndOfTheStack() throws Exception {
		IntBuffer one = direct(1), result = direct(0);
		Op copy = Operators.op((in, inOut) -> inOut.putInt(0, in.getInt(0)));
		Body reduce = () -> Comm.reduceLocal(one, result, 1, MPI.INT, copy), send = () -> world.send(one, 1, MPI.INT, MPI.PROC_NULL, 0);
		for (int calls : ints(1, 20_000)) { // interpreted, and compiled
			for (int i = 0; i < calls; i++) reduce.run();
			send.run();
			result.put(0, 0);
			fromTheEnd(reduce);
			fromTheEnd(send);
			equal(result.get(0), 1);
		}
	}

	/** More of them wait, and poll, than there are carriers, for one that starts last. */
	void virtualThreads() throws Exception {
		int waiters = Runtime.getRuntime().availableProcessors() + 1;
		int[] got = new int[waiters];
		try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
			List<Future<Void>> all = new ArrayList<>();
			for (int tag : series(waiters, i -> i)) all.add(start(threads, () -> world.recv(MPI.slice(got, tag), 1, MPI.INT, left, tag)));
			for (int i = 0; i < waiters; i++) {
				all.add(start(threads, () -> {
					while (world.iProbe(left, waiters) == null) Thread.onSpinWait();
				}));
			}
			all.add(start(threads, () -> {
				world.send(null, 0, MPI.INT, right, waiters);
				for (int tag = 0; tag < waiters; tag++) world.sSend(ints(tag + 1), 1, MPI.INT, right, tag);
			}));
			for (Future<Void> thread : all) thread.get();
		}
		world.recv(null, 0, MPI.INT, left, waiters);
		equal(got, series(waiters, i -> i + 1));
	}
}
