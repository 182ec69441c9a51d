package mpi;

import java.nio.ByteBuffer;

/**
 * The function of an {@link Op}, which sets each element of inOut to {@code in op inOut}. Override either method.
 * It may run on any thread that is in a call of MPI, and cannot communicate.
 */
public abstract class UserFunction {
	public UserFunction() {}

	/** Takes arrays of the datatype's base type: of bytes for a struct. They are copies, so the other method is quicker. */
	public void call(Object inVec, Object inOutVec, int count, Datatype datatype) throws MPIException {
		throw new UnsupportedOperationException(getClass().getName() + " overrides neither call for these elements");
	}

	/** Takes direct buffers in the native order, which are good only until it returns. The first is read-only. */
	public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
		callOnArrays(in, inOut, count, datatype);
	}

	final void callOnArrays(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
		Object result = datatype.base.toArray(inOut);
		call(datatype.base.toArray(in), result, count, datatype);
		datatype.base.copy(result, inOut);
	}
}
