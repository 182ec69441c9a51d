package mpi;

/** An object that holds something of the library's until the program frees it. The collector does not. */
public interface Freeable {
	void free() throws MPIException;
}
