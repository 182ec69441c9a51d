package mpi;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;

/** Views of the program's buffers, which leave their positions and limits alone. */
final class Buffers {
	private Buffers() {}

	/** Returns all of a buffer's capacity. */
	static MemorySegment whole(Buffer buffer) {
		MemorySegment remaining = MemorySegment.ofBuffer(buffer);
		if (remaining.byteSize() == (long) buffer.capacity() * elementBytes(buffer)) return remaining;
		return MemorySegment.ofBuffer(buffer.duplicate().clear());
	}

	private static int elementBytes(Buffer buffer) {
		if (buffer instanceof ByteBuffer) return Byte.BYTES;
		if (buffer instanceof IntBuffer || buffer instanceof FloatBuffer) return Integer.BYTES;
		if (buffer instanceof ShortBuffer || buffer instanceof CharBuffer) return Short.BYTES;
		return Long.BYTES;
	}

	static void requireWritable(Object buffer) {
		if (buffer instanceof Buffer nio && nio.isReadOnly()) throw new ReadOnlyBufferException();
	}

	/** Returns the memory of any buffer but a boolean[], of which Java gives no view. */
	static MemorySegment memoryOf(Object buffer) {
		if (buffer instanceof Buffer nio) return whole(nio);
		if (buffer instanceof double[] array) return MemorySegment.ofArray(array);
		if (buffer instanceof int[] array) return MemorySegment.ofArray(array);
		if (buffer instanceof byte[] array) return MemorySegment.ofArray(array);
		if (buffer instanceof long[] array) return MemorySegment.ofArray(array);
		if (buffer instanceof float[] array) return MemorySegment.ofArray(array);
		if (buffer instanceof char[] array) return MemorySegment.ofArray(array);
		if (buffer instanceof short[] array) return MemorySegment.ofArray(array);
		throw new IllegalArgumentException("a buffer is an array of primitives or a java.nio.Buffer, and not " + buffer.getClass().getTypeName());
	}

	/** Returns how many bytes before a slice's start are known to be the program's too. */
	static long before(Object buffer) {
		if (!(buffer instanceof Buffer nio)) return 0;
		if (nio.isDirect()) return Allocations.offsetOf(whole(nio));
		return nio.hasArray() ? (long) nio.arrayOffset() * elementBytes(nio) : 0;
	}

	/** Returns what follows an index, up to the capacity. */
	static Buffer from(Buffer buffer, int index) { return buffer.duplicate().clear().position(index).slice(); }

	static ByteBuffer from(ByteBuffer buffer, int index, ByteOrder order) { return ((ByteBuffer) from(buffer, index)).order(order); }
}
