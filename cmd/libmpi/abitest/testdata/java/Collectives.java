import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.*;

/** Makes each collective on arrays, on direct buffers and nonblocking, and then with each buffer one element too short. */
class Collectives extends Check implements Check.Body {
	static final Datatype INT = MPI.INT;
	static final Op SUM = MPI.SUM;

	/** A buffer's contents before the call and after it. It is exactly as long as the call needs. */
	record Buf(int[] before, int[] after) {}

	static Buf kept(int... values) { return new Buf(values, values); }

	static Buf gets(int... values) { return new Buf(series(values.length, i -> -1), values); }

	static int triangle(int n) { return n * (n + 1) / 2; }

	public void run() throws Exception {
		world.setErrhandler(MPI.ERRORS_RETURN);
		movement();
		reductions();
		neighbours();
		if (size > 1) twoGroups();
		world.iBarrier().waitFor();
	}

	void movement() throws Exception {
		int root = size - 1;
		boolean isRoot = rank == root;
		int[] ranks = series(size, i -> i), ones = series(size, i -> 1), ownOnly = series(size, i -> i == rank ? i : -1);
		// The v calls go backwards, with gaps.
		int[] displs = series(size, i -> 2 * (size - 1 - i)), spread = series(2 * size - 1, i -> i % 2 == 0 ? size - 1 - i / 2 : -1);
		Buf spreadInPlace = new Buf(series(spread.length, i -> spread[i] == rank ? rank : -1), spread);

		call(world, "bcast", isRoot ? kept(4, 5) : gets(4, 5), 2, INT, root);
		call(world, "gather", kept(rank), 1, INT, isRoot ? gets(ranks) : null, 1, isRoot ? INT : null, root);
		call(world, "gather", isRoot ? new Buf(ownOnly, ranks) : kept(rank), 1, INT, root);
		call(world, "gatherv", kept(rank), 1, INT, isRoot ? gets(spread) : null, isRoot ? ones : null, isRoot ? displs : null, INT, root);
		call(world, "gatherv", isRoot ? new Object[] {spreadInPlace, ones, displs, INT, root} : new Object[] {kept(rank), 1, INT, root});
		call(world, "scatter", isRoot ? kept(ranks) : null, 1, INT, gets(rank), 1, INT, root);
		call(world, "scatter", isRoot ? kept(ranks) : gets(rank), 1, INT, root);
		call(world, "scatterv", isRoot ? kept(spread) : null, ones, displs, INT, gets(rank), 1, INT, root);
		call(world, "scatterv", isRoot ? new Object[] {kept(spread), ones, displs, INT, root} : new Object[] {gets(rank), 1, INT, root});
		call(world, "allGather", kept(rank), 1, INT, gets(ranks), 1, INT);
		call(world, "allGather", new Buf(ownOnly, ranks), 1, INT);
		call(world, "allGatherv", kept(rank), 1, INT, gets(spread), ones, displs, INT);
		call(world, "allGatherv", spreadInPlace, ones, displs, INT);
		call(world, "allToAll", kept(series(size, i -> 10 * rank + i)), 1, INT, gets(series(size, i -> 10 * i + rank)), 1, INT);
		Buf mine = kept(series(size, i -> rank));
		call(world, "allToAllv", mine, ones, ranks, INT, gets(spread), ones, displs, INT);
		Datatype[] types = new Datatype[size];
		Arrays.fill(types, INT);
		call(world, "allToAllw", mine, ones, series(size, i -> 4 * i), types, gets(spread), ones, series(size, i -> 4 * displs[i]), types);
	}

	void reductions() throws Exception {
		int own = rank + 1, all = triangle(size);
		call(world, "reduce", kept(own), rank == 0 ? gets(all) : null, 1, INT, SUM, 0);
		call(world, "reduce", new Buf(ints(own), ints(rank == 0 ? all : own)), 1, INT, SUM, 0);
		call(world, "allReduce", kept(own, 1), gets(all, size), 2, INT, SUM);
		call(world, "allReduce", new Buf(ints(own), ints(size)), 1, INT, MPI.MAX);
		call(world, "scan", kept(own), gets(triangle(own)), 1, INT, SUM);
		call(world, "scan", new Buf(ints(own), ints(triangle(own))), 1, INT, SUM);
		call(world, "exScan", kept(own), rank == 0 ? null : gets(triangle(rank)), 1, INT, SUM);
		call(world, "exScan", new Buf(ints(own), ints(rank == 0 ? own : triangle(rank))), 1, INT, SUM);
		int[] operand = series(size, i -> own * i), ones = series(size, i -> 1), inPlace = series(size, i -> i == 0 ? all * rank : operand[i]);
		call(world, "reduceScatter", kept(operand), gets(all * rank), ones, INT, SUM);
		call(world, "reduceScatter", new Buf(operand, inPlace), ones, INT, SUM);
		call(world, "reduceScatterBlock", kept(operand), gets(all * rank), 1, INT, SUM);
		call(world, "reduceScatterBlock", new Buf(operand, inPlace), 1, INT, SUM);
		IntBuffer twice = direct(own);
		world.allReduce(twice, twice, 1, INT, SUM);
		equal(twice.get(0), all);
		int[] untouched = {-1};
		world.exScan(ints(own), untouched, 1, INT, SUM);
		equal(untouched[0], rank == 0 ? -1 : triangle(rank));
	}

