package mpi;

import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * A table that keeps requests from the collector while the library uses their buffers. Taking a place costs one atomic
 * operation, and leaving it none; under a lock, the two would take as long as a short message.
 */
final class Roots {
	private static volatile Roots newest = new Roots(256, null);

	private final AtomicReferenceArray<Request> places;
	/** It may still hold requests, and so stays reachable. Each table is twice as large as the last. */
	private final Roots older;

	// Threads race on these two, which only guide the search.
	private int cursor;
	private int passed; // places found taken in this round of the table

	private Roots(int size, Roots older) {
		places = new AtomicReferenceArray<>(size);
		this.older = older;
	}

	static void add(Request request) {
		for (Roots table = newest; !table.tryAdd(request); table = newest) {
			if (table.passed > table.places.length() / 2) grow(table);
		}
	}

	private boolean tryAdd(Request request) {
		int place = cursor++ & (places.length() - 1);
		if (place == 0) passed = 0;
		if (!places.compareAndSet(place, null, request)) {
			passed++;
			return false;
		}
		request.roots = this;
		request.place = place;
		return true;
	}

	private static synchronized void grow(Roots full) {
		if (newest == full) newest = new Roots(2 * full.places.length(), full);
	}

	/** The request need not be in a table. */
	static void remove(Request request) {
		if (request.roots instanceof Roots table) table.places.setRelease(request.place, null);
		request.roots = null;
	}
}
