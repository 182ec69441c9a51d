package mpi;

import static mpi.Abi.*;
import static mpi.Allocations.allocate;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** MPI's constants, its start and end, and the making of buffers. */
public final class MPI {
	public static final Errhandler ERRORS_ARE_FATAL = new Errhandler(true), ERRORS_ABORT = new Errhandler(true), ERRORS_RETURN = new Errhandler(false);

	public static final Intracomm COMM_WORLD = new Intracomm(MPI_COMM_WORLD, ERRORS_ARE_FATAL), COMM_SELF = new Intracomm(MPI_COMM_SELF, ERRORS_ARE_FATAL);
	public static final Request REQUEST_NULL = new Request(COMM_WORLD);
	public static final Group GROUP_EMPTY = new Group(MPI_GROUP_EMPTY);
	public static final Info INFO_ENV = new Info(MPI_INFO_ENV), INFO_NULL = new Info(MPI_INFO_NULL);

	public static final Op MAX = new Op(MPI_MAX), MIN = new Op(MPI_MIN), SUM = new Op(MPI_SUM), PROD = new Op(MPI_PROD),
		LAND = new Op(MPI_LAND), LOR = new Op(MPI_LOR), LXOR = new Op(MPI_LXOR), BAND = new Op(MPI_BAND), BOR = new Op(MPI_BOR), BXOR = new Op(MPI_BXOR),
		MINLOC = new Op(MPI_MINLOC), MAXLOC = new Op(MPI_MAXLOC), REPLACE = new Op(MPI_REPLACE), NO_OP = new Op(MPI_NO_OP);

	/** MIN and MAX take it as unsigned, as with Open MPI. */
	public static final Datatype BYTE = new Datatype(MPI_UINT8_T, Base.BYTE);
	public static final Datatype BOOLEAN = new Datatype(MPI_UINT8_T, Base.BOOLEAN), CHAR = new Datatype(MPI_UINT16_T, Base.CHAR),
		SHORT = new Datatype(MPI_INT16_T, Base.SHORT), INT = new Datatype(MPI_INT32_T, Base.INT), LONG = new Datatype(MPI_INT64_T, Base.LONG),
		FLOAT = new Datatype(MPI_FLOAT, Base.FLOAT), FLOAT_COMPLEX = new Datatype(MPI_C_FLOAT_COMPLEX, Base.FLOAT),
		DOUBLE = new Datatype(MPI_DOUBLE, Base.DOUBLE), DOUBLE_COMPLEX = new Datatype(MPI_C_DOUBLE_COMPLEX, Base.DOUBLE),
		PACKED = new Datatype(MPI_PACKED, Base.BYTE), DATATYPE_NULL = new Datatype(MPI_DATATYPE_NULL, Base.BYTE);

	/** A value and an index, for MINLOC and MAXLOC. The struct of the same name below reads and writes them. */
	public static final Datatype INT2 = Datatype.pair(MPI_2INT, Integer.BYTES), SHORT_INT = Datatype.pair(MPI_SHORT_INT, Short.BYTES),
		LONG_INT = Datatype.pair(MPI_LONG_INT, Long.BYTES), FLOAT_INT = Datatype.pair(MPI_FLOAT_INT, Float.BYTES),
		DOUBLE_INT = Datatype.pair(MPI_DOUBLE_INT, Double.BYTES);
	public static final Int2 int2 = new Int2();
	public static final ShortInt shortInt = new ShortInt();
	public static final LongInt longInt = new LongInt();
	public static final FloatInt floatInt = new FloatInt();
	public static final DoubleInt doubleInt = new DoubleInt();

	public static final int ANY_SOURCE = MPI_ANY_SOURCE, ANY_TAG = MPI_ANY_TAG, PROC_NULL = MPI_PROC_NULL, UNDEFINED = MPI_UNDEFINED,
		ROOT = MPI_ROOT;
	public static final int THREAD_SINGLE = MPI_THREAD_SINGLE, THREAD_FUNNELED = MPI_THREAD_FUNNELED, THREAD_SERIALIZED = MPI_THREAD_SERIALIZED,
		THREAD_MULTIPLE = MPI_THREAD_MULTIPLE;
	public static final int IDENT = MPI_IDENT, CONGRUENT = MPI_CONGRUENT, SIMILAR = MPI_SIMILAR, UNEQUAL = MPI_UNEQUAL;
	public static final int GRAPH = MPI_GRAPH, DIST_GRAPH = MPI_DIST_GRAPH, CART = MPI_CART;
	public static final int TAG_UB = MPI_TAG_UB, HOST = MPI_HOST, IO = MPI_IO, WTIME_IS_GLOBAL = MPI_WTIME_IS_GLOBAL, APPNUM = MPI_APPNUM,
		LASTUSEDCODE = MPI_LASTUSEDCODE, UNIVERSE_SIZE = MPI_UNIVERSE_SIZE, KEYVAL_INVALID = MPI_KEYVAL_INVALID;
	public static final int VERSION = MPI_VERSION, SUBVERSION = MPI_SUBVERSION, BSEND_OVERHEAD = MPI_BSEND_OVERHEAD,
		MAX_OBJECT_NAME = MPI_MAX_OBJECT_NAME, MAX_PORT_NAME = MPI_MAX_PORT_NAME, MAX_INFO_KEY = MPI_MAX_INFO_KEY, MAX_INFO_VAL = MPI_MAX_INFO_VAL;

