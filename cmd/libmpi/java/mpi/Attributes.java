package mpi;

import static mpi.Abi.*;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The values of an object's attributes. They are stored serialized, so each reader gets a copy of what was set, as with Open MPI.
 * The library checks the keys, and knows which attributes the object has.
 */
final class Attributes {
	private final Map<Integer, byte[]> values = new ConcurrentHashMap<>();

	/** The action sets the library's attribute. */
	void set(Comm comm, int key, Object value, Call.Action action) throws MPIException {
		var bytes = new ByteArrayOutputStream();
		try (var out = new ObjectOutputStream(bytes)) {
			out.writeObject(value);
		} catch (IOException e) {
			throw new MPIException(e);
		}
		Call.run(comm, action);
		values.put(key, bytes.toByteArray());
	}

	/** The query gives the library's flag. Returns null if there is no such attribute. */
	Object get(Comm comm, int key, Call.Query query) throws MPIException {
		if (Call.getInt(comm, query) == 0 || !(values.get(key) instanceof byte[] bytes)) return null;
		try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
			return in.readObject();
		} catch (IOException | ClassNotFoundException e) {
			throw new MPIException(e);
		}
	}

	void delete(Comm comm, int key, Call.Action action) throws MPIException {
		Call.run(comm, action);
		values.remove(key);
	}

	void copyTo(Attributes duplicate) { duplicate.values.putAll(values); }

	static boolean isPredefined(int key) { return key >= MPI_TAG_UB && key <= MPI_UNIVERSE_SIZE; }

	static Object getPredefined(Comm comm, int key) throws MPIException {
		long address = Call.getLong(comm, (call, to) -> MPI_Comm_get_attr(comm.handle(), key, to, call.word(0)));
		if (address == 0) return null;
		if (key == MPI_WTIME_IS_GLOBAL) return Memory.getInt(address) != 0;
		return Memory.getInt(address);
	}
}
