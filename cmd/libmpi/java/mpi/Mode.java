package mpi;

import static mpi.Abi.*;

import java.nio.Buffer;

/** The ways to move a message. A ready send is a standard one, as it is in the library. */
enum Mode {
	STANDARD, BUFFERED, SYNCHRONOUS, RECEIVE;

	/** Open MPI sends this many bytes without looking for an attached buffer, and programs have come to rely on it. */
	private static final int UNBUFFERED = 4096;

	/** Returns the mode of a buffered send that starts now. */
	static Mode buffered(int count, Datatype type) throws MPIException {
		return MPI.hasAttachedBuffer() || new Region(0, count, type.layoutFor(count)).bytes() > UNBUFFERED ? BUFFERED : STANDARD;
	}

	void send(Comm comm, Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
		try (Call call = Call.communicating(comm)) {
			long from = call.buffer(Call.Use.READ, buf, count, type), t = type.handle, c = comm.handle();
			call.check(this == STANDARD ? MPI_Send(from, count, t, dest, tag, c)
				: this == BUFFERED ? MPI_Bsend(from, count, t, dest, tag, c)
				: MPI_Ssend(from, count, t, dest, tag, c));
		}
	}

	/** Starts a new request, or readies it if it is persistent. */
	<R extends Request> R start(R request, Buffer buf, int count, Datatype type, int peer, int tag) throws MPIException {
		try (Call call = Call.communicating(request.comm)) {
			call.starts(request);
			long data = call.buffer(this == RECEIVE ? Call.Use.WRITE : Call.Use.READ, buf, count, type), t = type.handle, c = request.comm.handle();
			long slot = call.requestSlot();
			call.started(request instanceof Prequest ? init(data, count, t, peer, tag, c, slot) : post(data, count, t, peer, tag, c, slot), slot);
			return request;
		}
	}

	private int post(long data, int count, long type, int peer, int tag, long comm, long slot) {
		return this == STANDARD ? MPI_Isend(data, count, type, peer, tag, comm, slot)
			: this == RECEIVE ? MPI_Irecv(data, count, type, peer, tag, comm, slot)
			: this == BUFFERED ? MPI_Ibsend(data, count, type, peer, tag, comm, slot)
			: MPI_Issend(data, count, type, peer, tag, comm, slot);
	}

	private int init(long data, int count, long type, int peer, int tag, long comm, long slot) {
		return this == STANDARD ? MPI_Send_init(data, count, type, peer, tag, comm, slot)
			: this == RECEIVE ? MPI_Recv_init(data, count, type, peer, tag, comm, slot)
			: this == BUFFERED ? MPI_Bsend_init(data, count, type, peer, tag, comm, slot)
			: MPI_Ssend_init(data, count, type, peer, tag, comm, slot);
	}
}