	/** No call of this package takes these. */
	public static final int WIN_BASE = MPI_WIN_BASE, WIN_SIZE = MPI_WIN_SIZE, WIN_DISP_UNIT = MPI_WIN_DISP_UNIT,
		MAX_DATAREP_STRING = MPI_MAX_DATAREP_STRING, ORDER_C = MPI_ORDER_C, ORDER_FORTRAN = MPI_ORDER_FORTRAN, DISTRIBUTE_BLOCK = MPI_DISTRIBUTE_BLOCK,
		DISTRIBUTE_CYCLIC = MPI_DISTRIBUTE_CYCLIC, DISTRIBUTE_NONE = MPI_DISTRIBUTE_NONE, DISTRIBUTE_DFLT_DARG = MPI_DISTRIBUTE_DFLT_DARG,
		MODE_CREATE = MPI_MODE_CREATE, MODE_RDONLY = MPI_MODE_RDONLY, MODE_WRONLY = MPI_MODE_WRONLY, MODE_RDWR = MPI_MODE_RDWR,
		MODE_DELETE_ON_CLOSE = MPI_MODE_DELETE_ON_CLOSE, MODE_UNIQUE_OPEN = MPI_MODE_UNIQUE_OPEN, MODE_EXCL = MPI_MODE_EXCL,
		MODE_APPEND = MPI_MODE_APPEND, MODE_SEQUENTIAL = MPI_MODE_SEQUENTIAL, DISPLACEMENT_CURRENT = (int) MPI_DISPLACEMENT_CURRENT, SEEK_SET = MPI_SEEK_SET,
		SEEK_CUR = MPI_SEEK_CUR, SEEK_END = MPI_SEEK_END, MODE_NOCHECK = MPI_MODE_NOCHECK, MODE_NOPRECEDE = MPI_MODE_NOPRECEDE,
		MODE_NOPUT = MPI_MODE_NOPUT, MODE_NOSTORE = MPI_MODE_NOSTORE, MODE_NOSUCCEED = MPI_MODE_NOSUCCEED, LOCK_EXCLUSIVE = MPI_LOCK_EXCLUSIVE,
		LOCK_SHARED = MPI_LOCK_SHARED;

