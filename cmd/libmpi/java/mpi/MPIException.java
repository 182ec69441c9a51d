package mpi;

import static mpi.Abi.*;

/** An error of MPI's. */
public final class MPIException extends Exception {
	private static final long serialVersionUID = 1;

	private final int errorCode;

	public MPIException(String message) { this(MPI_SUCCESS, message); }

	public MPIException(Throwable cause) {
		super(cause);
		errorCode = MPI_SUCCESS;
	}

	MPIException(int errorCode, String message) {
		super(message);
		this.errorCode = errorCode;
	}

	/** Returns the library's account of a code, which has the cause of its latest error. */
	static MPIException of(int code) {
		Scratch scratch = Scratch.own();
		long mark = scratch.mark();
		try {
			long text = scratch.take(MPI_MAX_ERROR_STRING);
			boolean known = MPI_Error_string(code, text, scratch.take(Integer.BYTES)) == MPI_SUCCESS;
			return new MPIException(code, known ? Memory.ALL.getString(text) : "error code " + code);
		} finally {
			scratch.release(mark);
		}
	}

	static MPIException freed(int errorCode, String noun) { return new MPIException(errorCode, "the " + noun + " is null, or has been freed"); }

	public int getErrorCode() { return errorCode; }

	/** Every code of the library's is its own class. */
	public int getErrorClass() { return errorCode; }
}
