package mpi;

/** Reads and writes elements of MPI.SHORT_INT. */
public final class ShortInt extends Struct {
	private final int value = addShort(), index = setOffset(Integer.BYTES).addInt();

	ShortInt() {}

	@Override
	protected Data newData() { return new Data(); }

	public final class Data extends Struct.Data {
		public Data() {}

		public short getValue() { return getShort(value); }

		public int getIndex() { return getInt(index); }

		public void putValue(short v) { putShort(value, v); }

		public void putIndex(int v) { putInt(index, v); }
	}
}
