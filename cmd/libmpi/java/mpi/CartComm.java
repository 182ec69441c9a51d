package mpi;

import static mpi.Abi.*;

/** A communicator whose ranks form a grid. */
public final class CartComm extends Intracomm {
	CartComm(long handle, Errhandler errhandler) { super(handle, errhandler); }

	@Override
	CartComm like(long other) { return new CartComm(other, errhandler); }

	@Override
	public CartComm clone() { return (CartComm) super.clone(); }

	@Override
	public CartComm dup() throws MPIException { return (CartComm) super.dup(); }

	@Override
	public CartComm iDup() throws MPIException { return (CartComm) super.iDup(); }

	@Override
	public CartComm dupWithInfo(Info info) throws MPIException { return (CartComm) super.dupWithInfo(info); }

	private int dimensions() throws MPIException { return shape().inDegree() / 2; }

	public CartParms getTopo() throws MPIException {
		try (Call call = new Call(this)) {
			int n = dimensions();
			long dims = call.roomForInts(n), periods = call.roomForInts(n), coords = call.roomForInts(n);
			call.check(MPI_Cart_get(handle(), n, dims, periods, coords));
			return new CartParms(Memory.getInts(dims, n), Memory.getInts(periods, n), Memory.getInts(coords, n));
		}
	}

	public int getRank(int[] coords) throws MPIException {
		return Call.getInt(this, (call, to) -> MPI_Cart_rank(handle(), call.ints(coords, dimensions(), "coords"), to));
	}

	public int[] getCoords(int rank) throws MPIException {
		return Call.getInts(this, dimensions(), (call, to) -> MPI_Cart_coords(handle(), rank, dimensions(), to));
	}

	public ShiftParms shift(int direction, int disp) throws MPIException {
		int[] ranks = Call.getInts(this, 2, (call, to) -> MPI_Cart_shift(handle(), direction, disp, to, to + Integer.BYTES));
		return new ShiftParms(ranks[0], ranks[1]);
	}

	public CartComm sub(boolean[] remainDims) throws MPIException {
		return like(Collective.construct(this, (call, to) -> MPI_Cart_sub(handle(), call.flags(remainDims, dimensions(), "remainDims"), to)));
	}

	public int map(int[] dims, boolean[] periods) throws MPIException {
		return Call.getInt(this, (call, to) -> MPI_Cart_map(handle(), dims.length, call.ints(dims), call.flags(periods, dims.length, "periods"), to));
	}

	/** Fills in the entries that are 0. */
	public static void createDims(int nnodes, int[] dims) throws MPIException {
		try (Call call = new Call(MPI.COMM_WORLD)) {
			long sizes = call.ints(dims);
			call.check(MPI_Dims_create(nnodes, dims.length, sizes));
			System.arraycopy(Memory.getInts(sizes, dims.length), 0, dims, 0, dims.length);
		}
	}
}
