package mpi;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;

/** A view of one element of MPI.FLOAT_COMPLEX. An index counts complex numbers. */
public final class FloatComplex {
	private final FloatBuffer buffer;
	private final int real;

	private FloatComplex(FloatBuffer buffer, int index) {
		this.buffer = buffer;
		real = Math.multiplyExact(2, index);
	}

	public static FloatComplex get(FloatBuffer buffer) { return get(buffer, 0); }

	public static FloatComplex get(FloatBuffer buffer, int index) { return new FloatComplex(buffer, index); }

	public static FloatComplex get(float[] array) { return get(array, 0); }

	public static FloatComplex get(float[] array, int index) { return get(FloatBuffer.wrap(array), index); }

	public static FloatComplex get(ByteBuffer buffer) { return get(buffer, 0); }

	public static FloatComplex get(ByteBuffer buffer, int index) { return get(buffer.asFloatBuffer(), index); }

	public float getReal() { return buffer.get(real); }

	public float getImag() { return buffer.get(real + 1); }

	public void putReal(float value) { buffer.put(real, value); }

	public void putImag(float value) { buffer.put(real + 1, value); }

	/** Returns a buffer that starts with this number. */
	public FloatBuffer getBuffer() { return MPI.slice(buffer, real); }
}
