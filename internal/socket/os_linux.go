package socket

import (
	"errors"
	"hash/fnv"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ThisHost is the host of this process.
var ThisHost = sync.OnceValue(func() Host {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/net")
	hash := fnv.New64a()
	hash.Write(append(boot, namespace...))
	return Host{hash.Sum64(), uint64(os.Geteuid())}
})

func control(conn syscall.Conn, f func(fd int) error) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	if controlErr := raw.Control(func(fd uintptr) { err = f(int(fd)) }); controlErr != nil {
		return controlErr
	}
	return err
}

func sameUser(conn *net.UnixConn) (same bool, err error) {
	err = control(conn, func(fd int) error {
		peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
		same = err == nil && int(peer.Uid) == os.Geteuid()
		return os.NewSyscallError("getsockopt", err)
	})
	return same, err
}

// expectAnswers ends a connection whose other host has answered nothing for Silence, whether or not data is on its way.
func expectAnswers(conn *net.TCPConn) error {
	idle := Silence / 4
	probes := net.KeepAliveConfig{Enable: true, Idle: idle, Interval: time.Second, Count: int((Silence - idle) / time.Second)}
	return errors.Join(conn.SetKeepAliveConfig(probes), setUserTimeout(conn, Silence))
}

// waitForReader lets an outbound socket keep its data for any time. The kernel would count a receiver
// that is stopped, and whose window is full, as one that does not answer. The inbound socket notices a dead host.
func waitForReader(conn *net.TCPConn) error { return setUserTimeout(conn, 0) }

func setUserTimeout(conn *net.TCPConn, limit time.Duration) error {
	return control(conn, func(fd int) error {
		return os.NewSyscallError("setsockopt", unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_USER_TIMEOUT, int(limit.Milliseconds())))
	})
}

func hungUp(conn syscall.Conn) bool        { return shows(conn, unix.POLLRDHUP) }
func hasDialer(listener syscall.Conn) bool { return shows(listener, unix.POLLIN) }

// shows also reports true for a socket that has failed or been closed.
func shows(conn syscall.Conn, event int16) bool {
	state := []unix.PollFd{{Events: event}}
	err := control(conn, func(fd int) error {
		state[0].Fd = int32(fd)
		_, _ = unix.Poll(state, 0) // a failure leaves no events
		return nil
	})
	return err != nil || state[0].Revents != 0
}

// unacknowledged reports whether a live TCP connection holds bytes that the other host has not confirmed.
func unacknowledged(fd int) bool {
	info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO)
	return err == nil && info.State != unix.BPF_TCP_CLOSE && (info.Unacked > 0 || info.Notsent_bytes > 0)
}

func rights(file *os.File) []byte { return unix.UnixRights(int(file.Fd())) }

var rightsSize = unix.CmsgSpace(4)

// fileIn returns nil unless the control data holds just one descriptor.
func fileIn(oob []byte) (file *os.File) {
	messages, _ := unix.ParseSocketControlMessage(oob)
	if len(messages) == 0 {
		return nil
	}
	fds, _ := unix.ParseUnixRights(&messages[0])
	if len(fds) == 1 {
		return os.NewFile(uintptr(fds[0]), "passed descriptor")
	}
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
	return nil
}