	public static final int SUCCESS = MPI_SUCCESS, ERR_BUFFER = MPI_ERR_BUFFER, ERR_COUNT = MPI_ERR_COUNT, ERR_TYPE = MPI_ERR_TYPE,
		ERR_TAG = MPI_ERR_TAG, ERR_COMM = MPI_ERR_COMM, ERR_RANK = MPI_ERR_RANK, ERR_REQUEST = MPI_ERR_REQUEST, ERR_ROOT = MPI_ERR_ROOT,
		ERR_GROUP = MPI_ERR_GROUP, ERR_OP = MPI_ERR_OP, ERR_TOPOLOGY = MPI_ERR_TOPOLOGY, ERR_DIMS = MPI_ERR_DIMS, ERR_ARG = MPI_ERR_ARG,
		ERR_UNKNOWN = MPI_ERR_UNKNOWN, ERR_TRUNCATE = MPI_ERR_TRUNCATE, ERR_OTHER = MPI_ERR_OTHER, ERR_INTERN = MPI_ERR_INTERN,
		ERR_IN_STATUS = MPI_ERR_IN_STATUS, ERR_PENDING = MPI_ERR_PENDING, ERR_ACCESS = MPI_ERR_ACCESS, ERR_AMODE = MPI_ERR_AMODE,
		ERR_ASSERT = MPI_ERR_ASSERT, ERR_BAD_FILE = MPI_ERR_BAD_FILE, ERR_BASE = MPI_ERR_BASE, ERR_CONVERSION = MPI_ERR_CONVERSION,
		ERR_DISP = MPI_ERR_DISP, ERR_DUP_DATAREP = MPI_ERR_DUP_DATAREP, ERR_FILE_EXISTS = MPI_ERR_FILE_EXISTS, ERR_FILE_IN_USE = MPI_ERR_FILE_IN_USE,
		ERR_FILE = MPI_ERR_FILE, ERR_INFO_KEY = MPI_ERR_INFO_KEY, ERR_INFO_NOKEY = MPI_ERR_INFO_NOKEY, ERR_INFO_VALUE = MPI_ERR_INFO_VALUE,
		ERR_INFO = MPI_ERR_INFO, ERR_IO = MPI_ERR_IO, ERR_KEYVAL = MPI_ERR_KEYVAL, ERR_LOCKTYPE = MPI_ERR_LOCKTYPE, ERR_NAME = MPI_ERR_NAME,
		ERR_NO_MEM = MPI_ERR_NO_MEM, ERR_NOT_SAME = MPI_ERR_NOT_SAME, ERR_NO_SPACE = MPI_ERR_NO_SPACE, ERR_NO_SUCH_FILE = MPI_ERR_NO_SUCH_FILE,
		ERR_PORT = MPI_ERR_PORT, ERR_PROC_ABORTED = MPI_ERR_PROC_ABORTED, ERR_QUOTA = MPI_ERR_QUOTA, ERR_READ_ONLY = MPI_ERR_READ_ONLY,
		ERR_RMA_CONFLICT = MPI_ERR_RMA_CONFLICT, ERR_RMA_SYNC = MPI_ERR_RMA_SYNC, ERR_SERVICE = MPI_ERR_SERVICE, ERR_SIZE = MPI_ERR_SIZE,
		ERR_SPAWN = MPI_ERR_SPAWN, ERR_UNSUPPORTED_DATAREP = MPI_ERR_UNSUPPORTED_DATAREP, ERR_UNSUPPORTED_OPERATION = MPI_ERR_UNSUPPORTED_OPERATION,
		ERR_WIN = MPI_ERR_WIN, ERR_LASTCODE = MPI_ERR_LASTCODE;
	/** The standard has no such class, so it is the nearest. */
	public static final int ERR_SYSRESOURCE = MPI_ERR_NO_MEM;

	private enum Phase { BEFORE, RUNNING, FINALIZED }

	private static volatile Phase phase = Phase.BEFORE;
	private static volatile byte[] attached;

	public MPI() {}

	/** Returns the arguments as they are. */
	public static String[] Init(String[] args) throws MPIException {
		InitThread(args, THREAD_SINGLE);
		return args;
	}

	/** Every level is granted, and any thread may call at any of them. */
	public static synchronized int InitThread(String[] args, int required) throws MPIException {
		if (phase != Phase.BEFORE) throw new MPIException(MPI_ERR_OTHER, "MPI can be initialized only once");
		long provided = Memory.allocate(Integer.BYTES);
		MPI_Init_thread(0, 0, required, provided); // a failure ends the process, since no handler can be set yet
		Memory.free(provided);
		MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
		MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
		phase = Phase.RUNNING;
		return required;
	}

	public static void Finalize() throws MPIException {
		try (Call call = Call.communicating(COMM_WORLD)) {
			Request.freeOrphans(call);
			phase = Phase.FINALIZED;
			call.check(MPI_Finalize());
		}
	}

	public static boolean isInitialized() throws MPIException { return phase != Phase.BEFORE; }

	public static boolean isFinalized() throws MPIException { return phase == Phase.FINALIZED; }

	/** The library would end the process. */
	static void requireRunning() throws MPIException {
		if (phase != Phase.RUNNING) throw new MPIException(MPI_ERR_OTHER, phase == Phase.BEFORE ? "called before MPI.Init" : "called after MPI.Finalize");
	}

	static void abort(int code) {
		System.out.flush();
		System.err.flush();
		MPI_Abort(MPI_COMM_WORLD, code);
	}

	interface Result<T> {
		T get() throws MPIException;
	}

	/** It is for the methods whose signatures allow no MPIException. */
	static <T> T unchecked(Result<T> result) {
		try {
			return result.get();
		} catch (MPIException e) {
			throw new RuntimeException(e.getMessage(), e);
		}
	}

	public static int queryThread() throws MPIException { return Call.getInt(COMM_WORLD, (call, to) -> MPI_Query_thread(to)); }

	public static boolean isThreadMain() throws MPIException { return Call.getInt(COMM_WORLD, (call, to) -> MPI_Is_thread_main(to)) != 0; }

