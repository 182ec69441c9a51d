import mpi.*;

/** Each rank learns where its share of a file begins, from an exclusive scan of the shares' lengths. */
class Offsets {
	public static void main(String[] args) throws MPIException {
		MPI.Init(args);
		int rank = MPI.COMM_WORLD.getRank();
		long[] length = {100 * (rank + 1)}, offset = {0};
		MPI.COMM_WORLD.exScan(length, offset, 1, MPI.LONG, MPI.SUM);
		System.out.println("rank " + rank + " writes at " + offset[0]);
		MPI.Finalize();
	}
}
