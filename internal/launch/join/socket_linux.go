package join

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// Sockets are made by hand because package net would link every rank against libc.

func newSocket(flags int) (int, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC|flags, 0)
	return fd, os.NewSyscallError("socket", err)
}

// retry repeats a system call for as long as a signal interrupts it.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// checkPeer refuses a peer that does not run as the given user.
func checkPeer(fd, uid int) error {
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return os.NewSyscallError("getsockopt", err)
	}
	if int(peer.Uid) != uid {
		return fmt.Errorf("the program and its launcher run as different users (%d and %d)", uid, peer.Uid)
	}
	return nil
}

func send(fd int, p packet, descriptors ...int) error {
	var rights []byte
	if len(descriptors) > 0 {
		rights = unix.UnixRights(descriptors...)
	}
	return os.NewSyscallError("sendmsg", retry(func() error {
		return unix.Sendmsg(fd, p.encode(), rights, nil, unix.MSG_NOSIGNAL)
	}))
}

// receive blocks for one packet and up to two descriptors, which are close-on-exec.
// The caller owns the descriptors even when there is an error.
func receive(fd int) (p packet, descriptors []int, err error) {
	data, control := make([]byte, maxPacket+1), make([]byte, unix.CmsgSpace(2*4))
	var n, controlLen int
	err = retry(func() (err error) {
		n, controlLen, _, _, err = unix.Recvmsg(fd, data, control, unix.MSG_CMSG_CLOEXEC)
		return err
	})
	if err != nil {
		return packet{}, nil, os.NewSyscallError("recvmsg", err)
	}
	if n == 0 {
		return packet{}, nil, io.EOF
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlLen])
	if err == nil && len(messages) > 0 {
		descriptors, err = unix.ParseUnixRights(&messages[0])
	}
	if err == nil {
		p, err = decode(data[:n])
	}
	return p, descriptors, err
}

// KillOnHangup makes the kernel send SIGKILL to a process, or to the group -pid, when
// the other end of this pipe closes. No code has to run for that, so it holds
// however busy or dead either side is. A write to the pipe has the same effect.
func KillOnHangup(pipe, pid int) error {
	for _, step := range [][2]int{{unix.F_SETOWN, pid}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
		if _, err := unix.FcntlInt(uintptr(pipe), step[0], step[1]); err != nil {
			return os.NewSyscallError("fcntl", err)
		}
	}
	return nil
}

// closeAll is for descriptors with nothing to flush, where close has no failure worth knowing.
func closeAll(descriptors ...int) {
	for _, fd := range descriptors {
		_ = unix.Close(fd)
	}
}
