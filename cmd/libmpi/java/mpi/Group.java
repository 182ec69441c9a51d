package mpi;

import static mpi.Abi.*;
import static mpi.MPI.COMM_WORLD;

/** An ordered set of processes. */
public final class Group implements Freeable {
	private long handle;

	Group(long handle) { this.handle = handle; }

	long handle() throws MPIException {
		if (isNull()) throw MPIException.freed(MPI_ERR_GROUP, "group");
		return handle;
	}

	public boolean isNull() { return handle == MPI_GROUP_NULL; }

	/** MPI.GROUP_EMPTY stays as it is, since the whole program shares it. */
	@Override
	public void free() throws MPIException {
		Call.run(COMM_WORLD, call -> MPI_Group_free(call.word(handle())));
		if (this != MPI.GROUP_EMPTY) handle = MPI_GROUP_NULL;
	}

	public int getSize() throws MPIException { return Call.getInt(COMM_WORLD, (call, to) -> MPI_Group_size(handle(), to)); }

	/** Returns MPI.UNDEFINED if the caller is no member. */
	public int getRank() throws MPIException { return Call.getInt(COMM_WORLD, (call, to) -> MPI_Group_rank(handle(), to)); }

	public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
		return Call.getInts(COMM_WORLD, ranks1.length,
			(call, to) -> MPI_Group_translate_ranks(group1.handle(), ranks1.length, call.ints(ranks1), group2.handle(), to));
	}

	public static int compare(Group group1, Group group2) throws MPIException {
		return Call.getInt(COMM_WORLD, (call, to) -> MPI_Group_compare(group1.handle(), group2.handle(), to));
	}

	private static Group create(Call.Query constructor) throws MPIException { return new Group(Call.getLong(COMM_WORLD, constructor)); }

	public static Group union(Group group1, Group group2) throws MPIException {
		return create((call, to) -> MPI_Group_union(group1.handle(), group2.handle(), to));
	}

	public static Group intersection(Group group1, Group group2) throws MPIException {
		return create((call, to) -> MPI_Group_intersection(group1.handle(), group2.handle(), to));
	}

	public static Group difference(Group group1, Group group2) throws MPIException {
		return create((call, to) -> MPI_Group_difference(group1.handle(), group2.handle(), to));
	}

	public Group incl(int[] ranks) throws MPIException { return create((call, to) -> MPI_Group_incl(handle(), ranks.length, call.ints(ranks), to)); }

	public Group excl(int[] ranks) throws MPIException { return create((call, to) -> MPI_Group_excl(handle(), ranks.length, call.ints(ranks), to)); }

	/** Each range is a first rank, a last one and a stride. */
	public Group rangeIncl(int[][] ranges) throws MPIException {
		return create((call, to) -> MPI_Group_range_incl(handle(), ranges.length, call.ints(flatten(ranges)), to));
	}

	public Group rangeExcl(int[][] ranges) throws MPIException {
		return create((call, to) -> MPI_Group_range_excl(handle(), ranges.length, call.ints(flatten(ranges)), to));
	}

	private static int[] flatten(int[][] ranges) {
		int[] flat = new int[Math.multiplyExact(3, ranges.length)];
		for (int i = 0; i < ranges.length; i++) System.arraycopy(Blocks.first(3, ranges[i], "a range's numbers"), 0, flat, 3 * i, 3);
		return flat;
	}
}
