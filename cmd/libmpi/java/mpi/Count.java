package mpi;

/** An MPI_Count. */
@SuppressWarnings("rawtypes") // programs may compare it with any object
public final class Count implements Comparable {
	private long count;

	public Count(long count) { this.count = count; }

	public long getCount() { return count; }

	public void setCount(long count) { this.count = count; }

	@Override
	public boolean equals(Object other) { return other instanceof Count that && that.count == count; }

	@Override
	public int hashCode() { return Long.hashCode(count); }

	/** It comes before anything that is no Count. */
	@Override
	public int compareTo(Object other) { return other instanceof Count that ? Long.compare(count, that.count) : -1; }
}
