import mpi.*;

/** Rank 1 waits in a call, while the job ends in the way that the argument names. */
class Endings {
	public static void main(String[] args) throws Exception {
		MPI.Init(args);
		Comm world = MPI.COMM_WORLD;
		if (args[0].equals("interrupt")) Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
		world.barrier();
		if (world.getRank() == 1) world.allReduce(new int[2], 2, MPI.INT, MPI.SUM);
		switch (args[0]) {
			case "fatal" -> world.send(new int[1], 1, MPI.INT, 7, 0);
			case "short" -> world.allReduce(new int[1], 2, MPI.INT, MPI.SUM);
			case "abort" -> world.abort(42);
			case "interrupt" -> {
				System.out.println("waiting");
				world.recv(new int[1], 1, MPI.INT, 1, 0);
			}
			default -> throw new IllegalArgumentException(args[0]);
		}
	}
}
