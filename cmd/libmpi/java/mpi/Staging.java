package mpi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static mpi.Abi.*;

import java.lang.foreign.MemorySegment;
import java.nio.Buffer;

/**
 * A copy in native memory of some regions of a buffer on the Java heap. Only the regions' own bytes go back,
 * because another thread may be using the gaps.
 */
final class Staging {
	/** If a region's data is at least this share of its span, one copy with the gaps is quicker than a copy of each run. */
	private static final int DENSE_ENOUGH = 8;

	private final MemorySegment memory; // null for booleans
	private final long origin; // where in that memory the buffer starts
	private final boolean[] booleans;
	private final Region[] regions;

	/** Where the buffer's start would be. Only the span of the regions is there. */
	final long address;

	/** Returns null for a null buffer, which may stand for an empty one. */
	static Staging of(Call.Use use, Object buffer, boolean blocks, Scratch scratch, Region... regions) throws MPIException {
		if (buffer == null) {
			for (Region region : regions) {
				if (!region.isEmpty()) throw new MPIException(MPI_ERR_BUFFER, "the buffer is null");
			}
			return null;
		}
		if (!blocks) throw new IllegalArgumentException("a nonblocking call needs a direct buffer, such as MPI.newIntBuffer gives");
		if (use != Call.Use.READ) Buffers.requireWritable(buffer);
		Staging staging = new Staging(buffer, regions, scratch);
		if (use != Call.Use.WRITE) staging.load();
		return staging;
	}

	private Staging(Object buffer, Region[] regions, Scratch scratch) {
		this.booleans = buffer instanceof boolean[] array ? array : null;
		MemorySegment own = booleans == null ? Buffers.memoryOf(buffer) : null;
		this.origin = Buffers.before(buffer);
		this.memory = origin == 0 ? own : Buffers.memoryOf(((Buffer) buffer).array());
		this.regions = regions;
		long capacity = booleans == null ? own.byteSize() : booleans.length, low = capacity, high = 0;
		for (Region region : regions) {
			if (region.isEmpty()) continue;
			region.requireWithin(buffer, capacity);
			low = Math.min(low, region.low());
			high = Math.max(high, region.high());
		}
		low = Math.min(low, high) & -Scratch.ALIGNMENT;
		address = scratch.take(Math.max(high - low, 1)) - low;
	}

	private void load() {
		for (Region region : regions) {
			if (region.isEmpty()) continue;
			long span = region.high() - region.low();
			if (region.bytes() >= span / DENSE_ENOUGH) {
				load(region.low(), span);
			} else {
				region.move(this::load, 0, Long.MAX_VALUE);
			}
		}
	}

	/** Copies back at most limit bytes of each region. */
	void store(long limit) {
		for (Region region : regions) region.move(this::store, 0, limit);
	}

	/** Copies back as much as a status says has come. The library answers the first query at once, but only up to 2 GiB. */
	void storeReceived(long status, Scratch scratch) {
		long bytes = scratch.take(Long.BYTES);
		Memory.putLong(bytes, 0);
		MPI_Get_count(status, MPI_BYTE, bytes);
		if (Memory.getInt(bytes) == MPI_UNDEFINED) MPI_Get_elements_x(status, MPI_BYTE, bytes);
		store(Memory.getLong(bytes));
	}

	private void load(long offset, long bytes) {
		if (booleans == null) {
			MemorySegment.copy(memory, origin + offset, Memory.ALL, address + offset, bytes);
			return;
		}
		for (int i = (int) offset; i < offset + bytes; i++) Memory.ALL.set(JAVA_BYTE, address + i, (byte) (booleans[i] ? 1 : 0));
	}

	private void store(long offset, long bytes) {
		if (booleans == null) {
			MemorySegment.copy(Memory.ALL, address + offset, memory, origin + offset, bytes);
			return;
		}
		for (int i = (int) offset; i < offset + bytes; i++) booleans[i] = Memory.ALL.get(JAVA_BYTE, address + i) != 0;
	}
}
