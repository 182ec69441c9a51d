package mpi;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Native memory by address. Nothing here is checked, so only addresses of the binding's or the library's own may come here. */
@SuppressWarnings("restricted")
final class Memory {
	static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

	private Memory() {}

	static int getInt(long address) { return ALL.get(JAVA_INT, address); }

	static long getLong(long address) { return ALL.get(JAVA_LONG, address); }

	static void putLong(long address, long value) { ALL.set(JAVA_LONG, address, value); }

	static int[] getInts(long address, int count) { return ALL.asSlice(address, (long) count * Integer.BYTES).toArray(JAVA_INT); }

	/** Unlike an arena, it does not clear the memory, which would cost an array a third pass. */
	static long allocate(long bytes) {
		long address = Heap.call(Heap.MALLOC, Math.max(bytes, 1));
		if (address == 0) throw new OutOfMemoryError("no native memory for " + bytes + " bytes");
		return address;
	}

	static void free(long address) { Heap.call(Heap.FREE, address); }

	private static final class Heap {
		static final MethodHandle MALLOC = Library.link("malloc", long.class, 1), FREE = Library.link("free", long.class, 1);

		static long call(MethodHandle function, long word) {
			try {
				return (long) function.invokeExact(word);
			} catch (Throwable thrown) {
				throw Library.unchecked(thrown);
			}
		}
	}
}
