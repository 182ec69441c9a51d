package mpi;

import static mpi.Abi.*;
import static mpi.Call.Use.*;
import static mpi.Collective.*;

import java.nio.Buffer;
import java.util.Objects;

/** A communicator. */
public class Comm implements Freeable, Cloneable {
	/** For {@link Intracomm#splitType}. Programs that were compiled for Open MPI have this value built in. */
	public static final int TYPE_SHARED = 0;

	private long handle;
	volatile Errhandler errhandler;
	private Shape shape; // null until it is needed
	private Request request;
	private final Attributes attributes = new Attributes();

	Comm(long handle, Errhandler errhandler) {
		this.handle = handle;
		this.errhandler = errhandler;
	}

	/** Returns an object of the same class, and with the same error handler, for another handle. */
	Comm like(long other) { return new Comm(other, errhandler); }

	final long handle() throws MPIException {
		if (isNull()) throw MPIException.freed(MPI_ERR_COMM, "communicator");
		return handle;
	}

	final Shape shape() throws MPIException {
		handle();
		return shape instanceof Shape known ? known : (shape = Shape.of(this));
	}

	public final int getRank() throws MPIException {
		MPI.requireRunning();
		return shape().rank();
	}

	public final int getSize() throws MPIException {
		MPI.requireRunning();
		return shape().size();
	}

	public final boolean isInter() throws MPIException { return shape().inter(); }

	public final boolean isNull() { return handle == MPI_COMM_NULL; }

	/** Returns MPI.CART, MPI.GRAPH, MPI.DIST_GRAPH or MPI.UNDEFINED. */
	public final int getTopology() throws MPIException { return shape().topology(); }

	public final Group getGroup() throws MPIException { return new Group(Call.getLong(this, (call, to) -> MPI_Comm_group(handle(), to))); }

	public static int compare(Comm comm1, Comm comm2) throws MPIException {
		return Call.getInt(comm1, (call, to) -> MPI_Comm_compare(comm1.handle(), comm2.handle(), to));
	}

	// Making and freeing

	/** Like {@link #dup}, but an error is a RuntimeException. */
	@Override
	public Comm clone() { return MPI.unchecked(this::dup); }

	public Comm dup() throws MPIException { return duplicate(construct(this, (call, to) -> MPI_Comm_dup(handle(), to))); }

	public Comm dupWithInfo(Info info) throws MPIException {
		return duplicate(construct(this, (call, to) -> MPI_Comm_dup_with_info(handle(), Info.hints(info), to)));
	}

	/** The duplicate can be used once its {@link #getRequest} has completed. */
	public Comm iDup() throws MPIException {
		try (Call call = Call.communicating(this)) {
			Request started = call.starts(Request.collective(this));
			Shape same = shape();
			long own = handle(), result = call.word(MPI_COMM_NULL), slot = call.requestSlot();
			call.started(MPI_Comm_idup(own, result, slot), slot);
			Comm duplicate = duplicate(Memory.getLong(result));
			duplicate.request = started;
			duplicate.shape = same; // programs ask for the rank too early, and Open MPI answers
			return duplicate;
		}
	}

	private Comm duplicate(long other) {
		Comm duplicate = like(other);
		attributes.copyTo(duplicate.attributes);
		return duplicate;
	}

	/** Returns null unless this communicator came from {@link #iDup}. */
	public final Request getRequest() { return request; }

