import java.lang.reflect.Array;
import java.nio.*;
import mpi.*;

class Messages extends Check implements Check.Body {
	public void run() throws Exception {
		arrays();
		slices();
		modes();
		completion();
		persistent();
		probes();
	}

	/** A short message leaves the rest of a longer buffer alone. */
	void arrays() throws Exception {
		Object[][] cases = {
			{MPI.BYTE, new byte[] {-1, 2, 9}}, {MPI.BOOLEAN, new boolean[] {true, false, true}}, {MPI.CHAR, new char[] {'\u20ac', 'b', 'z'}},
			{MPI.SHORT, new short[] {-1, 2, 9}}, {MPI.INT, ints(-1, 2, 9)}, {MPI.LONG, new long[] {Long.MIN_VALUE, 2, 9}},
			{MPI.FLOAT, new float[] {0.5f, 2, 9}}, {MPI.DOUBLE, new double[] {0.1, 2, 9}},
		};
		for (Object[] c : cases) {
			Datatype type = (Datatype) c[0];
			Object got = Array.newInstance(c[1].getClass().componentType(), 3);
			Array.set(got, 2, Array.get(c[1], 2));
			Status status = world.sendRecv(c[1], 2, type, right, 5, got, 3, type, MPI.ANY_SOURCE, 5);
			equal(got, c[1]);
			equal(ints(status.getSource(), status.getTag(), status.getCount(type), status.getError()), ints(left, 5, 2, MPI.SUCCESS));
			world.barrier();
		}
		int[] large = series(300_000, i -> i + rank);
		world.sendRecvReplace(large, large.length, MPI.INT, right, 0, left, 0);
		equal(large, series(large.length, i -> i + left));
		equal(world.recv(null, 0, MPI.DATATYPE_NULL, MPI.PROC_NULL, 0).getSource(), MPI.PROC_NULL);
	}

	void slices() throws Exception {
		IntBuffer from = direct(1, 2, 3, 4).position(1).limit(2);
		int[] into = new int[5];
		world.sendRecv(MPI.slice(from, 2), 2, MPI.INT, right, 0, MPI.slice(into, 3), 2, MPI.INT, left, 0);
		world.sendRecv(from.asReadOnlyBuffer(), 3, MPI.INT, right, 0, into, 3, MPI.INT, left, 0); // from index 0, past the limit
		equal(into, ints(1, 2, 3, 3, 4));
		equal(ints(from.position(), from.limit()), ints(1, 2));
	}

	void modes() throws Exception {
		int[] large = series(100_000, i -> i), got = new int[large.length];
		world.bSend(ints(7), 1, MPI.INT, right, 0); // a short one needs no buffer
		byte[] room = new byte[4 * large.length + MPI.BSEND_OVERHEAD];
		MPI.attachBuffer(room);
		world.bSend(large, large.length, MPI.INT, right, 0);
		equal(world.recv(got, got.length, MPI.INT, left, 0).getCount(MPI.INT), 1);
		world.recv(got, got.length, MPI.INT, left, 0);
		equal(got, large);
		equal(MPI.detachBuffer() == room, true);

		IntBuffer into = MPI.newIntBuffer(5);
		Request[] receives = new Request[5];
		for (int i = 0; i < 5; i++) receives[i] = world.iRecv(MPI.slice(into, i), 1, MPI.INT, left, i);
		world.barrier();
		world.sSend(ints(1), 1, MPI.INT, right, 0);
		world.rSend(ints(2), 1, MPI.INT, right, 1);
		world.isSend(direct(3), 1, MPI.INT, right, 2).waitFor();
		world.irSend(direct(4), 1, MPI.INT, right, 3).waitFor();
		world.ibSend(direct(5), 1, MPI.INT, right, 4).free();
		equal(Request.waitAllStatus(receives)[4].getTag(), 4);
		equal(contents(into), ints(1, 2, 3, 4, 5));
	}

	void completion() throws Exception {
		Comm self = MPI.COMM_SELF;
		Request[] r = {MPI.REQUEST_NULL, null, null, null, MPI.REQUEST_NULL};
		for (int i = 1; i <= 3; i++) r[i] = self.iRecv(direct(0), 1, MPI.INT, 0, i);
		equal(Request.testAnyStatus(r), null);
		equal(Request.testAny(r), MPI.UNDEFINED);
		equal(Request.testSome(r), ints());
		equal(Request.testAll(r), false);
		equal(r[1].getStatus(), null);
		self.send(ints(0), 1, MPI.INT, 0, 2);
		while (r[2].getStatus() == null) Thread.yield();
		equal(r[2].isNull(), false);
		equal(Request.waitAny(r), 2);
		equal(r[2].isNull(), true);
		self.send(ints(0), 1, MPI.INT, 0, 3);
		Status[] some = Request.waitSomeStatus(r);
		equal(ints(some.length, some[0].getIndex(), some[0].getTag()), ints(1, 3, 3));
		r[1].cancel();
		equal(r[1].waitStatus().isCancelled(), true);
		equal(Request.waitSome(r), null);
		equal(Request.waitAny(r), MPI.UNDEFINED);
		equal(Request.testAll(r), true);
		r[1].free();

		some[0].setElements(MPI.SHORT, 6);
		some[0].setCancelled(true);
		equal(ints(some[0].getCount(MPI.INT), some[0].getCount(MPI.LONG), some[0].getTag()), ints(3, MPI.UNDEFINED, 3));
		equal(some[0].getElementsX(MPI.BYTE), new Count(12));
		equal(some[0].isCancelled(), true);
	}

	void persistent() throws Exception {
		IntBuffer from = direct(0), into = direct(0);
		Prequest[] pair = {world.recvInit(into, 1, MPI.INT, left, 0), world.sSendInit(from, 1, MPI.INT, right, 0)};
		for (int round = 0; round < 3; round++) {
			from.put(0, 10 * round + rank);
			Prequest.startAll(pair);
			Request.waitAll(pair);
			equal(into.get(0), 10 * round + left);
		}
		for (Prequest request : pair) request.free();
		fails(MPI.ERR_REQUEST, pair[0]::start);
	}

	void probes() throws Exception {
		Message message = new Message();
		equal(world.iProbe(left, 9), null);
		equal(message.imProbe(left, 9, world), null);
		world.barrier();
		world.send(ints(rank, 1), 2, MPI.INT, right, 9);
		world.send(ints(rank, 2), 2, MPI.INT, right, 9);
		equal(world.probe(left, 9).getCount(MPI.INT), 2);
		int[] first = new int[2];
		message.mProbe(left, 9, world);
		message.mRecv(first, 2, MPI.INT);
		equal(first, ints(left, 1));
		fails(MPI.ERR_REQUEST, () -> message.mRecv(first, 2, MPI.INT));
		while (message.imProbe(left, 9, world) == null) Thread.yield();
		IntBuffer second = direct(0, 0);
		message.imRecv(second, 2, MPI.INT).waitFor();
		equal(contents(second), ints(left, 2));
		message.mProbe(MPI.PROC_NULL, 0, world);
		equal(message.isNoProc(), true);
	}
}
