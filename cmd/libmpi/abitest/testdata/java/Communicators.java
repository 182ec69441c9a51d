import java.io.NotSerializableException;
import mpi.*;

class Communicators extends Check implements Check.Body {
	public void run() throws Exception {
		duplicates();
		groups();
		grids();
		graphs();
		attributes();
		environment();
	}

	void duplicates() throws Exception {
		Intracomm later = world.iDup();
		later.setErrhandler(MPI.ERRORS_RETURN);
		equal(later.getRank(), rank);
		fails(MPI.ERR_COMM, later::barrier);
		fails(MPI.ERR_COMM, later::iDup);
		later.getRequest().waitFor();
		for (Intracomm c : new Intracomm[] {later.clone(), later.dupWithInfo(new Info()), later.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL), later}) {
			equal(Comm.compare(c, world), MPI.CONGRUENT);
			equal(c.getErrhandler(), MPI.ERRORS_RETURN);
			fails(MPI.ERR_RANK, () -> c.send(null, 0, MPI.INT, size, 0));
			c.setName("copy");
			equal(c.getName(), "copy");
			c.free();
			equal(c.isNull(), true);
		}
		equal(world.split(0, -rank).getRank(), size - 1 - rank);
		equal(world.split(MPI.UNDEFINED, 0).isNull(), true);
		equal(Intercomm.getParent().isNull(), true);
	}

	void groups() throws Exception {
		Group all = world.getGroup(), even = all.rangeIncl(new int[][] {{0, size - 1, 2}}), odd = Group.difference(all, even);
		equal(Group.compare(odd, all.rangeExcl(new int[][] {{0, size - 1, 2}})), MPI.IDENT);
		equal(Group.compare(Group.intersection(even, odd), MPI.GROUP_EMPTY), MPI.IDENT);
		equal(ints(Group.union(odd, even).getSize(), all.excl(ints(rank)).getRank(), all.incl(ints(rank)).getRank()), ints(size, MPI.UNDEFINED, 0));
		equal(Group.translateRanks(all, ints(rank), even), ints(rank % 2 == 0 ? rank / 2 : MPI.UNDEFINED));
		equal(world.create(even).isNull(), rank % 2 == 1);
		equal(world.createGroup(rank % 2 == 0 ? even : odd, 1).getRank(), rank / 2);
		tooShort(() -> all.rangeIncl(new int[][] {{0, 0}}));
	}

	void grids() throws Exception {
		int[] dims = {0, 1};
		CartComm.createDims(size, dims);
		equal(dims, ints(size, 1));
		CartComm ring = world.createCart(dims, new boolean[] {true, false}, false).dup();
		CartParms shape = ring.getTopo();
		equal(ints(ring.getTopology(), shape.getDimCount(), shape.getDim(0), shape.getCoord(0)), ints(MPI.CART, 2, size, rank));
		equal(new boolean[] {shape.getPeriod(0), shape.getPeriod(1)}, new boolean[] {true, false});
		equal(ints(ring.shift(0, 1).getRankSource(), ring.shift(0, 1).getRankDest(), ring.shift(1, 1).getRankDest()), ints(left, right, MPI.PROC_NULL));
		equal(ring.getRank(ring.getCoords(right)), right);
		equal(ring.sub(new boolean[] {false, true}).getSize(), 1);
		equal(ring.map(ints(1), new boolean[1]), rank == 0 ? 0 : MPI.UNDEFINED);
		tooShort(() -> ring.getRank(ints(0)));
		tooShort(() -> ring.sub(new boolean[1]));
		tooShort(() -> world.createCart(dims, new boolean[1], false));
	}

	void graphs() throws Exception {
		int[] index = series(size, i -> 2 * i + 2), edges = series(2 * size, i -> (i / 2 + (i % 2 == 0 ? size - 1 : 1)) % size);
		GraphComm graph = world.createGraph(index, edges, false).clone();
		GraphParms parms = graph.getDims();
		equal(series(parms.getIndexCount(), parms::getIndex), index);
		equal(series(parms.getEdgeCount(), parms::getEdge), edges);
		equal(graph.getNeighbors(rank), ints(left, right));
		equal(graph.map(index, edges), rank);
		tooShort(() -> world.createGraph(index, ints(0), false));
		tooShort(() -> world.createDistGraph(ints(rank), ints(2), ints(right), MPI.INFO_NULL, false));

		equal(edgesOf(world.createDistGraph(ints(rank), ints(1), ints(right), ints(rank + 5), MPI.INFO_NULL, false)), ints(1, left, left + 5, right, rank + 5));
		equal(edgesOf(world.createDistGraph(ints(rank), ints(1), ints(right), MPI.INFO_NULL, false)), ints(0, left, 0, right, 0));
		equal(edgesOf(world.createDistGraphAdjacent(ints(left), ints(3), ints(right), ints(3), MPI.INFO_NULL, false)), ints(1, left, 3, right, 3));
		equal(edgesOf(world.createDistGraphAdjacent(ints(left), ints(right), MPI.INFO_NULL, false)), ints(0, left, 0, right, 0));
	}

	static int[] edgesOf(GraphComm ring) throws MPIException {
		DistGraphNeighbors n = ring.getDistGraphNeighbors();
		equal(ints(ring.getTopology(), n.getInDegree(), n.getOutDegree()), ints(MPI.DIST_GRAPH, 1, 1));
		return ints(n.isWeighted() ? 1 : 0, n.getSource(0), n.getSourceWeight(0), n.getDestination(0), n.getDestinationWeight(0));
	}

	void attributes() throws Exception {
		int key = Comm.createKeyval(), typeKey = Datatype.createKeyval();
		int[] value = {1};
		world.setAttr(key, value);
		value[0] = 2;
		Comm copy = world.dup();
		world.deleteAttr(key);
		equal(new Object[] {world.getAttr(key), copy.getAttr(key)}, new Object[] {null, ints(1)});
		equal(thrown(MPIException.class, () -> world.setAttr(key, new Object())).getCause().getClass(), NotSerializableException.class);
		equal(new Object[] {world.getAttr(MPI.TAG_UB), world.getAttr(MPI.WTIME_IS_GLOBAL)}, new Object[] {Integer.MAX_VALUE, false});
		MPI.LONG.setAttr(typeKey, "long");
		equal(MPI.LONG.dup().getAttr(typeKey), "long");
		MPI.LONG.deleteAttr(typeKey);
		Comm.freeKeyval(key);
		Datatype.freeKeyval(typeKey);
	}

	void environment() throws Exception {
		Info info = new Info();
		String longest = "v".repeat(MPI.MAX_INFO_VAL - 1);
		info.set("größe", longest);
		Info copy = info.clone();
		info.delete("größe");
		equal(new Object[] {info.size(), info.get("größe"), copy.getKey(0), copy.get("größe")}, new Object[] {0, null, "größe", longest});
		thrown(IllegalArgumentException.class, () -> info.set("a\0b", "c"));
		equal(MPI.INFO_ENV.get("maxprocs"), "" + size);
		equal(MPI.INFO_ENV.get("host"), MPI.getProcessorName());
		equal(ints(MPI.getVersion().getVersion(), MPI.queryThread()), ints(5, MPI.THREAD_MULTIPLE));
		equal(MPI.isThreadMain() && MPI.getLibVersion().startsWith("shmpi ") && MPI.wtick() > 0 && MPI.wtime() <= MPI.wtime(), true);
	}
}
