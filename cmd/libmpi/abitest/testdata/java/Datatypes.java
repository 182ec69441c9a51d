import java.nio.*;
import java.util.Random;
import mpi.*;

class Datatypes extends Check implements Check.Body {
	static final Comm self = MPI.COMM_SELF;

	static class Point extends Struct {
		final int tag = addByte(), weights = setOffset(8).addDouble(2), letter = addChar();

		protected Data newData() { return new Data(); }

		class Data extends Struct.Data {
			void set(int n) {
				putByte(tag, (byte) n);
				putDouble(weights, 1, n / 2.0);
				putChar(letter, (char) ('a' + n));
			}

			String show() { return getByte(tag) + " " + getDouble(weights, 1) + " " + getChar(letter); }
		}
	}

	static class Line extends Struct {
		static final Point POINT = new Point();
		final int id = addLong(), ends = addStruct(POINT, 2);

		Line() throws MPIException {}

		protected Data newData() { return new Data(); }

		class Data extends Struct.Data {
			Point.Data end(int i) { return getData(POINT, ends, i); }
		}
	}

	public void run() throws Exception {
		units();
		structs();
		pairs();
		backwards();
		packing();
		Random random = new Random(rank);
		for (int round = 0; round < 200; round++) arraysMatchDirectBuffers(random);
	}

	static int[] measures(Datatype t) throws MPIException { return ints(t.getSize(), t.getLb(), t.getExtent(), t.getTrueLb(), t.getTrueExtent()); }

	/** Constructors take bytes where C's do, and sizes come back in units of the base type. */
	void units() throws Exception {
		equal(measures(MPI.DOUBLE_COMPLEX), ints(2, 0, 2, 0, 2));
		equal(measures(MPI.DOUBLE_INT), ints(12, 0, 16, 0, 12));
		equal(measures(Datatype.createHVector(2, 1, 16, MPI.INT)), ints(2, 0, 5, 0, 5));
		equal(measures(Datatype.createHIndexed(ints(1, 1), ints(8, 16), MPI.INT)), ints(2, 2, 3, 2, 3));
		equal(measures(Datatype.createResized(MPI.INT, 8, 16).clone()), ints(1, 2, 4, 0, 1));
		equal(measures(Datatype.createStruct(ints(1, 1), ints(8, 16), new Datatype[] {MPI.INT, MPI.INT})), ints(8, 8, 12, 8, 12));
		Datatype named = MPI.INT.dup();
		named.setName("Zähler");
		equal(named.getName(), "Zähler");
	}

	void structs() throws Exception {
		Line line = new Line();
		equal(ints(Line.POINT.getExtent(), line.getExtent()), ints(32, 72));
		thrown(AssertionError.class, line::addInt);
		ByteBuffer from = MPI.newByteBuffer(2 * 72);
		line.<Line.Data>getData(from, 1).end(1).set(rank);
		byte[] into = new byte[72];
		world.sendRecv(line.getData(from, 1).getBuffer(), 1, line.getType(), right, 0, into, 1, line.getType(), left, 0);
		equal(line.<Line.Data>getData(into).end(1).show(), left + " " + left / 2.0 + " " + (char) ('a' + left));
	}

