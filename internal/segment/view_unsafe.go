package segment

import "unsafe"

const mailboxSize = int(unsafe.Sizeof(Mailbox{}))

// View lays a T over the start of mem, which is aligned for it. T holds no Go pointers.
func View[T any](mem []byte) *T {
	_ = mem[unsafe.Sizeof(*new(T))-1]
	return (*T)(unsafe.Pointer(unsafe.SliceData(mem)))
}

func mailboxes(mem []byte, n int) []Mailbox { return unsafe.Slice(View[Mailbox](mem), n) }
