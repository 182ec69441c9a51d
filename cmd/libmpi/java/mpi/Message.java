package mpi;

import static mpi.Abi.*;
import static mpi.Call.Use.WRITE;

import java.nio.Buffer;

/** A message that a probe has reserved, so that no other receive can take it. */
public final class Message {
	private long handle = MPI_MESSAGE_NULL;
	private Comm comm = MPI.COMM_WORLD;

	public Message() {}

	public boolean isNull() { return handle == MPI_MESSAGE_NULL; }

	public boolean isNoProc() { return handle == MPI_MESSAGE_NO_PROC; }

	public Status mProbe(int source, int tag, Comm comm) throws MPIException {
		try (Call call = Call.communicating(comm)) {
			long slot = call.word(MPI_MESSAGE_NULL), status = Status.room(call);
			call.check(MPI_Mprobe(source, tag, comm.handle(), slot, status));
			return reserve(comm, slot, status);
		}
	}

	/** Returns null if there is no such message yet. */
	public Status imProbe(int source, int tag, Comm comm) throws MPIException {
		try (Call call = Call.communicating(comm)) {
			long found = call.word(0), slot = call.word(MPI_MESSAGE_NULL), status = Status.room(call);
			call.check(MPI_Improbe(source, tag, comm.handle(), found, slot, status));
			return Call.polled(Memory.getInt(found) != 0) ? reserve(comm, slot, status) : null;
		}
	}

	private Status reserve(Comm on, long slot, long status) {
		comm = on;
		handle = Memory.getLong(slot);
		return new Status(status, 0);
	}

	public Status mRecv(Object buf, int count, Datatype type) throws MPIException {
		try (Call call = Call.communicating(comm)) {
			long into = call.buffer(WRITE, buf, count, type), message = slot(call), status = Status.room(call);
			int code = MPI_Mrecv(into, count, type.handle, message, status);
			handle = Memory.getLong(message);
			return call.deliver(code, status);
		}
	}

	public Request imRecv(Buffer buf, int count, Datatype type) throws MPIException {
		try (Call call = Call.communicating(comm)) {
			Request request = call.starts(new Request(comm));
			long into = call.buffer(WRITE, buf, count, type), message = slot(call), slot = call.requestSlot();
			int code = MPI_Imrecv(into, count, type.handle, message, slot);
			handle = Memory.getLong(message);
			call.started(code, slot);
			return request;
		}
	}

	private long slot(Call call) throws MPIException {
		if (isNull()) throw new MPIException(MPI_ERR_REQUEST, "the message is null, or has been received");
		return call.word(handle);
	}
}