	void neighbours() throws Exception {
		CartComm line = world.createCart(ints(size), new boolean[] {false}, false);
		int below = rank - 1, above = rank + 1 < size ? rank + 1 : -1;
		call(line, "neighborAllGather", kept(rank), 1, INT, gets(below, above), 1, INT);
		call(line, "neighborAllGatherv", kept(rank), 1, INT, gets(above, -1, below), ints(1, 1), ints(2, 0), INT);
		call(line, "neighborAllToAll", kept(rank, rank), 1, INT, gets(below, above), 1, INT);
		call(line, "neighborAllToAllv", kept(rank, 0, rank), ints(1, 1), ints(0, 2), INT, gets(above, below), ints(1, 1), ints(1, 0), INT);
		line.free();
	}

	/** Rank 0 faces all the others. */
	void twoGroups() throws Exception {
		Intracomm side = world.split(Math.min(rank, 1), 0);
		Intercomm inter = world.createIntercomm(side, 0, rank == 0 ? 1 : 0, 3);
		int[] others = series(size - 1, i -> i + 1);
		call(inter, "gather", rank == 0 ? null : kept(rank), 1, INT, rank == 0 ? gets(others) : null, 1, INT, rank == 0 ? MPI.ROOT : 0);
		call(inter, "allGather", kept(rank), 1, INT, rank == 0 ? gets(others) : gets(0), 1, INT);
		int[] got = {rank};
		inter.bcast(rank > 1 ? null : got, 1, INT, rank == 0 ? 0 : rank == 1 ? MPI.ROOT : MPI.PROC_NULL);
		equal(got[0], Math.max(rank, 1));
		equal(inter.getRemoteSize(), rank == 0 ? size - 1 : 1);
		equal(inter.merge(rank == 0).getRank(), left);
	}

	static void call(Comm comm, String name, Object... arguments) throws Exception {
		String nonblocking = "i" + Character.toUpperCase(name.charAt(0)) + name.substring(1);
		invoke(comm, name, false, -1, arguments);
		invoke(comm, name, true, -1, arguments);
		invoke(comm, nonblocking, true, -1, arguments);
		// Every rank has a buffer, so all refuse the call: once for their first, and once for their last.
		int[] buffers = Arrays.stream(series(arguments.length, i -> i)).filter(i -> arguments[i] instanceof Buf).toArray();
		for (int cut : ints(buffers[0], buffers[buffers.length - 1])) {
			tooShort(() -> invoke(comm, name, false, cut, arguments));
			tooShort(() -> invoke(comm, name, true, cut, arguments));
			tooShort(() -> invoke(comm, nonblocking, true, cut, arguments));
		}
	}

	static void invoke(Comm comm, String name, boolean isDirect, int cut, Object[] arguments) throws Exception {
		Object[] given = arguments.clone();
		for (int i = 0; i < given.length; i++) {
			if (!(given[i] instanceof Buf buf)) continue;
			int[] values = Arrays.copyOf(buf.before, buf.before.length - (i == cut ? 1 : 0));
			given[i] = isDirect ? direct(values) : values;
		}
		Method method = Arrays.stream(comm.getClass().getMethods())
			.filter(m -> m.getName().equals(name) && m.getParameterCount() == given.length).findFirst().orElseThrow();
		try {
			if (method.invoke(comm, given) instanceof Request request) request.waitFor();
		} catch (InvocationTargetException e) {
			throw (Exception) e.getCause();
		}
		for (int i = 0; i < given.length; i++) {
			if (arguments[i] instanceof Buf buf) equal(new Object[] {name, isDirect ? contents((IntBuffer) given[i]) : given[i]}, new Object[] {name, buf.after});
		}
	}
}
