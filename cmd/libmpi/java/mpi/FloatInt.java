package mpi;

/** Reads and writes elements of MPI.FLOAT_INT. */
public final class FloatInt extends Struct {
	private final int value = addFloat(), index = addInt();

	FloatInt() {}

	@Override
	protected Data newData() { return new Data(); }

	public final class Data extends Struct.Data {
		public Data() {}

		public float getValue() { return getFloat(value); }

		public int getIndex() { return getInt(index); }

		public void putValue(float v) { putFloat(value, v); }

		public void putIndex(int v) { putInt(index, v); }
	}
}
