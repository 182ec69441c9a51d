package mpi;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Finds the C library, and links its functions. */
@SuppressWarnings("restricted")
final class Library {
	private static final String NAME = "libmpi_abi.so.1";
	private static final SymbolLookup SYMBOLS = open();

	private Library() {}

	private static SymbolLookup open() {
		try {
			Path jar = Path.of(Library.class.getProtectionDomain().getCodeSource().getLocation().toURI()).toRealPath();
			return SymbolLookup.libraryLookup(jar.resolveSibling(NAME), Arena.global());
		} catch (URISyntaxException | IOException | IllegalArgumentException e) {
			throw new UnsatisfiedLinkError("mpi.jar needs " + NAME + " beside it, so link to the jar and do not copy it. " + e.getMessage());
		}
	}

	/**
	 * Returns a function that takes only longs. On amd64 and arm64 an int, a handle and a pointer are all passed in a word,
	 * and each new signature would cost the JVM milliseconds. A lookup in the library finds libc's functions too.
	 */
	static MethodHandle link(String name, Class<?> result, int words) {
		MemorySegment function = SYMBOLS.find(name).orElseThrow(() -> new UnsatisfiedLinkError(NAME + " has no " + name));
		MemoryLayout returned = result == int.class ? JAVA_INT : result == long.class ? JAVA_LONG : JAVA_DOUBLE;
		return Linker.nativeLinker().downcallHandle(function, FunctionDescriptor.of(returned, longs(words)));
	}

	/** Returns the address of a C function that calls a method whose parameters are longs. It lasts for ever. */
	static long export(MethodHandle method) {
		FunctionDescriptor descriptor = FunctionDescriptor.ofVoid(longs(method.type().parameterCount()));
		return Linker.nativeLinker().upcallStub(method, descriptor, Arena.global()).address();
	}

	private static MemoryLayout[] longs(int count) {
		MemoryLayout[] layouts = new MemoryLayout[count];
		Arrays.fill(layouts, JAVA_LONG);
		return layouts;
	}

	/**
	 * Calls a function on a platform thread. A virtual thread that waited in native code would keep its carrier,
	 * and a rank that is bound to one CPU has no other.
	 */
	static int callAside(MethodHandle function, Object... words) {
		try {
			return CompletableFuture.supplyAsync(() -> call(function, words), Aside.THREADS).join();
		} catch (CompletionException e) {
			throw unchecked(e.getCause());
		}
	}

	private static int call(MethodHandle function, Object[] words) {
		try {
			return (int) function.invokeWithArguments(words);
		} catch (Throwable thrown) {
			throw unchecked(thrown);
		}
	}

	private static final class Aside {
		static final Executor THREADS = Executors.newCachedThreadPool(Thread.ofPlatform().daemon().name("mpi-wait-", 0).factory());
	}

	/** A downcall throws only what the JVM does, such as StackOverflowError. */
	static RuntimeException unchecked(Throwable thrown) {
		if (thrown instanceof Error error) throw error;
		return (RuntimeException) thrown;
	}
}
