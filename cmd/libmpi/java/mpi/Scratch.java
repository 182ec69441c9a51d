package mpi;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A thread's native memory for the arguments of its calls. It is a stack, because an operator may make a call within a call. */
final class Scratch {
	static final int ALIGNMENT = 16;
	private static final int BYTES = 4096;
	private static final ThreadLocal<Scratch> OWN = ThreadLocal.withInitial(Scratch::new);

	private final MemorySegment block = Arena.ofAuto().allocate(BYTES, ALIGNMENT);
	private int used;
	/** The addresses of what has not fitted in the block. */
	private long[] spills = new long[4];
	private int spilled;

	/** Whether the thread is running one of the program's operators. */
	boolean operating;

	static Scratch own() { return OWN.get(); }

	/** The memory is not cleared, and lasts until a release to an earlier mark. */
	long take(long bytes) {
		if (bytes > BYTES - used) return spill(bytes);
		long address = block.address() + used;
		used += (int) (bytes + ALIGNMENT - 1) & -ALIGNMENT;
		return address;
	}

	private long spill(long bytes) {
		if (spilled == spills.length) spills = Arrays.copyOf(spills, 2 * spilled);
		long address = Memory.allocate(bytes);
		spills[spilled++] = address;
		return address;
	}

	long mark() { return (long) spilled << Integer.SIZE | used; }

	void release(long mark) {
		used = (int) mark;
		while (spilled > mark >> Integer.SIZE) Memory.free(spills[--spilled]);
	}
}