	/** This communicator is the one in which the two leaders meet. On the other ranks it may be a null communicator. */
	public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag) throws MPIException {
		Call.Query create = (call, to) -> MPI_Intercomm_create(localComm.handle(), localLeader, handle, remoteLeader, tag, to);
		return new Intercomm(construct(localComm, create), localComm.errhandler);
	}

	@Override
	public final void free() throws MPIException {
		Call.run(this, call -> MPI_Comm_free(call.word(handle())));
		handle = MPI_COMM_NULL;
	}

	public final void disconnect() throws MPIException {
		Call.run(this, call -> MPI_Comm_disconnect(call.word(handle())));
		handle = MPI_COMM_NULL;
	}

	// Errors

	/** Ends the whole job. */
	public final void abort(int errorcode) throws MPIException {
		MPI.requireRunning();
		MPI.abort(errorcode);
	}

	public final void setErrhandler(Errhandler errhandler) throws MPIException {
		MPI.requireRunning();
		handle();
		this.errhandler = Objects.requireNonNull(errhandler, "errhandler");
	}

	public final Errhandler getErrhandler() throws MPIException {
		MPI.requireRunning();
		handle();
		return errhandler;
	}

	/** Ends the job, or with MPI.ERRORS_RETURN does nothing. */
	public void callErrhandler(int errorCode) throws MPIException { getErrhandler().raise(errorCode); }

	// Names, hints and attributes

	public final void setName(String name) throws MPIException { Call.run(this, call -> MPI_Comm_set_name(handle(), call.string(name))); }

	public final String getName() throws MPIException {
		return Call.getString(this, MPI_MAX_OBJECT_NAME, (call, to) -> MPI_Comm_get_name(handle, to, call.word(0)));
	}

	public final void setInfo(Info info) throws MPIException { Call.run(this, call -> MPI_Comm_set_info(handle(), Info.hints(info))); }

	public final Info getInfo() throws MPIException { return new Info(Call.getLong(this, (call, to) -> MPI_Comm_get_info(handle(), to))); }

	/** A duplicate gets a copy of each attribute. */
	public static int createKeyval() throws MPIException {
		return Call.getInt(MPI.COMM_WORLD, (call, to) -> MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, to, 0));
	}

	public static void freeKeyval(int keyval) throws MPIException { Call.run(MPI.COMM_WORLD, call -> MPI_Comm_free_keyval(call.word(keyval))); }

	/** The value must be serializable. */
	public final void setAttr(int keyval, Object value) throws MPIException {
		attributes.set(this, keyval, value, call -> MPI_Comm_set_attr(handle(), keyval, 0));
	}

	/** Returns null if there is no such attribute. The predefined ones are Integers, but MPI.WTIME_IS_GLOBAL is a Boolean. */
	public final Object getAttr(int keyval) throws MPIException {
		if (Attributes.isPredefined(keyval)) return Attributes.getPredefined(this, keyval);
		return attributes.get(this, keyval, (call, found) -> MPI_Comm_get_attr(handle(), keyval, call.word(0), found));
	}

	public final void deleteAttr(int keyval) throws MPIException { attributes.delete(this, keyval, call -> MPI_Comm_delete_attr(handle(), keyval)); }

	// Point to point

	public final void send(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
		Mode.STANDARD.send(this, buf, count, type, dest, tag);
	}

	public final void bSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
		Mode.buffered(count, type).send(this, buf, count, type, dest, tag);
	}

	public final void sSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
		Mode.SYNCHRONOUS.send(this, buf, count, type, dest, tag);
	}

	public final void rSend(Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
		Mode.STANDARD.send(this, buf, count, type, dest, tag);
	}

	public final Request iSend(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
		return Mode.STANDARD.start(new Request(this), buf, count, type, dest, tag);
	}

	public final Request ibSend(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
		return Mode.buffered(count, type).start(new Request(this), buf, count, type, dest, tag);
	}

	public final Request isSend(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
		return Mode.SYNCHRONOUS.start(new Request(this), buf, count, type, dest, tag);
	}

	public final Request irSend(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
		return Mode.STANDARD.start(new Request(this), buf, count, type, dest, tag);
	}

	public final Prequest sendInit(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
		return Mode.STANDARD.start(new Prequest(this), buf, count, type, dest, tag);
	}

	public final Prequest bSendInit(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
		return Mode.BUFFERED.start(new Prequest(this), buf, count, type, dest, tag);
	}

	public final Prequest sSendInit(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
		return Mode.SYNCHRONOUS.start(new Prequest(this), buf, count, type, dest, tag);
	}

	public final Prequest rSendInit(Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
		return Mode.STANDARD.start(new Prequest(this), buf, count, type, dest, tag);
	}

	public final Status recv(Object buf, int count, Datatype type, int source, int tag) throws MPIException {
		try (Call call = Call.communicating(this)) {
			long into = call.buffer(WRITE, buf, count, type), status = Status.room(call);
			return call.deliver(MPI_Recv(into, count, type.handle, source, tag, handle(), status), status);
		}
	}

	public final Request iRecv(Buffer buf, int count, Datatype type, int source, int tag) throws MPIException {
		return Mode.RECEIVE.start(new Request(this), buf, count, type, source, tag);
	}

	public final Prequest recvInit(Buffer buf, int count, Datatype type, int source, int tag) throws MPIException {
		return Mode.RECEIVE.start(new Prequest(this), buf, count, type, source, tag);
	}

	public final Status sendRecv(Object sendbuf, int sendcount, Datatype sendtype, int dest, int sendtag,
		Object recvbuf, int recvcount, Datatype recvtype, int source, int recvtag) throws MPIException {
		try (Call call = Call.communicating(this)) {
			long from = call.buffer(READ, sendbuf, sendcount, sendtype), into = call.buffer(WRITE, recvbuf, recvcount, recvtype);
			long status = Status.room(call);
			int code = MPI_Sendrecv(from, sendcount, sendtype.handle, dest, sendtag, into, recvcount, recvtype.handle, source, recvtag, handle(), status);
			return call.deliver(code, status);
		}
	}

	public final Status sendRecvReplace(Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag) throws MPIException {
		try (Call call = Call.communicating(this)) {
			long data = call.buffer(UPDATE, buf, count, type), status = Status.room(call);
			return call.deliver(MPI_Sendrecv_replace(data, count, type.handle, dest, sendtag, source, recvtag, handle(), status), status);
		}
	}

	public final Status probe(int source, int tag) throws MPIException {
		try (Call call = Call.communicating(this)) {
			long status = Status.room(call);
			return call.deliver(MPI_Probe(source, tag, handle(), status), status);
		}
	}

	/** Returns null if there is no such message yet. */
	public final Status iProbe(int source, int tag) throws MPIException {
		try (Call call = Call.communicating(this)) {
			long found = call.word(0), status = Status.room(call);
			call.check(MPI_Iprobe(source, tag, handle(), found, status));
			return Call.polled(Memory.getInt(found) != 0) ? new Status(status, 0) : null;
		}
	}

	// Packing

	/** Returns the position after the packed data. */
	public final int pack(Object inbuf, int incount, Datatype type, byte[] outbuf, int position) throws MPIException {
		try (Call call = new Call(this)) {
			long from = call.buffer(READ, inbuf, incount, type), into = call.buffer(WRITE, outbuf, packed(position, incount, type));
			long moved = call.word(position);
			call.deliver(MPI_Pack(from, incount, type.handle, into, outbuf.length, moved, handle()));
			return Memory.getInt(moved);
		}
	}

	/** Returns the position after the data that was unpacked. */
	public final int unpack(byte[] inbuf, int position, Object outbuf, int outcount, Datatype type) throws MPIException {
		try (Call call = new Call(this)) {
			long from = call.buffer(READ, inbuf, packed(position, outcount, type)), into = call.buffer(WRITE, outbuf, outcount, type);
			long moved = call.word(position);
			call.deliver(MPI_Unpack(from, inbuf.length, moved, into, outcount, type.handle, handle()));
			return Memory.getInt(moved);
		}
	}

	/** The library packs the data's bytes and no more. */
	private static Region packed(int position, int count, Datatype type) throws MPIException {
		return new Region(position, new Region(0, count, type.layoutFor(count)).bytes(), Layout.BYTE);
	}

	public final int packSize(int incount, Datatype type) throws MPIException {
		return Call.getInt(this, (call, to) -> MPI_Pack_size(incount, type.handle(), handle(), to));
	}

	// Collectives

	public final void barrier() throws MPIException {
		try (var c = blocking(this)) { c.barrier(); }
	}

	public final Request iBarrier() throws MPIException {
		try (var c = nonblocking(this)) { return c.barrier(); }
	}

	public final void bcast(Object buf, int count, Datatype type, int root) throws MPIException {
		try (var c = blocking(this)) { c.bcast(buf, count, type, root); }
	}

	public final Request iBcast(Buffer buf, int count, Datatype type, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.bcast(buf, count, type, root); }
	}

	public final void gather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount, Datatype recvtype, int root)
		throws MPIException {
		try (var c = blocking(this)) { c.gather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root); }
	}

	public final Request iGather(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount, Datatype recvtype, int root)
		throws MPIException {
		try (var c = nonblocking(this)) { return c.gather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root); }
	}

	/** The root's own block is already in its place. */
	public final void gather(Object buf, int count, Datatype type, int root) throws MPIException {
		try (var c = blocking(this)) { c.gather(buf, count, type, root); }
	}

	public final Request iGather(Buffer buf, int count, Datatype type, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.gather(buf, count, type, root); }
	}

	public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype,
		Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root) throws MPIException {
		try (var c = blocking(this)) { c.gatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype, root); }
	}

	public final Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype,
		Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.gatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype, root); }
	}

	/** The root's form of a gather in place. */
	public final void gatherv(Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root) throws MPIException {
		try (var c = blocking(this)) { c.gatherv(IN_PLACE, 0, null, recvbuf, recvcounts, rdispls, recvtype, root); }
	}

	public final Request iGatherv(Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.gatherv(IN_PLACE, 0, null, recvbuf, recvcounts, rdispls, recvtype, root); }
	}

	/** The other ranks' form of a gather in place. */
	public final void gatherv(Object sendbuf, int sendcount, Datatype sendtype, int root) throws MPIException {
		try (var c = blocking(this)) { c.gatherv(sendbuf, sendcount, sendtype, null, null, null, null, root); }
	}

	public final Request iGatherv(Buffer sendbuf, int sendcount, Datatype sendtype, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.gatherv(sendbuf, sendcount, sendtype, null, null, null, null, root); }
	}

	public final void scatter(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount, Datatype recvtype, int root)
		throws MPIException {
		try (var c = blocking(this)) { c.scatter(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root); }
	}

	public final Request iScatter(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount, Datatype recvtype, int root)
		throws MPIException {
		try (var c = nonblocking(this)) { return c.scatter(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root); }
	}

	/** The root's own block stays where it is. */
	public final void scatter(Object buf, int count, Datatype type, int root) throws MPIException {
		try (var c = blocking(this)) { c.scatter(buf, count, type, root); }
	}

	public final Request iScatter(Buffer buf, int count, Datatype type, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.scatter(buf, count, type, root); }
	}

	public final void scatterv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
		Object recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
		try (var c = blocking(this)) { c.scatterv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcount, recvtype, root); }
	}

	public final Request iScatterv(Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
		Buffer recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.scatterv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcount, recvtype, root); }
	}

	/** The root's form of a scatter in place. */
	public final void scatterv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, int root) throws MPIException {
		try (var c = blocking(this)) { c.scatterv(sendbuf, sendcounts, sdispls, sendtype, IN_PLACE, 0, null, root); }
	}

	public final Request iScatterv(Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.scatterv(sendbuf, sendcounts, sdispls, sendtype, IN_PLACE, 0, null, root); }
	}

	/** The other ranks' form of a scatter in place. */
	public final void scatterv(Object recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
		try (var c = blocking(this)) { c.scatterv(null, null, null, null, recvbuf, recvcount, recvtype, root); }
	}

	public final Request iScatterv(Buffer recvbuf, int recvcount, Datatype recvtype, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.scatterv(null, null, null, null, recvbuf, recvcount, recvtype, root); }
	}

	public final void allGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount, Datatype recvtype)
		throws MPIException {
		try (var c = blocking(this)) { c.allGather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype); }
	}

	public final Request iAllGather(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount, Datatype recvtype)
		throws MPIException {
		try (var c = nonblocking(this)) { return c.allGather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype); }
	}

	public final void allGather(Object buf, int count, Datatype type) throws MPIException {
		try (var c = blocking(this)) { c.allGather(IN_PLACE, 0, null, buf, count, type); }
	}

	public final Request iAllGather(Buffer buf, int count, Datatype type) throws MPIException {
		try (var c = nonblocking(this)) { return c.allGather(IN_PLACE, 0, null, buf, count, type); }
	}

	public final void allGatherv(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype)
		throws MPIException {
		try (var c = blocking(this)) { c.allGatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype); }
	}

	public final Request iAllGatherv(Buffer sendbuf, int sendcount, Datatype sendtype,
		Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = nonblocking(this)) { return c.allGatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype); }
	}

	public final void allGatherv(Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = blocking(this)) { c.allGatherv(IN_PLACE, 0, null, recvbuf, recvcounts, rdispls, recvtype); }
	}

	public final Request iAllGatherv(Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = nonblocking(this)) { return c.allGatherv(IN_PLACE, 0, null, recvbuf, recvcounts, rdispls, recvtype); }
	}

	public final void allToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount, Datatype recvtype)
		throws MPIException {
		try (var c = blocking(this)) { c.allToAll(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype); }
	}

	public final Request iAllToAll(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount, Datatype recvtype)
		throws MPIException {
		try (var c = nonblocking(this)) { return c.allToAll(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype); }
	}

	public final void allToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
		Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = blocking(this)) { c.allToAllv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype); }
	}

	public final Request iAllToAllv(Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
		Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = nonblocking(this)) { return c.allToAllv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype); }
	}

	/** The displacements count bytes. */
	public final void allToAllw(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes,
		Object recvbuf, int[] recvcounts, int[] rdispls, Datatype[] recvtypes) throws MPIException {
		try (var c = blocking(this)) { c.allToAllw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes); }
	}

	public final Request iAllToAllw(Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype[] sendtypes,
		Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype[] recvtypes) throws MPIException {
		try (var c = nonblocking(this)) { return c.allToAllw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes); }
	}

	public final void neighborAllGather(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount, Datatype recvtype)
		throws MPIException {
		try (var c = blocking(this)) { c.neighborAllGather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype); }
	}

	public final Request iNeighborAllGather(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount, Datatype recvtype)
		throws MPIException {
		try (var c = nonblocking(this)) { return c.neighborAllGather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype); }
	}

	public final void neighborAllGatherv(Object sendbuf, int sendcount, Datatype sendtype,
		Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = blocking(this)) { c.neighborAllGatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype); }
	}

	public final Request iNeighborAllGatherv(Buffer sendbuf, int sendcount, Datatype sendtype,
		Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = nonblocking(this)) { return c.neighborAllGatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, rdispls, recvtype); }
	}

	public final void neighborAllToAll(Object sendbuf, int sendcount, Datatype sendtype, Object recvbuf, int recvcount, Datatype recvtype)
		throws MPIException {
		try (var c = blocking(this)) { c.neighborAllToAll(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype); }
	}

	public final Request iNeighborAllToAll(Buffer sendbuf, int sendcount, Datatype sendtype, Buffer recvbuf, int recvcount, Datatype recvtype)
		throws MPIException {
		try (var c = nonblocking(this)) { return c.neighborAllToAll(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype); }
	}

	public final void neighborAllToAllv(Object sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
		Object recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = blocking(this)) { c.neighborAllToAllv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype); }
	}

	public final Request iNeighborAllToAllv(Buffer sendbuf, int[] sendcounts, int[] sdispls, Datatype sendtype,
		Buffer recvbuf, int[] recvcounts, int[] rdispls, Datatype recvtype) throws MPIException {
		try (var c = nonblocking(this)) {
			return c.neighborAllToAllv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype);
		}
	}

	public final void reduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op, int root) throws MPIException {
		try (var c = blocking(this)) { c.reduce(sendbuf, recvbuf, count, type, op, root); }
	}

	public final Request iReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.reduce(sendbuf, recvbuf, count, type, op, root); }
	}

	public final void reduce(Object buf, int count, Datatype type, Op op, int root) throws MPIException {
		try (var c = blocking(this)) { c.reduce(buf, count, type, op, root); }
	}

	public final Request iReduce(Buffer buf, int count, Datatype type, Op op, int root) throws MPIException {
		try (var c = nonblocking(this)) { return c.reduce(buf, count, type, op, root); }
	}

	public final void allReduce(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.allReduce(sendbuf, recvbuf, count, type, op); }
	}

	public final Request iAllReduce(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.allReduce(sendbuf, recvbuf, count, type, op); }
	}

	public final void allReduce(Object buf, int count, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.allReduce(IN_PLACE, buf, count, type, op); }
	}

	public final Request iAllReduce(Buffer buf, int count, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.allReduce(IN_PLACE, buf, count, type, op); }
	}

	public final void reduceScatter(Object sendbuf, Object recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.reduceScatter(sendbuf, recvbuf, recvcounts, type, op); }
	}

	public final Request iReduceScatter(Buffer sendbuf, Buffer recvbuf, int[] recvcounts, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.reduceScatter(sendbuf, recvbuf, recvcounts, type, op); }
	}

	public final void reduceScatter(Object buf, int[] counts, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.reduceScatter(IN_PLACE, buf, counts, type, op); }
	}

	public final Request iReduceScatter(Buffer buf, int[] counts, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.reduceScatter(IN_PLACE, buf, counts, type, op); }
	}

	public final void reduceScatterBlock(Object sendbuf, Object recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.reduceScatterBlock(sendbuf, recvbuf, recvcount, type, op); }
	}

	public final Request iReduceScatterBlock(Buffer sendbuf, Buffer recvbuf, int recvcount, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.reduceScatterBlock(sendbuf, recvbuf, recvcount, type, op); }
	}

	public final void reduceScatterBlock(Object buf, int count, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.reduceScatterBlock(IN_PLACE, buf, count, type, op); }
	}

	public final Request iReduceScatterBlock(Buffer buf, int count, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.reduceScatterBlock(IN_PLACE, buf, count, type, op); }
	}

	public static void reduceLocal(Object inBuf, Object inOutBuf, int count, Datatype type, Op op) throws MPIException {
		try (Call call = Call.communicating(MPI.COMM_WORLD)) {
			long in = call.buffer(READ, inBuf, count, type.operand()), inOut = call.buffer(UPDATE, inOutBuf, count, type.operand());
			Reduction reduction = Reduction.begin(call, op, type, 0);
			int code = MPI_Reduce_local(in, inOut, count, type.handle, reduction == null ? op.handle : reduction.op);
			if (reduction != null && reduction.finish(call) instanceof Throwable failure) throw Reduction.rethrow(failure);
			call.deliver(code);
		}
	}
}
