package mpi;

import static mpi.Abi.*;

import java.util.Objects;

/** The operator of a reduction. */
public final class Op implements Freeable {
	/** It is MPI_OP_NULL for the program's operators, each use of which gets a handle of its own: see {@link Reduction}. */
	final long handle;

	private UserFunction function;
	private final boolean commutes;

	Op(long handle) {
		this.handle = handle;
		commutes = true;
	}

	public Op(UserFunction function, boolean commute) {
		this.function = Objects.requireNonNull(function, "function");
		handle = MPI_OP_NULL;
		commutes = commute;
	}

	/** Returns null for a predefined operator. */
	UserFunction function() throws MPIException {
		if (isNull()) throw MPIException.freed(MPI_ERR_OP, "operator");
		return function;
	}

	boolean isPredefined() { return handle != MPI_OP_NULL; }

	public boolean isCommutative() { return commutes; }

	public boolean isNull() { return !isPredefined() && function == null; }

	/** Reductions that are under way finish with it. */
	@Override
	public void free() throws MPIException {
		if (isPredefined()) throw new MPIException(MPI_ERR_OP, "a predefined operator cannot be freed");
		function = null;
	}
}
