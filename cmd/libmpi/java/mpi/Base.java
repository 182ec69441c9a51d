package mpi;

import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** The Java primitive that a datatype is made of. A datatype reports its sizes in these, and an operator gets arrays of them. */
enum Base {
	BYTE(JAVA_BYTE), BOOLEAN(JAVA_BOOLEAN), CHAR(JAVA_CHAR_UNALIGNED), SHORT(JAVA_SHORT_UNALIGNED), INT(JAVA_INT_UNALIGNED),
	LONG(JAVA_LONG_UNALIGNED), FLOAT(JAVA_FLOAT_UNALIGNED), DOUBLE(JAVA_DOUBLE_UNALIGNED);

	final int bytes;
	private final ValueLayout layout;

	Base(ValueLayout layout) {
		this.layout = layout;
		bytes = (int) layout.byteSize();
	}

	Object toArray(ByteBuffer from) {
		int length = from.capacity() / bytes;
		Object array = Array.newInstance(layout.carrier(), length);
		if (array instanceof boolean[] booleans) {
			for (int i = 0; i < length; i++) booleans[i] = from.get(i) != 0;
		} else {
			MemorySegment.copy(Buffers.whole(from), layout, 0, array, 0, length);
		}
		return array;
	}

	void copy(Object array, ByteBuffer to) {
		if (array instanceof boolean[] booleans) {
			for (int i = 0; i < booleans.length; i++) to.put(i, (byte) (booleans[i] ? 1 : 0));
		} else {
			MemorySegment.copy(array, 0, Buffers.whole(to), layout, 0, Array.getLength(array));
		}
	}
}