	public static double wtime() throws MPIException { return MPI_Wtime(); }

	public static double wtick() throws MPIException { return MPI_Wtick(); }

	public static Version getVersion() { return new Version(VERSION, SUBVERSION); }

	public static String getLibVersion() {
		long text = Memory.allocate(Integer.BYTES + MPI_MAX_LIBRARY_VERSION_STRING);
		try {
			MPI_Get_library_version(text + Integer.BYTES, text);
			return Memory.ALL.getString(text + Integer.BYTES);
		} finally {
			Memory.free(text);
		}
	}

	public static String getProcessorName() throws MPIException {
		return Call.getString(COMM_WORLD, MPI_MAX_PROCESSOR_NAME, (call, to) -> MPI_Get_processor_name(to, call.word(0)));
	}

	public static void pControl(int level, Object obj) { MPI_Pcontrol(level); }

	/** Only the array's length is used. */
	public static void attachBuffer(byte[] buffer) throws MPIException {
		try (Call call = Call.communicating(COMM_WORLD)) {
			long memory = Memory.allocate(buffer.length);
			int code = MPI_Buffer_attach(memory, buffer.length);
			if (code != MPI_SUCCESS) Memory.free(memory);
			call.check(code);
			attached = buffer;
		}
	}

	static boolean hasAttachedBuffer() { return attached != null; }

	/** Waits for the buffered sends, and returns the array that was attached, or null. */
	public static byte[] detachBuffer() throws MPIException {
		try (Call call = Call.communicating(COMM_WORLD)) {
			byte[] buffer = attached;
			attached = null;
			Memory.free(call.get((c, to) -> MPI_Buffer_detach(to, c.word(0))));
			return buffer;
		}
	}

	// Direct buffers, in the native order

	public static ByteBuffer newByteBuffer(int capacity) { return allocate(capacity, Byte.BYTES); }

	public static CharBuffer newCharBuffer(int capacity) { return allocate(capacity, Character.BYTES).asCharBuffer(); }

	public static ShortBuffer newShortBuffer(int capacity) { return allocate(capacity, Short.BYTES).asShortBuffer(); }

	public static IntBuffer newIntBuffer(int capacity) { return allocate(capacity, Integer.BYTES).asIntBuffer(); }

	public static LongBuffer newLongBuffer(int capacity) { return allocate(capacity, Long.BYTES).asLongBuffer(); }

	public static FloatBuffer newFloatBuffer(int capacity) { return allocate(capacity, Float.BYTES).asFloatBuffer(); }

	public static DoubleBuffer newDoubleBuffer(int capacity) { return allocate(capacity, Double.BYTES).asDoubleBuffer(); }

	// Slices, which share a buffer's or an array's memory from an offset on

	public static ByteBuffer slice(ByteBuffer buf, int offset) { return Buffers.from(buf, offset, ByteOrder.nativeOrder()); }

	public static CharBuffer slice(CharBuffer buf, int offset) { return (CharBuffer) Buffers.from(buf, offset); }

	public static ShortBuffer slice(ShortBuffer buf, int offset) { return (ShortBuffer) Buffers.from(buf, offset); }

	public static IntBuffer slice(IntBuffer buf, int offset) { return (IntBuffer) Buffers.from(buf, offset); }

	public static LongBuffer slice(LongBuffer buf, int offset) { return (LongBuffer) Buffers.from(buf, offset); }

	public static FloatBuffer slice(FloatBuffer buf, int offset) { return (FloatBuffer) Buffers.from(buf, offset); }

	public static DoubleBuffer slice(DoubleBuffer buf, int offset) { return (DoubleBuffer) Buffers.from(buf, offset); }

	public static ByteBuffer slice(byte[] buf, int offset) { return slice(ByteBuffer.wrap(buf), offset); }

	public static CharBuffer slice(char[] buf, int offset) { return slice(CharBuffer.wrap(buf), offset); }

	public static ShortBuffer slice(short[] buf, int offset) { return slice(ShortBuffer.wrap(buf), offset); }

	public static IntBuffer slice(int[] buf, int offset) { return slice(IntBuffer.wrap(buf), offset); }

	public static LongBuffer slice(long[] buf, int offset) { return slice(LongBuffer.wrap(buf), offset); }

	public static FloatBuffer slice(float[] buf, int offset) { return slice(FloatBuffer.wrap(buf), offset); }

	public static DoubleBuffer slice(double[] buf, int offset) { return slice(DoubleBuffer.wrap(buf), offset); }
}
