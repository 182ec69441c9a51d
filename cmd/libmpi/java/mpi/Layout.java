package mpi;

/**
 * Where the bytes of one element of a datatype lie. All numbers count bytes.
 *
 * @param parts the element's pieces in the order in which they travel, or null if it is one run of bytes
 */
record Layout(long size, long lower, long extent, long trueLower, long trueExtent, Region[] parts) {
	static final Layout BYTE = run(1);

	static Layout run(long bytes) { return new Layout(bytes, 0, bytes, 0, bytes, null); }

	/** Returns the layout of blocks that are a stride apart. */
	static Layout strided(Region block, long stride) {
		return new Layout(block.bytes(), 0, stride, block.low(), block.high() - block.low(), new Region[] {block});
	}

	/** Whether elements fill memory end to end, though their bytes may travel in any order. */
	boolean isDense() { return trueLower == 0 && size == extent && size == trueExtent; }
}
