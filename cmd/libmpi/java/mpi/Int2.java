package mpi;

/** Reads and writes elements of MPI.INT2. */
public final class Int2 extends Struct {
	private final int value = addInt(), index = addInt();

	Int2() {}

	@Override
	protected Data newData() { return new Data(); }

	public final class Data extends Struct.Data {
		public Data() {}

		public int getValue() { return getInt(value); }

		public int getIndex() { return getInt(index); }

		public void putValue(int v) { putInt(value, v); }

		public void putIndex(int v) { putInt(index, v); }
	}
}
