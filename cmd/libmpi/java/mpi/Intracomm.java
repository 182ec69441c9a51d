package mpi;

import static mpi.Abi.*;
import static mpi.Collective.*;
import static mpi.Info.hints;

import java.nio.Buffer;
import java.util.Arrays;

/** A communicator within one group. A rank that a constructor leaves out gets an object whose {@link #isNull} is true. */
public class Intracomm extends Comm {
	Intracomm(long handle, Errhandler errhandler) { super(handle, errhandler); }

	@Override
	Intracomm like(long other) { return new Intracomm(other, errhandler); }

	@Override
	public Intracomm clone() { return (Intracomm) super.clone(); }

	@Override
	public Intracomm dup() throws MPIException { return (Intracomm) super.dup(); }

	@Override
	public Intracomm iDup() throws MPIException { return (Intracomm) super.iDup(); }

	@Override
	public Intracomm dupWithInfo(Info info) throws MPIException { return (Intracomm) super.dupWithInfo(info); }

	public final Intracomm split(int colour, int key) throws MPIException { return child((call, to) -> MPI_Comm_split(handle(), colour, key, to)); }

	/** The type is Comm.TYPE_SHARED or MPI.UNDEFINED. */
	public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
		return child((call, to) -> MPI_Comm_split_type(handle(), splitType == TYPE_SHARED ? MPI_COMM_TYPE_SHARED : splitType, key, hints(info), to));
	}

	public final Intracomm create(Group group) throws MPIException { return child((call, to) -> MPI_Comm_create(handle(), group.handle(), to)); }

	/** Only the group's members call it. */
	public final Intracomm createGroup(Group group, int tag) throws MPIException {
		try (Call call = Call.communicating(this)) {
			return new Intracomm(call.get((c, to) -> MPI_Comm_create_group(handle(), group.handle(), tag, to)), errhandler);
		}
	}

	private Intracomm child(Call.Query constructor) throws MPIException { return new Intracomm(construct(this, constructor), errhandler); }

	// Topologies

	public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
		Call.Query create = (call, to) -> MPI_Cart_create(handle(), dims.length, call.ints(dims), call.flags(periods, dims.length, "periods"), reorder, to);
		return new CartComm(construct(this, create), errhandler);
	}

	public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
		return graph((call, to) -> MPI_Graph_create(handle(), index.length, call.ints(index), GraphComm.edges(call, index, edges), reorder, to));
	}

	public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder)
		throws MPIException {
		return graph((call, to) -> {
			int[] counts = Blocks.first(sources.length, degrees, "degrees");
			long edges = Arrays.stream(counts).filter(count -> count > 0).asLongStream().sum();
			return MPI_Dist_graph_create(handle(), sources.length, call.ints(sources), call.ints(counts), call.ints(destinations, edges, "destinations"),
				weights(call, weights, edges), hints(info), reorder, to);
		});
	}

	public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder) throws MPIException {
		return createDistGraph(sources, degrees, destinations, null, info, reorder);
	}

	public final GraphComm createDistGraphAdjacent(int[] sources, int[] sourceWeights, int[] destinations, int[] destWeights, Info info, boolean reorder)
		throws MPIException {
		return graph((call, to) -> MPI_Dist_graph_create_adjacent(handle(), sources.length, call.ints(sources), weights(call, sourceWeights, sources.length),
			destinations.length, call.ints(destinations), weights(call, destWeights, destinations.length), hints(info), reorder, to));
	}

	public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder) throws MPIException {
		return createDistGraphAdjacent(sources, null, destinations, null, info, reorder);
	}

	private GraphComm graph(Call.Query constructor) throws MPIException { return new GraphComm(construct(this, constructor), errhandler); }

	private static long weights(Call call, int[] weights, long edges) { return weights == null ? MPI_UNWEIGHTED : call.ints(weights, edges, "weights"); }

	// Scans

	public final void scan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.scan(sendbuf, recvbuf, count, type, op); }
	}

	public final Request iScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.scan(sendbuf, recvbuf, count, type, op); }
	}

	public final void scan(Object buf, int count, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.scan(IN_PLACE, buf, count, type, op); }
	}

	public final Request iScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.scan(IN_PLACE, buf, count, type, op); }
	}

	public final void exScan(Object sendbuf, Object recvbuf, int count, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.exScan(sendbuf, recvbuf, count, type, op); }
	}

	public final Request iExScan(Buffer sendbuf, Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.exScan(sendbuf, recvbuf, count, type, op); }
	}

	public final void exScan(Object buf, int count, Datatype type, Op op) throws MPIException {
		try (var c = blocking(this)) { c.exScan(IN_PLACE, buf, count, type, op); }
	}

	public final Request iExScan(Buffer buf, int count, Datatype type, Op op) throws MPIException {
		try (var c = nonblocking(this)) { return c.exScan(IN_PLACE, buf, count, type, op); }
	}

	// Ports and names

	public static String openPort() throws MPIException { return openPort(MPI.INFO_NULL); }

	public static String openPort(Info info) throws MPIException {
		return Call.getString(MPI.COMM_WORLD, MPI_MAX_PORT_NAME, (call, to) -> MPI_Open_port(hints(info), to));
	}

	public static void closePort(String name) throws MPIException { Call.run(MPI.COMM_WORLD, call -> MPI_Close_port(call.string(name))); }

	public final Intercomm accept(String port, int root) throws MPIException { return accept(port, MPI.INFO_NULL, root); }

	public final Intercomm accept(String port, Info info, int root) throws MPIException {
		return connected((call, to) -> getRank() == root
			? MPI_Comm_accept(call.string(port), hints(info), root, handle(), to)
			: MPI_Comm_accept(0, MPI_INFO_NULL, root, handle(), to));
	}

	public final Intercomm connect(String port, int root) throws MPIException { return connect(port, MPI.INFO_NULL, root); }

	public final Intercomm connect(String port, Info info, int root) throws MPIException {
		return connected((call, to) -> getRank() == root
			? MPI_Comm_connect(call.string(port), hints(info), root, handle(), to)
			: MPI_Comm_connect(0, MPI_INFO_NULL, root, handle(), to));
	}

	private Intercomm connected(Call.Query constructor) throws MPIException { return new Intercomm(construct(this, constructor), errhandler); }

	public static void publishName(String service, String port) throws MPIException { publishName(service, MPI.INFO_NULL, port); }

	public static void publishName(String service, Info info, String port) throws MPIException {
		Call.run(MPI.COMM_WORLD, call -> MPI_Publish_name(call.string(service), hints(info), call.string(port)));
	}

	public static void unpublishName(String service, String port) throws MPIException { unpublishName(service, MPI.INFO_NULL, port); }

	public static void unpublishName(String service, Info info, String port) throws MPIException {
		Call.run(MPI.COMM_WORLD, call -> MPI_Unpublish_name(call.string(service), hints(info), call.string(port)));
	}

	public static String lookupName(String service) throws MPIException { return lookupName(service, MPI.INFO_NULL); }

	public static String lookupName(String service, Info info) throws MPIException {
		return Call.getString(MPI.COMM_WORLD, MPI_MAX_PORT_NAME, (call, to) -> MPI_Lookup_name(call.string(service), hints(info), to));
	}

	// Spawning

	/** The arguments and the error codes may be null. */
	public final Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes) throws MPIException {
		return spawnMultiple(new String[] {command}, new String[][] {argv}, new int[] {maxprocs}, new Info[] {info}, root, errcodes);
	}

	/** All processes start or none does, so the error codes are filled in here, where their number is known to fit. */
	public final Intercomm spawnMultiple(String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root, int[] errcodes) throws MPIException {
		if (errcodes != null) Arrays.fill(errcodes, MPI_ERR_SPAWN);
		Intercomm children = connected((call, to) -> {
			if (getRank() != root) return MPI_Comm_spawn_multiple(0, 0, MPI_ARGVS_NULL, 0, 0, root, handle(), to, MPI_ERRCODES_IGNORE);
			int n = commands.length;
			long[] lists = new long[n], infos = new long[n];
			for (int i = 0; i < n; i++) {
				lists[i] = call.strings(argv == null || argv[i] == null ? new String[0] : argv[i]);
				infos[i] = hints(info == null ? null : info[i]);
			}
			return MPI_Comm_spawn_multiple(n, call.strings(commands), call.longs(lists), call.ints(maxprocs, n, "maxprocs"), call.longs(infos),
				root, handle(), to, MPI_ERRCODES_IGNORE);
		});
		if (errcodes != null) Arrays.fill(errcodes, MPI_SUCCESS);
		return children;
	}
}
