package mpi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Describes a struct datatype. A subclass adds its fields, each of which returns its offset, and has a subclass of {@link Data}
 * that reads and writes them. A field follows the last with no padding, unless {@link #setOffset} moves it.
 */
public abstract class Struct {
	private record Field(Datatype type, int offset, int length) {}

	private final List<Field> fields = new ArrayList<>();
	private int end;
	private volatile Datatype type; // null until it is needed

	public Struct() {}

	protected abstract Data newData();

	/** Returns the committed datatype. No field can be added after that. */
	public final Datatype getType() throws MPIException { return type instanceof Datatype known ? known : commit(); }

	private synchronized Datatype commit() throws MPIException {
		if (type == null) {
			Datatype made = Datatype.createStruct(fields.stream().mapToInt(Field::length).toArray(), fields.stream().mapToInt(Field::offset).toArray(),
				fields.stream().map(Field::type).toArray(Datatype[]::new));
			made.commit();
			type = made;
		}
		return type;
	}

	/** It counts bytes, with the padding at the end. */
	public final int getExtent() throws MPIException { return getType().getExtent(); }

	public final <T extends Data> T getData(ByteBuffer buffer) throws MPIException { return view(buffer, 0); }

	/** Returns a view of the struct at an index in an array of them. */
	public final <T extends Data> T getData(ByteBuffer buffer, int index) throws MPIException {
		return view(buffer, Math.multiplyExact(index, getExtent()));
	}

	public final <T extends Data> T getData(byte[] array) throws MPIException { return getData(array, 0); }

	public final <T extends Data> T getData(byte[] array, int index) throws MPIException {
		return getData(ByteBuffer.wrap(array).order(ByteOrder.nativeOrder()), index);
	}

	@SuppressWarnings("unchecked") // the caller names the class that newData returns
	private <T extends Data> T view(ByteBuffer buffer, int offset) {
		Data data = newData();
		data.buffer = buffer.limit() == buffer.capacity() ? buffer : Buffers.from(buffer, 0, buffer.order());
		data.start = offset;
		return (T) data;
	}

	/** Sets where the next field goes. */
	public final Struct setOffset(int offset) {
		if (offset < end) throw new IllegalArgumentException("the offset " + offset + " is within the fields so far, which end at " + end);
		end = offset;
		return this;
	}

	public final int addByte() { return addByte(1); }

	public final int addByte(int length) { return addPrimitive(MPI.BYTE, length); }

	public final int addChar() { return addChar(1); }

	public final int addChar(int length) { return addPrimitive(MPI.CHAR, length); }

	public final int addShort() { return addShort(1); }

	public final int addShort(int length) { return addPrimitive(MPI.SHORT, length); }

	public final int addInt() { return addInt(1); }

	public final int addInt(int length) { return addPrimitive(MPI.INT, length); }

	public final int addLong() { return addLong(1); }

	public final int addLong(int length) { return addPrimitive(MPI.LONG, length); }

	public final int addFloat() { return addFloat(1); }

	public final int addFloat(int length) { return addPrimitive(MPI.FLOAT, length); }

	public final int addDouble() { return addDouble(1); }

	public final int addDouble(int length) { return addPrimitive(MPI.DOUBLE, length); }

	public final int addStruct(Struct struct) throws MPIException { return addStruct(struct, 1); }

	public final int addStruct(Struct struct, int length) throws MPIException { return addData(struct.getType(), length); }

	public final int addData(Datatype type) throws MPIException { return addData(type, 1); }

	public final int addData(Datatype type, int length) throws MPIException { return add(type, type.layout().extent(), length); }

	/** It asks the library nothing, so a struct can be described before MPI.Init. */
	private int addPrimitive(Datatype primitive, int length) { return add(primitive, primitive.base.bytes, length); }

	private int add(Datatype of, long extent, int length) {
		if (type != null) throw new AssertionError("a field cannot be added once the struct's datatype has been made");
		int offset = end;
		end = Math.toIntExact(offset + extent * length);
		fields.add(new Field(of, offset, length));
		return offset;
	}

	/** A view of one struct in a buffer. A field is named by its offset, and an index picks an element of a field that is an array. */
	public abstract class Data {
		private ByteBuffer buffer;
		private int start;

		public Data() {}

		private int at(int field, int index, long bytes) { return Math.toIntExact(start + (field + index * bytes)); }

		/** Returns a buffer that starts with this struct. */
		public final ByteBuffer getBuffer() { return Buffers.from(buffer, start, buffer.order()); }

		protected final ByteBuffer getBuffer(Datatype type, int field) { return Buffers.from(buffer, at(field, 0, 0), buffer.order()); }

		protected final ByteBuffer getBuffer(Datatype type, int field, int index) throws MPIException {
			return Buffers.from(buffer, at(field, index, type.layout().extent()), buffer.order());
		}

		protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field) { return getData(struct, field, 0); }

		protected final <S extends Struct, D extends Struct.Data> D getData(S struct, int field, int index) {
			return ((Struct) struct).view(buffer, at(field, index, MPI.unchecked(struct::getExtent)));
		}

		protected final byte getByte(int field) { return getByte(field, 0); }

		protected final byte getByte(int field, int index) { return buffer.get(at(field, index, Byte.BYTES)); }

		protected final void putByte(int field, byte value) { putByte(field, 0, value); }

		protected final void putByte(int field, int index, byte value) { buffer.put(at(field, index, Byte.BYTES), value); }

		protected final char getChar(int field) { return getChar(field, 0); }

		protected final char getChar(int field, int index) { return buffer.getChar(at(field, index, Character.BYTES)); }

		protected final void putChar(int field, char value) { putChar(field, 0, value); }

		protected final void putChar(int field, int index, char value) { buffer.putChar(at(field, index, Character.BYTES), value); }

		protected final short getShort(int field) { return getShort(field, 0); }

		protected final short getShort(int field, int index) { return buffer.getShort(at(field, index, Short.BYTES)); }

		protected final void putShort(int field, short value) { putShort(field, 0, value); }

		protected final void putShort(int field, int index, short value) { buffer.putShort(at(field, index, Short.BYTES), value); }

		protected final int getInt(int field) { return getInt(field, 0); }

		protected final int getInt(int field, int index) { return buffer.getInt(at(field, index, Integer.BYTES)); }

		protected final void putInt(int field, int value) { putInt(field, 0, value); }

		protected final void putInt(int field, int index, int value) { buffer.putInt(at(field, index, Integer.BYTES), value); }

		protected final long getLong(int field) { return getLong(field, 0); }

		protected final long getLong(int field, int index) { return buffer.getLong(at(field, index, Long.BYTES)); }

		protected final void putLong(int field, long value) { putLong(field, 0, value); }

		protected final void putLong(int field, int index, long value) { buffer.putLong(at(field, index, Long.BYTES), value); }

		protected final float getFloat(int field) { return getFloat(field, 0); }

		protected final float getFloat(int field, int index) { return buffer.getFloat(at(field, index, Float.BYTES)); }

		protected final void putFloat(int field, float value) { putFloat(field, 0, value); }

		protected final void putFloat(int field, int index, float value) { buffer.putFloat(at(field, index, Float.BYTES), value); }

		protected final double getDouble(int field) { return getDouble(field, 0); }

		protected final double getDouble(int field, int index) { return buffer.getDouble(at(field, index, Double.BYTES)); }

		protected final void putDouble(int field, double value) { putDouble(field, 0, value); }

		protected final void putDouble(int field, int index, double value) { buffer.putDouble(at(field, index, Double.BYTES), value); }
	}
}
