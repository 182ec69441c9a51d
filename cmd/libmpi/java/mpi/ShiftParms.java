package mpi;

/** The neighbours for a shift along a grid. Either may be MPI.PROC_NULL. */
public final class ShiftParms {
	private final int source, dest;

	ShiftParms(int source, int dest) {
		this.source = source;
		this.dest = dest;
	}

	public int getRankSource() { return source; }

	public int getRankDest() { return dest; }
}
