// Package socket connects two processes that know one secret, whichever jobs and hosts they are in.
//
// On one machine it uses an abstract Unix socket, and between machines TCP. Both ends first state their version.
// Two processes of one user on one machine then compare the secret, and can pass each other descriptors. Any others
// speak TLS, in which each proves that it holds a key made from the secret.
//
// Between machines a connection is two TCP sockets, one for each direction. When a process ends, the kernel still sends
// what it wrote, but not from a socket at which anything arrives: that one is reset, and its bytes are lost.
package socket

import (
	"fmt"
	"net/netip"
)

// A Host is a set of processes that can share memory: those of one user on one machine.
type Host struct {
	Machine uint64 // a kernel and a network namespace
	User    uint64
}

// An Address is all that it takes to reach a listener, and to be let in. It has no pointers, so it travels as it is.
type Address struct {
	Host   Host
	Name   uint64 // of the Unix socket
	Secret [32]byte
	IP     [16]byte
	Port   uint64 // 0 if the listener serves its own machine only
}

// TCP is not valid if the listener serves its own machine only.
func (a *Address) TCP() netip.AddrPort {
	if a.Port == 0 {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(netip.AddrFrom16(a.IP).Unmap(), uint16(a.Port))
}

func (a *Address) unix() string { return fmt.Sprintf("@shmpi-peer-%016x", a.Name) }
