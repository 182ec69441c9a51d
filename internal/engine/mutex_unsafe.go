package engine

import "unsafe"

// bytes is the memory of m. It needs no lock.
func (m *Mutex) bytes() []byte { return unsafe.Slice((*byte)(unsafe.Pointer(m)), unsafe.Sizeof(*m)) }
