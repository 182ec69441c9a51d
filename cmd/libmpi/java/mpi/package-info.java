/**
 * MPI for Java, with the classes and methods of Open MPI 5.0's package of this name. Each method does what the MPI standard
 * says of the function that it is named after.
 *
 * <p>A buffer is an array of primitives or a {@link java.nio.Buffer}, and starts at its index 0, whatever its position.
 * Nonblocking and persistent calls take only direct buffers. A collective that takes one buffer where MPI has two works in place.
 *
 * <p>The public classes are thin. Below them:
 * <ul>
 * <li>{@code Abi}, which is generated, has the C library's functions, and {@code Library} links them;
 * <li>a {@code Call} holds the native memory of one call, and checks each buffer against its {@code Region};
 * <li>{@code Staging} copies arrays, since the collector may move them while a call waits;
 * <li>{@code Mode}, {@code Collective} and {@code Completion} make the calls that send, that all ranks share, and that wait;
 * <li>a {@code Reduction} runs one of the program's operators.
 * </ul>
 */
package mpi;
