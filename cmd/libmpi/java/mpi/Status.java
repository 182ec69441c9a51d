package mpi;

import static mpi.Abi.*;

/** What is known of a message or a request. */
public final class Status {
	static final int BYTES = MPI_F_STATUS_SIZE * Integer.BYTES;

	// The eight ints of an MPI_Status, in pairs. The first three are the source, the tag and the error.
	private long word0, word1, word2, word3;
	private final int index;

	Status(long address, int index) {
		load(address);
		this.index = index;
	}

	static long room(Call call) {
		long address = call.room(BYTES);
		clear(address, 1);
		return address;
	}

	/** The library sets a status's error field only if there is an error. */
	static void clear(long address, int count) {
		for (int i = 0; i < count; i++) Memory.putLong(address + (long) i * BYTES + Long.BYTES, MPI_SUCCESS);
	}

	private void load(long address) {
		word0 = Memory.getLong(address);
		word1 = Memory.getLong(address + Long.BYTES);
		word2 = Memory.getLong(address + 2 * Long.BYTES);
		word3 = Memory.getLong(address + 3 * Long.BYTES);
	}

	private long copy(Call call) { return call.longs(new long[] {word0, word1, word2, word3}); }

	public int getSource() { return (int) word0; }

	public int getTag() { return (int) (word0 >> Integer.SIZE); }

	public int getError() { return (int) word1; }

	/** The request's place in the array that was given to a call such as {@link Request#waitAnyStatus}. */
	public int getIndex() { return index; }

	public int getCount(Datatype datatype) throws MPIException {
		return Call.getInt(MPI.COMM_WORLD, (call, to) -> MPI_Get_count(copy(call), datatype.handle(), to));
	}

	public int getElements(Datatype datatype) throws MPIException {
		return Call.getInt(MPI.COMM_WORLD, (call, to) -> MPI_Get_elements(copy(call), datatype.handle(), to));
	}

	public Count getElementsX(Datatype datatype) throws MPIException {
		return new Count(Call.getLong(MPI.COMM_WORLD, (call, to) -> MPI_Get_elements_x(copy(call), datatype.handle(), to)));
	}

	public boolean isCancelled() throws MPIException { return Call.getInt(MPI.COMM_WORLD, (call, to) -> MPI_Test_cancelled(copy(call), to)) != 0; }

	public void setElements(Datatype datatype, int count) throws MPIException { setElementsX(datatype, new Count(count)); }

	public void setElementsX(Datatype datatype, Count count) throws MPIException {
		change((call, status) -> MPI_Status_set_elements_x(status, datatype.handle(), count.getCount()));
	}

	public void setCancelled(boolean flag) throws MPIException { change((call, status) -> MPI_Status_set_cancelled(status, flag)); }

	private void change(Call.Query change) throws MPIException {
		try (Call call = new Call(MPI.COMM_WORLD)) {
			long status = copy(call);
			call.check(change.run(call, status));
			load(status);
		}
	}
}
