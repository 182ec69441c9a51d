package mpi;

import static mpi.Abi.*;
import static mpi.MPI.COMM_WORLD;

/**
 * The type of a buffer's elements. Its sizes and bounds are reported in units of its base type, which is the Java primitive that
 * it was built from, or the byte for a struct. The constructors take bytes wherever C's do.
 */
public final class Datatype implements Freeable, Cloneable {
	/** A call passes it as it is, once {@link #layoutFor} has accepted it. */
	long handle;
	final Base base;

	private final Region[] parts;
	private Layout layout; // null until it is needed, and once the datatype is freed
	private Datatype padded; // null unless it is a pair
	private final Attributes attributes = new Attributes();

	Datatype(long handle, Base base) { this(handle, base, null); }

	private Datatype(long handle, Base base, Region[] parts) {
		this.handle = handle;
		this.base = base;
		this.parts = parts;
	}

	/** Returns the type of a value and an int, for MINLOC and MAXLOC. */
	static Datatype pair(long handle, int valueBytes) {
		int half = Math.max(valueBytes, Integer.BYTES);
		Datatype pair = new Datatype(handle, Base.BYTE, new Region[] {new Region(0, valueBytes, Layout.BYTE), new Region(half, Integer.BYTES, Layout.BYTE)});
		pair.padded = outline(Base.BYTE, Layout.run(2 * half));
		return pair;
	}

	/** Returns a type that has measures, but no handle. */
	static Datatype outline(Base base, Layout layout) {
		Datatype outline = new Datatype(MPI_DATATYPE_NULL, base);
		outline.layout = layout;
		return outline;
	}

	/** Returns the type as which this one goes through a reduction. The library moves a pair with its padding there. */
	Datatype operand() { return padded == null || isNull() ? this : padded; }

	long handle() throws MPIException {
		if (isNull()) throw MPIException.freed(MPI_ERR_TYPE, "datatype");
		return handle;
	}

	/** It is for an argument that does not count on this rank, and so may be null. */
	static long handleOf(Datatype type) { return type == null ? MPI_DATATYPE_NULL : type.handle; }

	Layout layout() throws MPIException { return layout instanceof Layout known ? known : measure(); }

	/** Programs often give an empty buffer the null datatype. */
	Layout layoutFor(long count) throws MPIException { return count == 0 && this == MPI.DATATYPE_NULL ? Layout.BYTE : layout(); }

	private Layout measure() throws MPIException {
		try (Call call = new Call(COMM_WORLD)) {
			long size = call.word(0), lower = call.word(0), extent = call.word(0), trueLower = call.word(0), trueExtent = call.word(0);
			call.check(MPI_Type_size_x(handle(), size));
			call.check(MPI_Type_get_extent(handle(), lower, extent));
			call.check(MPI_Type_get_true_extent(handle(), trueLower, trueExtent));
			return layout = new Layout(
				Memory.getLong(size), Memory.getLong(lower), Memory.getLong(extent), Memory.getLong(trueLower), Memory.getLong(trueExtent), parts);
		}
	}

	private int inBaseUnits(long bytes) { return Math.toIntExact(bytes / base.bytes); }

	public int getSize() throws MPIException { return inBaseUnits(layout().size()); }

	public int getLb() throws MPIException { return inBaseUnits(layout().lower()); }

	public int getExtent() throws MPIException { return inBaseUnits(layout().extent()); }

	public int getTrueLb() throws MPIException { return inBaseUnits(layout().trueLower()); }

	public int getTrueExtent() throws MPIException { return inBaseUnits(layout().trueExtent()); }

	public void commit() throws MPIException { Call.getLong(COMM_WORLD, (call, unused) -> MPI_Type_commit(call.word(handle()))); }

	@Override
	public void free() throws MPIException {
		Call.run(COMM_WORLD, call -> MPI_Type_free(call.word(handle())));
		handle = MPI_DATATYPE_NULL;
		layout = null;
	}

	public boolean isNull() { return handle == MPI_DATATYPE_NULL; }

	public Datatype dup() throws MPIException {
		Datatype duplicate = create(base, parts, (call, to) -> MPI_Type_dup(handle(), to));
		duplicate.padded = padded;
		attributes.copyTo(duplicate.attributes);
		return duplicate;
	}

