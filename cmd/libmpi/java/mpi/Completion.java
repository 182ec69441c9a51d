package mpi;

import static mpi.Abi.*;

/** A call that waits for requests, or tests them. Its fields are the arguments that such calls take. */
final class Completion extends Call {
	final int count;
	final long handles, statuses, flag;
	/** The index of the request that has completed, or how many have. */
	final long number;

	private final Request[] requests;

	Completion(Request... requests) throws MPIException {
		super(MPI.COMM_WORLD);
		refuseInOperator();
		this.requests = requests;
		count = requests.length;
		refuseTwins(requests);
		flag = room(2L * Long.BYTES + (long) count * Long.BYTES + Math.max(count, 1L) * Status.BYTES);
		number = flag + Long.BYTES;
		handles = number + Long.BYTES;
		statuses = handles + (long) count * Long.BYTES;
		Memory.putLong(flag, 0);
		Memory.putLong(number, MPI_UNDEFINED);
		Status.clear(statuses, Math.max(count, 1));
		for (int i = 0; i < count; i++) Memory.putLong(handles + (long) i * Long.BYTES, requests[i].handle());
	}

	/** The library would free a request twice if it were listed twice. */
	private static void refuseTwins(Request[] requests) throws MPIException {
		int marked = 0;
		try {
			for (; marked < requests.length; marked++) {
				if (requests[marked].listed) throw new MPIException(MPI_ERR_REQUEST, "request " + marked + " is in the array twice");
				if (!requests[marked].isNull()) requests[marked].listed = true;
			}
		} finally {
			while (marked > 0) requests[--marked].listed = false;
		}
	}

	boolean isDone() { return polled(Memory.getInt(flag) != 0); }

	Status status(int k, int index) { return new Status(statuses + (long) k * Status.BYTES, index); }

	/** Updates all the requests, and then throws what there is to throw. An error is that of the request at the index, if that is one. */
	void settle(int code, int failed) throws MPIException {
		Throwable failure = null;
		for (int i = 0; i < count; i++) {
			Request request = requests[i];
			if (request.isNull() || Memory.getLong(handles + (long) i * Long.BYTES) != MPI_REQUEST_NULL) continue;
			if (request.reduction != null) {
				Throwable own = request.reduction.finish(this);
				request.reduction = null;
				if (failure == null) failure = own;
			}
			request.setHandle(MPI_REQUEST_NULL);
		}
		if (code != MPI_SUCCESS) throw (failed < 0 ? comm : requests[failed].comm).errhandler.raise(code);
		if (failure != null) throw Reduction.rethrow(failure);
	}

	Status any(int code) throws MPIException {
		int index = Memory.getInt(number);
		settle(code, index);
		return status(0, index);
	}

	void all(int code) throws MPIException { settle(code, code == MPI_ERR_IN_STATUS ? firstFailed(allStatuses()) : MPI_UNDEFINED); }

	Status[] allStatuses() {
		Status[] all = new Status[count];
		for (int i = 0; i < count; i++) all[i] = status(i, i);
		return all;
	}

	Status[] some(int code, long indices) throws MPIException {
		int done = Memory.getInt(number);
		Status[] some = new Status[Math.max(done, 0)];
		for (int k = 0; k < done; k++) some[k] = status(k, Memory.getInt(indices + (long) k * Integer.BYTES));
		settle(code, firstFailed(some));
		polled(done != 0);
		return done == MPI_UNDEFINED ? null : some;
	}

	private static int firstFailed(Status[] statuses) {
		for (Status status : statuses) {
			if (status.getError() != MPI_SUCCESS) return status.getIndex();
		}
		return MPI_UNDEFINED;
	}
}
