import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import mpi.*;

/** What the test programs share. Its main runs those that the arguments name, one after another, and prints "ok". */
class Check {
	static final Intracomm world = MPI.COMM_WORLD;
	static int rank, size, left, right;

	interface Body {
		void run() throws Exception;
	}

	public static void main(String[] args) throws Exception {
		fails(MPI.ERR_OTHER, world::getRank);
		equal(MPI.isInitialized(), false);
		equal(MPI.InitThread(args, MPI.THREAD_MULTIPLE), MPI.THREAD_MULTIPLE);
		rank = world.getRank();
		size = world.getSize();
		left = (rank + size - 1) % size;
		right = (rank + 1) % size;
		for (String name : args) {
			((Body) Class.forName(name).getDeclaredConstructor().newInstance()).run();
			world.setErrhandler(MPI.ERRORS_ARE_FATAL);
			world.barrier();
		}
		MPI.Finalize();
		equal(MPI.isFinalized(), true);
		fails(MPI.ERR_OTHER, world::barrier);
		System.out.println("ok");
	}

	static void equal(Object got, Object want) {
		if (Objects.deepEquals(got, want)) return;
		throw new AssertionError("got " + Arrays.deepToString(new Object[] {got}) + ", want " + Arrays.deepToString(new Object[] {want}));
	}

	static <T extends Throwable> T thrown(Class<T> kind, Body body) {
		try {
			body.run();
		} catch (Throwable t) {
			if (kind.isInstance(t)) return kind.cast(t);
			throw new AssertionError("want " + kind.getName(), t);
		}
		throw new AssertionError("nothing was thrown, want " + kind.getName());
	}

	static void fails(int errorClass, Body body) {
		MPIException e = thrown(MPIException.class, body);
		if (e.getErrorClass() != errorClass) throw new AssertionError("want the error class " + errorClass, e);
	}

	static void tooShort(Body body) { thrown(ArrayIndexOutOfBoundsException.class, body); }

	static int[] ints(int... values) { return values; }

	static int[] series(int count, IntUnaryOperator value) { return IntStream.range(0, count).map(value).toArray(); }

	static IntBuffer direct(int... values) { return MPI.newIntBuffer(values.length).put(0, values); }

	static int[] contents(IntBuffer buffer) { return series(buffer.capacity(), buffer::get); }

	static Datatype committed(Datatype type) throws MPIException {
		type.commit();
		return type;
	}
}
