package mpi;

import java.lang.foreign.MemorySegment;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * The direct buffers that this package has made. A datatype with a negative stride reaches back from the start of a slice,
 * and Java does not tell what a slice was cut from.
 */
final class Allocations {
	private static final class Allocation extends WeakReference<ByteBuffer> {
		final long start, end;

		Allocation(ByteBuffer buffer) {
			super(buffer, COLLECTED);
			start = Buffers.whole(buffer).address();
			end = start + buffer.capacity();
		}
	}

	private static final ConcurrentNavigableMap<Long, Allocation> BY_START = new ConcurrentSkipListMap<>();
	private static final ReferenceQueue<ByteBuffer> COLLECTED = new ReferenceQueue<>();

	private Allocations() {}

	static ByteBuffer allocate(int capacity, int elementBytes) {
		long bytes = (long) capacity * elementBytes;
		if (bytes != (int) bytes) throw new IllegalArgumentException("a buffer holds less than 2 GiB, and not " + bytes + " bytes");
		ByteBuffer buffer = ByteBuffer.allocateDirect((int) bytes).order(ByteOrder.nativeOrder());
		while (COLLECTED.poll() instanceof Allocation gone) BY_START.remove(gone.start, gone);
		Allocation made = new Allocation(buffer);
		BY_START.put(made.start, made);
		return buffer;
	}

	/** Returns how far a slice lies into a buffer of ours, which it keeps alive, or else 0. */
	static long offsetOf(MemorySegment slice) {
		long address = slice.address();
		for (Map.Entry<Long, Allocation> below : BY_START.headMap(address, true).descendingMap().entrySet()) {
			Allocation allocation = below.getValue();
			if (!allocation.refersTo(null)) return address + slice.byteSize() <= allocation.end ? address - allocation.start : 0;
		}
		return 0;
	}
}
