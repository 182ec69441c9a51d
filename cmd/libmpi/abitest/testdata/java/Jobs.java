import mpi.*;

/** Spawns Java ranks, which then connect to a published port. */
class Jobs extends Check implements Check.Body {
	static final String JAVA = System.getProperty("java.home") + "/bin/java", SERVICE = "jobs test", ARGUMENT = "two words";

	public void run() throws Exception {
		world.setErrhandler(MPI.ERRORS_RETURN);
		int[] codes = {-1, -1};
		fails(MPI.ERR_SPAWN, () -> world.spawn("/no/such/program", null, 2, MPI.INFO_NULL, 0, codes));
		equal(codes, ints(MPI.ERR_SPAWN, MPI.ERR_SPAWN));

		String port = rank == 0 ? Intracomm.openPort() : null;
		if (rank == 0) Intracomm.publishName(SERVICE, port);
		String[] arguments = {"Jobs", ARGUMENT};
		Intercomm children = rank == 0
			? world.spawnMultiple(new String[] {JAVA, JAVA}, new String[][] {arguments, arguments}, ints(1, 1), new Info[] {MPI.INFO_NULL, new Info()}, 0, codes)
			: world.spawnMultiple(null, null, null, null, 0, codes);
		equal(codes, ints(MPI.SUCCESS, MPI.SUCCESS));
		equal(children.merge(false).getSize(), size + 2);

		Intercomm clients = world.accept(port, 0);
		int[] apps = new int[2];
		clients.allGather(null, 0, MPI.INT, apps, 1, MPI.INT);
		equal(apps, ints(0, 1));
		clients.disconnect();
		equal(clients.isNull(), true);
		if (rank == 0) {
			Intracomm.unpublishName(SERVICE, port);
			Intracomm.closePort(port);
			fails(MPI.ERR_NAME, () -> Intracomm.lookupName(SERVICE));
		}
	}

	/** This is the child. */
	public static void main(String[] args) throws Exception {
		equal(MPI.Init(args), new String[] {ARGUMENT});
		Intercomm parent = Intercomm.getParent();
		equal(parent.merge(true).getRank(), parent.getRemoteSize() + world.getRank());
		Intercomm.getParent().setErrhandler(MPI.ERRORS_RETURN);
		fails(MPI.ERR_TAG, () -> parent.send(null, 0, MPI.INT, 0, -7));
		Intercomm server = world.connect(Intracomm.lookupName(SERVICE), 0);
		server.allGather(ints((Integer) world.getAttr(MPI.APPNUM)), 1, MPI.INT, null, 0, MPI.INT);
		server.disconnect();
		MPI.Finalize();
	}
}
