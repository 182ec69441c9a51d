package mpi;

import static mpi.Abi.*;

/** A communicator between two groups. */
public final class Intercomm extends Comm {
	/** There is one object for the handle, so that all see its error handler, and see it freed. */
	private static Intercomm parent;

	Intercomm(long handle, Errhandler errhandler) { super(handle, errhandler); }

	@Override
	Intercomm like(long other) { return new Intercomm(other, errhandler); }

	@Override
	public Intercomm clone() { return (Intercomm) super.clone(); }

	@Override
	public Intercomm dup() throws MPIException { return (Intercomm) super.dup(); }

	@Override
	public Intercomm iDup() throws MPIException { return (Intercomm) super.iDup(); }

	@Override
	public Intercomm dupWithInfo(Info info) throws MPIException { return (Intercomm) super.dupWithInfo(info); }

	public int getRemoteSize() throws MPIException { return shape().others(); }

	public Group getRemoteGroup() throws MPIException { return new Group(Call.getLong(this, (call, to) -> MPI_Comm_remote_group(handle(), to))); }

	public Intracomm merge(boolean high) throws MPIException {
		return new Intracomm(Collective.construct(this, (call, to) -> MPI_Intercomm_merge(handle(), high, to)), errhandler);
	}

	/** Its {@link #isNull} is true unless this job was spawned. */
	public static synchronized Intercomm getParent() throws MPIException {
		long handle = Call.getLong(MPI.COMM_WORLD, (call, to) -> MPI_Comm_get_parent(to));
		if (parent == null) {
			if (handle != MPI_COMM_NULL) MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN);
			parent = new Intercomm(handle, MPI.ERRORS_ARE_FATAL);
		}
		return parent;
	}
}
