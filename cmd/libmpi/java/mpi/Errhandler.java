package mpi;

import static mpi.Abi.*;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * What an error of MPI's does: it ends the job, or becomes an {@link MPIException}.
 *
 * <p>The library always returns its errors, and the choice is made here, so that a fatal one shows the Java stack.
 */
public final class Errhandler {
	/** How long a rank leaves to another, whose fault it has met, to end the job with the better message. */
	private static final Duration COURTESY = Duration.ofSeconds(1);

	private final boolean fatal;

	Errhandler(boolean fatal) { this.fatal = fatal; }

	/** Returns the exception to throw, unless it ends the job. */
	MPIException raise(int code) {
		MPIException error = MPIException.of(code);
		if (fatal) {
			if (code == MPI_ERR_NOT_SAME) LockSupport.parkNanos(COURTESY.toNanos());
			error.printStackTrace();
			MPI.abort(code);
		}
		return error;
	}
}