	/** Like {@link #dup}, but an error is a RuntimeException. */
	@Override
	public Datatype clone() { return MPI.unchecked(this::dup); }

	private static Datatype create(Base base, Region[] parts, Call.Query constructor) throws MPIException {
		return new Datatype(Call.getLong(COMM_WORLD, constructor), base, parts);
	}

	private Datatype derive(Region part, Call.Query constructor) throws MPIException { return create(base, new Region[] {part}, constructor); }

	public static Datatype createContiguous(int count, Datatype oldType) throws MPIException {
		return oldType.derive(new Region(0, count, oldType.layout()), (call, to) -> MPI_Type_contiguous(count, oldType.handle(), to));
	}

	public static Datatype createVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
		return oldType.derive(oldType.blocks(count, blockLength, Math.multiplyExact(oldType.layout().extent(), stride)),
			(call, to) -> MPI_Type_vector(count, blockLength, stride, oldType.handle(), to));
	}

	public static Datatype createHVector(int count, int blockLength, int stride, Datatype oldType) throws MPIException {
		return oldType.derive(oldType.blocks(count, blockLength, stride),
			(call, to) -> MPI_Type_create_hvector(count, blockLength, stride, oldType.handle(), to));
	}

	private Region blocks(int count, int blockLength, long stride) throws MPIException {
		return new Region(0, count, Layout.strided(new Region(0, blockLength, layout()), stride));
	}

	public static Datatype createIndexed(int[] blockLengths, int[] displacements, Datatype oldType) throws MPIException {
		Blocks b = Blocks.of(blockLengths.length, blockLengths, displacements, oldType, oldType.layout().extent());
		return create(oldType.base, b.regions(),
			(call, to) -> MPI_Type_indexed(blockLengths.length, b.counts(call), b.offsets(call), oldType.handle(), to));
	}

	public static Datatype createHIndexed(int[] blockLengths, int[] displacements, Datatype oldType) throws MPIException {
		Blocks b = Blocks.of(blockLengths.length, blockLengths, displacements, oldType, 1);
		return create(oldType.base, b.regions(),
			(call, to) -> MPI_Type_create_hindexed(blockLengths.length, b.counts(call), b.wideOffsets(call), oldType.handle(), to));
	}

	public static Datatype createStruct(int[] blockLengths, int[] displacements, Datatype[] types) throws MPIException {
		Blocks b = Blocks.of(blockLengths.length, blockLengths, displacements, types);
		return create(Base.BYTE, b.regions(),
			(call, to) -> MPI_Type_create_struct(blockLengths.length, b.counts(call), b.wideOffsets(call), b.types(call), to));
	}

	public static Datatype createResized(Datatype oldType, int lb, int extent) throws MPIException {
		return oldType.derive(new Region(0, 1, oldType.layout()), (call, to) -> MPI_Type_create_resized(oldType.handle(), lb, extent, to));
	}

	public void setName(String name) throws MPIException { Call.run(COMM_WORLD, call -> MPI_Type_set_name(handle(), call.string(name))); }

	public String getName() throws MPIException {
		return Call.getString(COMM_WORLD, MPI_MAX_OBJECT_NAME, (call, to) -> MPI_Type_get_name(handle, to, call.word(0)));
	}

	/** A duplicate gets a copy of each attribute. */
	public static int createKeyval() throws MPIException {
		return Call.getInt(COMM_WORLD, (call, to) -> MPI_Type_create_keyval(MPI_TYPE_DUP_FN, MPI_TYPE_NULL_DELETE_FN, to, 0));
	}

	public static void freeKeyval(int keyval) throws MPIException { Call.run(COMM_WORLD, call -> MPI_Type_free_keyval(call.word(keyval))); }

	/** The value must be serializable. */
	public void setAttr(int keyval, Object value) throws MPIException {
		attributes.set(COMM_WORLD, keyval, value, call -> MPI_Type_set_attr(handle(), keyval, 0));
	}

	public Object getAttr(int keyval) throws MPIException {
		return attributes.get(COMM_WORLD, keyval, (call, found) -> MPI_Type_get_attr(handle(), keyval, call.word(0), found));
	}

	public void deleteAttr(int keyval) throws MPIException { attributes.delete(COMM_WORLD, keyval, call -> MPI_Type_delete_attr(handle(), keyval)); }
}
