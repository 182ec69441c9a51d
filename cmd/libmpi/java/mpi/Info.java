package mpi;

import static mpi.Abi.*;
import static mpi.MPI.COMM_WORLD;

/** Hints, as pairs of a key and a value. */
public final class Info implements Freeable, Cloneable {
	private long handle;

	public Info() throws MPIException { this(Call.getLong(COMM_WORLD, (call, to) -> MPI_Info_create(to))); }

	Info(long handle) { this.handle = handle; }

	private long handle() throws MPIException {
		if (isNull()) throw MPIException.freed(MPI_ERR_INFO, "info object");
		return handle;
	}

	/** It is for a call that takes MPI.INFO_NULL, or null, to mean no hints. */
	static long hints(Info info) throws MPIException { return info == null || info == MPI.INFO_NULL ? MPI_INFO_NULL : info.handle(); }

	public boolean isNull() { return handle == MPI_INFO_NULL; }

	@Override
	public void free() throws MPIException {
		Call.run(COMM_WORLD, call -> MPI_Info_free(call.word(handle())));
		handle = MPI_INFO_NULL;
	}

	public void set(String key, String value) throws MPIException {
		Call.run(COMM_WORLD, call -> MPI_Info_set(handle(), call.string(key), call.string(value)));
	}

	/** Returns null if there is no such key. */
	public String get(String key) throws MPIException {
		try (Call call = new Call(COMM_WORLD)) {
			long value = call.room(MPI_MAX_INFO_VAL + 1), found = call.word(0);
			return call.intAt(found, MPI_Info_get(handle(), call.string(key), MPI_MAX_INFO_VAL, value, found)) == 0 ? null : Memory.ALL.getString(value);
		}
	}

	public void delete(String key) throws MPIException { Call.run(COMM_WORLD, call -> MPI_Info_delete(handle(), call.string(key))); }

	public int size() throws MPIException { return Call.getInt(COMM_WORLD, (call, to) -> MPI_Info_get_nkeys(handle(), to)); }

	public String getKey(int i) throws MPIException {
		return Call.getString(COMM_WORLD, MPI_MAX_INFO_KEY + 1, (call, to) -> MPI_Info_get_nthkey(handle(), i, to));
	}

	public Info dup() throws MPIException { return new Info(Call.getLong(COMM_WORLD, (call, to) -> MPI_Info_dup(handle(), to))); }

	/** Like {@link #dup}, but an error is a RuntimeException. */
	@Override
	public Info clone() { return MPI.unchecked(this::dup); }
}
