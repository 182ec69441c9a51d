package mpi;

/** Reads and writes elements of MPI.LONG_INT. */
public final class LongInt extends Struct {
	private final int value = addLong(), index = addInt();

	LongInt() {}

	@Override
	protected Data newData() { return new Data(); }

	public final class Data extends Struct.Data {
		public Data() {}

		public long getValue() { return getLong(value); }

		public int getIndex() { return getInt(index); }

		public void putValue(long v) { putLong(value, v); }

		public void putIndex(int v) { putInt(index, v); }
	}
}