	void pairs() throws Exception {
		byte[] shorts = new byte[16];
		ShortInt.Data second = MPI.shortInt.getData(shorts, 1);
		second.putValue((short) -rank);
		second.putIndex(rank);
		world.allReduce(shorts, 2, MPI.SHORT_INT, MPI.MINLOC);
		equal(ints(second.getValue(), second.getIndex()), ints(1 - size, size - 1));

		ByteBuffer doubles = MPI.newByteBuffer(32);
		DoubleInt.Data last = MPI.doubleInt.getData(doubles, 1);
		last.putValue(rank / 2.0);
		last.putIndex(rank);
		world.allReduce(doubles, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
		equal(last.getValue() + " " + last.getIndex(), (size - 1) / 2.0 + " " + (size - 1));

		// A reduction moves the padding too.
		tooShort(() -> world.allReduce(MPI.newByteBuffer(12), 1, MPI.DOUBLE_INT, MPI.MAXLOC));
		tooShort(() -> Comm.reduceLocal(new byte[16], new byte[12], 1, MPI.LONG_INT.dup(), MPI.MAXLOC));

		double[] i = {0, 1}, product = {9, 9, 2, 3};
		Comm.reduceLocal(i, DoubleComplex.get(product, 1).getBuffer(), 1, MPI.DOUBLE_COMPLEX, MPI.PROD);
		equal(DoubleComplex.get(product, 1).getReal(), -3.0);
		equal(product, new double[] {9, 9, -3, 2});
	}

	/** A slice may reach back into what it was cut from, and no further. */
	void backwards() throws Exception {
		Datatype reversed = committed(Datatype.createVector(3, 1, -1, MPI.INT));
		int[] array = new int[4];
		IntBuffer buffer = direct(0, 0, 0, 0);
		self.sendRecv(ints(1, 2, 3), 3, MPI.INT, 0, 0, MPI.slice(array, 2), 1, reversed, 0, 0);
		self.sendRecv(MPI.slice(array, 2), 1, reversed, 0, 0, MPI.slice(buffer, 3), 1, reversed, 0, 0);
		equal(array, ints(3, 2, 1, 0));
		equal(contents(buffer), ints(0, 3, 2, 1));
		Datatype last = committed(Datatype.createHIndexed(ints(1), ints(-4), MPI.INT));
		self.sendRecv(MPI.slice(buffer, 4), 1, last, 0, 0, MPI.slice(array, 4), 1, last, 0, 0);
		equal(array[3], 1);
		tooShort(() -> self.send(MPI.slice(array, 1), 1, reversed, 0, 0));
		tooShort(() -> self.send(MPI.slice(buffer, 1), 1, reversed, 0, 0));
		tooShort(() -> self.send(ByteBuffer.allocateDirect(64), 1, reversed, 0, 0));
	}

	void packing() throws Exception {
		byte[] packed = new byte[1 + world.packSize(2, MPI.INT) + world.packSize(1, MPI.DOUBLE)];
		int end = world.pack(new double[] {0.5}, 1, MPI.DOUBLE, packed, world.pack(ints(1, 2), 2, MPI.INT, packed, 1));
		equal(end, packed.length);
		tooShort(() -> world.pack(ints(1), 1, MPI.INT, packed, end - 3));
		tooShort(() -> world.unpack(packed, -1, ints(0), 1, MPI.INT));
		IntBuffer ints = direct(0, 0);
		double[] half = {0};
		equal(world.unpack(packed, world.unpack(packed, 1, ints, 2, MPI.INT), half, 1, MPI.DOUBLE), end);
		equal(new Object[] {contents(ints), half}, new Object[] {ints(1, 2), new double[] {0.5}});
	}

	/** Returns a type whose entries do not overlap, and may be out of order. */
	static Datatype randomType(Random random, int depth) throws MPIException {
		if (depth == 0) return MPI.INT;
		Datatype old = randomType(random, depth - 1);
		int extent = 4 * old.getExtent(), n = 1 + random.nextInt(3), gap = random.nextInt(2) * random.nextInt(12);
		return switch (random.nextInt(7)) {
			case 0 -> Datatype.createContiguous(n, old);
			case 1 -> Datatype.createVector(n, 2, 2 + gap, old);
			case 2 -> Datatype.createHVector(n, 1, extent + 4 * gap, old);
			case 3 -> Datatype.createIndexed(ints(n, 0, 1), ints(1 + gap, 0, 0), old);
			case 4 -> Datatype.createHIndexed(ints(1, n), ints(n * extent + 4 * gap, 0), old);
			case 5 -> Datatype.createResized(old, 0, extent + 4 * gap);
			default -> old.dup();
		};
	}

	/** The library follows the type itself in a direct buffer, and the binding does in an array. The message may end anywhere. */
	void arraysMatchDirectBuffers(Random random) throws Exception {
		Datatype type = committed(randomType(random, 1 + random.nextInt(3)));
		int count = 1 + random.nextInt(3), length = (count - 1) * type.getExtent() + type.getTrueLb() + type.getTrueExtent();
		int[] message = series(random.nextInt(count * type.getSize() + 1), i -> i + 1), array = series(length, i -> -i);
		IntBuffer buffer = direct(array);
		self.sendRecv(message, message.length, MPI.INT, 0, 0, buffer, count, type, 0, 0);
		self.sendRecv(message, message.length, MPI.INT, 0, 0, array, count, type, 0, 0);
		equal(array, contents(buffer));

		int[] fromArray = new int[count * type.getSize()], fromBuffer = fromArray.clone();
		self.sendRecv(array, count, type, 0, 0, fromArray, fromArray.length, MPI.INT, 0, 0);
		self.sendRecv(buffer, count, type, 0, 0, fromBuffer, fromBuffer.length, MPI.INT, 0, 0);
		equal(fromArray, fromBuffer);
		tooShort(() -> self.recv(MPI.slice(buffer, 1), count, type, 0, 0));
		tooShort(() -> self.recv(new int[length - 1], count, type, 0, 0));
		type.free();
	}
}
