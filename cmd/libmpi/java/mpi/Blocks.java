package mpi;

import static mpi.Abi.*;

import java.util.Arrays;

/**
 * The blocks of a v or w collective, or of an indexed or struct datatype. It has copies of the program's arrays,
 * so the library is given the very numbers that were checked.
 */
record Blocks(int[] counts, int[] offsets, long[] types, Region[] regions) {
	/** It stands for arguments that do not count on this rank. */
	static final Blocks NONE = new Blocks(new int[0], new int[0], new long[0], new Region[0]);

	/** An offset counts units of that many bytes. */
	static Blocks of(int n, int[] counts, int[] offsets, Datatype type, long unit) throws MPIException {
		Blocks b = new Blocks(first(n, counts, "counts"), first(n, offsets, "displacements"), null, new Region[n]);
		Layout layout = type.layout();
		for (int i = 0; i < n; i++) b.regions[i] = new Region(Math.multiplyExact(unit, b.offsets[i]), b.counts[i], layout);
		return b;
	}

	/** An offset counts bytes. An empty block need have no datatype. */
	static Blocks of(int n, int[] counts, int[] offsets, Datatype[] types) throws MPIException {
		Call.requireLength(types.length, n, "datatypes");
		Blocks b = new Blocks(first(n, counts, "counts"), first(n, offsets, "displacements"), new long[n], new Region[n]);
		for (int i = 0; i < n; i++) {
			Datatype type = types[i] == null ? MPI.DATATYPE_NULL : types[i];
			b.regions[i] = new Region(b.offsets[i], b.counts[i], type.layoutFor(b.counts[i]));
			b.types[i] = type.isNull() ? MPI_BYTE : type.handle;
		}
		return b;
	}

	static int[] first(int n, int[] values, String name) {
		if (n == 0) return NONE.counts;
		Call.requireLength(values.length, n, name);
		return Arrays.copyOf(values, n);
	}

	long counts(Call call) { return call.ints(counts); }

	long offsets(Call call) { return call.ints(offsets); }

	long wideOffsets(Call call) { return call.longs(Arrays.stream(offsets).asLongStream().toArray()); }

	long types(Call call) { return call.longs(types); }
}
