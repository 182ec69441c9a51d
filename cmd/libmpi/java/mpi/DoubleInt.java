package mpi;

/** Reads and writes elements of MPI.DOUBLE_INT. */
public final class DoubleInt extends Struct {
	private final int value = addDouble(), index = addInt();

	DoubleInt() {}

	@Override
	protected Data newData() { return new Data(); }

	public final class Data extends Struct.Data {
		public Data() {}

		public double getValue() { return getDouble(value); }

		public int getIndex() { return getInt(index); }

		public void putValue(double v) { putDouble(value, v); }

		public void putIndex(int v) { putInt(index, v); }
	}
}
