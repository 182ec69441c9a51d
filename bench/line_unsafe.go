package main

import "unsafe"

func lanesIn(mem []byte) *lanes {
	_ = mem[unsafe.Sizeof(lanes{})-1]
	return (*lanes)(unsafe.Pointer(&mem[0]))
}
