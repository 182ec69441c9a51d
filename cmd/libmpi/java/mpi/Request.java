package mpi;

import static mpi.Abi.*;

import java.nio.Buffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A nonblocking operation. Its buffers stay alive until it is complete, even if the program drops or frees it. */
public class Request implements Freeable {
	/** Those that were freed while they were active. The library keeps them, so that we can tell when they end. */
	private static final Queue<Request> ORPHANS = new ConcurrentLinkedQueue<>();

	final Comm comm;
	private long handle = MPI_REQUEST_NULL;
	private boolean collective, freed;
	private Buffer source, sink;

	/** Where it is kept from the collector. */
	Roots roots;
	int place;

	/** It is null unless one of the program's operators takes part. */
	Reduction reduction;

	/** It marks the request while a {@link Completion} reads its array. */
	boolean listed;

	Request(Comm comm) { this.comm = comm; }

	static Request collective(Comm comm) {
		Request request = new Request(comm);
		request.collective = true;
		return request;
	}

	final long handle() { return freed ? MPI_REQUEST_NULL : handle; }

	final long requiredHandle() throws MPIException {
		if (isNull()) throw MPIException.freed(MPI_ERR_REQUEST, "request");
		return handle;
	}

	final void hold(Buffer source, Buffer sink) {
		this.source = source;
		this.sink = sink;
		Roots.add(this);
	}

	/** Takes the handle that the library has left, and lets the buffers go if that is null. */
	final void setHandle(long left) {
		handle = left;
		if (left != MPI_REQUEST_NULL) return;
		Roots.remove(this);
		source = sink = null;
	}

	public final boolean isNull() { return handle() == MPI_REQUEST_NULL; }

	/** It does nothing to a null request, such as one that has been waited for. */
	@Override
	public void free() throws MPIException {
		if (isNull() || collective && test()) return;
		if (collective) throw new MPIException(MPI_ERR_REQUEST, "a collective must be waited for");
		try (Call call = Call.communicating(comm)) {
			freed = true;
			freeIfDone(call);
			for (int i = 0; i < 2; i++) { // more than are added, so that finished ones do not pile up
				if (ORPHANS.poll() instanceof Request orphan) orphan.freeIfDone(call);
			}
		}
	}

	/** Nobody is left to hear of a failure. */
	private void freeIfDone(Call call) {
		long slot = call.word(handle), done = call.word(1);
		MPI_Test(slot, done, MPI_STATUS_IGNORE);
		if (Memory.getInt(done) == 0) {
			ORPHANS.add(this);
			return;
		}
		if (Memory.getLong(slot) != MPI_REQUEST_NULL) MPI_Request_free(slot); // it is persistent
		setHandle(MPI_REQUEST_NULL);
	}

	/** Hands the orphans to the library, whose MPI_Finalize completes their sends. */
	static void freeOrphans(Call call) {
		while (ORPHANS.poll() instanceof Request orphan) MPI_Request_free(call.word(orphan.handle));
	}

	public final void cancel() throws MPIException {
		long active = requiredHandle();
		Call.run(comm, call -> MPI_Cancel(call.word(active)));
	}

	public final void waitFor() throws MPIException { waitStatus(); }

	public final Status waitStatus() throws MPIException {
		try (Completion c = new Completion(this)) {
			c.settle(MPI_Wait(c.handles, c.statuses), 0);
			return c.status(0, 0);
		}
	}

	public final boolean test() throws MPIException { return testStatus() != null; }

	/** Returns null if the operation is not complete. */
	public final Status testStatus() throws MPIException {
		try (Completion c = new Completion(this)) {
			c.settle(MPI_Test(c.handles, c.flag, c.statuses), 0);
			return c.isDone() ? c.status(0, 0) : null;
		}
	}

	/** Like {@link #testStatus}, but it leaves the request active. */
	public final Status getStatus() throws MPIException {
		try (Completion c = new Completion(this)) {
			c.settle(MPI_Request_get_status(handle(), c.flag, c.statuses), 0);
			if (!c.isDone()) return null;
			if (reduction != null && reduction.failure(c) instanceof Throwable failure) throw Reduction.rethrow(failure);
			return c.status(0, 0);
		}
	}

	/** Returns MPI.UNDEFINED if no request is active. */
	public static int waitAny(Request[] requests) throws MPIException { return waitAnyStatus(requests).getIndex(); }

	public static Status waitAnyStatus(Request[] requests) throws MPIException {
		try (Completion c = new Completion(requests)) {
			return c.any(MPI_Waitany(c.count, c.handles, c.number, c.statuses));
		}
	}

	/** Returns MPI.UNDEFINED if none has completed. */
	public static int testAny(Request[] requests) throws MPIException {
		return testAnyStatus(requests) instanceof Status status ? status.getIndex() : MPI_UNDEFINED;
	}

	/** Returns null if some are active, and none has completed. */
	public static Status testAnyStatus(Request[] requests) throws MPIException {
		try (Completion c = new Completion(requests)) {
			Status status = c.any(MPI_Testany(c.count, c.handles, c.number, c.flag, c.statuses));
			return c.isDone() ? status : null;
		}
	}

	public static void waitAll(Request[] requests) throws MPIException {
		try (Completion c = new Completion(requests)) {
			c.all(MPI_Waitall(c.count, c.handles, c.statuses));
		}
	}

	public static Status[] waitAllStatus(Request[] requests) throws MPIException {
		try (Completion c = new Completion(requests)) {
			c.all(MPI_Waitall(c.count, c.handles, c.statuses));
			return c.allStatuses();
		}
	}

	public static boolean testAll(Request[] requests) throws MPIException { return testAllStatus(requests) != null; }

	/** Returns null unless all have completed. */
	public static Status[] testAllStatus(Request[] requests) throws MPIException {
		try (Completion c = new Completion(requests)) {
			c.all(MPI_Testall(c.count, c.handles, c.flag, c.statuses));
			return c.isDone() ? c.allStatuses() : null;
		}
	}

	/** Returns null if no request is active, as do waitSomeStatus, testSome and testSomeStatus. */
	public static int[] waitSome(Request[] requests) throws MPIException { return indicesOf(waitSomeStatus(requests)); }

	public static Status[] waitSomeStatus(Request[] requests) throws MPIException {
		try (Completion c = new Completion(requests)) {
			long indices = c.roomForInts(c.count);
			return c.some(MPI_Waitsome(c.count, c.handles, c.number, indices, c.statuses), indices);
		}
	}

	public static int[] testSome(Request[] requests) throws MPIException { return indicesOf(testSomeStatus(requests)); }

	public static Status[] testSomeStatus(Request[] requests) throws MPIException {
		try (Completion c = new Completion(requests)) {
			long indices = c.roomForInts(c.count);
			return c.some(MPI_Testsome(c.count, c.handles, c.number, indices, c.statuses), indices);
		}
	}

	private static int[] indicesOf(Status[] statuses) {
		if (statuses == null) return null;
		int[] indices = new int[statuses.length];
		for (int i = 0; i < indices.length; i++) indices[i] = statuses[i].getIndex();
		return indices;
	}
}
