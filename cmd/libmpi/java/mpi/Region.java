package mpi;

/** Some elements of one layout, the first of which is offset bytes from the start of a buffer. */
record Region(long offset, long count, Layout layout) {
	/** Copies a run of bytes between two memories that are laid out alike. */
	interface Mover {
		void move(long offset, long bytes);
	}

	/** A negative count is the library's to refuse, and touches nothing. */
	boolean isEmpty() { return count <= 0 || layout.size() == 0; }

	long bytes() { return isEmpty() ? 0 : Math.multiplyExact(count, layout.size()); }

	/** The offset of the lowest byte. An extent may be negative. */
	long low() { return Math.addExact(first(), Math.min(0, toLast())); }

	/** The offset past the highest byte. */
	long high() { return Math.addExact(Math.addExact(first(), layout.trueExtent()), Math.max(0, toLast())); }

	private long first() { return Math.addExact(offset, layout.trueLower()); }

	private long toLast() { return Math.multiplyExact(count - 1, layout.extent()); }

	/** Throws unless the region lies within a buffer of that many bytes, or reaches back into what that was sliced from. */
	void requireWithin(Object buffer, long capacity) {
		if (!isEmpty() && (high() > capacity || low() < 0 && low() < -Buffers.before(buffer))) throw outside(capacity);
	}

	private ArrayIndexOutOfBoundsException outside(long capacity) {
		return new ArrayIndexOutOfBoundsException(
			"a count of " + count + " needs the bytes from " + low() + " to " + high() + ", and the buffer has " + capacity);
	}

	/** Moves the first limit bytes in the order in which they travel, and no gap. Returns how many it has moved. */
	long move(Mover mover, long base, long limit) {
		long total = Math.min(limit, bytes()), left = total, at = base + offset;
		if (left > 0 && layout.isDense()) {
			long whole = layout.parts() == null ? left : left - left % layout.size();
			mover.move(at, whole);
			at += whole;
			left -= whole;
		}
		for (; left > 0; at += layout.extent()) {
			for (Region part : layout.parts()) left -= part.move(mover, at, left);
		}
		return total;
	}
}
