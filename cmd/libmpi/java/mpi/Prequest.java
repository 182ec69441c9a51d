package mpi;

import static mpi.Abi.*;

/** A persistent request. It keeps its buffer alive until it is freed. */
public final class Prequest extends Request {
	Prequest(Comm comm) { super(comm); }

	public void start() throws MPIException {
		long inactive = requiredHandle();
		try (Call call = Call.communicating(comm)) {
			call.check(MPI_Start(call.word(inactive)));
		}
	}

	/** Each error goes to the handler of its own request's communicator. */
	public static void startAll(Prequest[] requests) throws MPIException {
		for (Prequest request : requests) request.start();
	}
}
