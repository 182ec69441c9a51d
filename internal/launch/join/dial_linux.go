package join

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/sys/nofork"
)

// A Ticket is a rank's membership of its job. It lasts as long as the process.
// Any goroutine may call its methods.
type Ticket struct {
	Rank int
	Assignment
	Segment *os.File // the shared memory of this host's ranks; the caller may close it
	Wish    Wish

	finalizes bool
	served    chan struct{} // closed when Serve returns
	address   string
	file      *os.File
	socket    syscall.RawConn // the file's
	telling   sync.Mutex      // keeps the parts of long data together
}

// held keeps the collector from closing the socket, whose end tells the launcher that this rank is dead.
var held atomic.Pointer[Ticket]

var errLauncherGone = errors.New("the launcher has ended")

// Dial joins the job that the environment names, or returns nil, nil if it names none.
// It clears the variable, so that this process's own children start alone.
// From then on the process is killed when its launcher ends.
// A C or Fortran rank says that it has to call MPI_Finalize.
func Dial(finalizes bool) (*Ticket, error) {
	address := os.Getenv(SocketVariable)
	if address == "" {
		return nil, nil
	}
	if err := os.Unsetenv(SocketVariable); err != nil {
		return nil, err
	}
	rank, err := strconv.ParseInt(os.Getenv(RankVariable), 10, 32)
	if err != nil {
		return nil, fmt.Errorf("cannot join the job: %s=%q is not a rank", RankVariable, os.Getenv(RankVariable))
	}
	socket, err := newSocket(0)
	if err != nil {
		return nil, fmt.Errorf("cannot join the job: %w", err)
	}
	t := &Ticket{Rank: int(rank), address: address, finalizes: finalizes, served: make(chan struct{})}
	if err = t.claim(socket); err == nil {
		err = os.NewSyscallError("fcntl", unix.SetNonblock(socket, true))
	}
	if err != nil {
		closeAll(socket)
		return nil, fmt.Errorf("cannot join the job: %w", err)
	}
	t.file = os.NewFile(uintptr(socket), "join socket")
	t.socket, _ = t.file.SyscallConn() // fails only for a nil file
	nofork.Mark(t.file)
	held.Store(t)
	return t, nil
}

// call connects, and returns the answer to a first packet. The caller owns the descriptors even when there is an error.
func call(socket int, address string, p packet) (reply packet, descriptors []int, err error) {
	if err := retry(func() error { return unix.Connect(socket, &unix.SockaddrUnix{Name: address}) }); err != nil {
		return reply, nil, fmt.Errorf("no launcher answers at %s=%s: %w", SocketVariable, address, err)
	}
	if err := checkPeer(socket, os.Geteuid()); err != nil {
		return reply, nil, err
	}
	if err := send(socket, p); err != nil {
		return reply, nil, err
	}
	if reply, descriptors, err = receive(socket); errors.Is(err, io.EOF) {
		err = errLauncherGone
	} else if reply.kind == refusal {
		err = errors.New(reply.text)
	}
	return reply, descriptors, err
}

func (t *Ticket) claim(socket int) error {
	p := packet{kind: hello, value: int32(t.Rank)}
	if t.finalizes {
		p.text = mustFinalize
	}
	reply, descriptors, err := call(socket, t.address, p)
	switch {
	case err != nil:
	case reply.kind != welcome:
		err = errMalformed
	case len(descriptors) != 2:
		err = errors.New("the launcher's descriptors did not arrive: too many open files?")
	default:
		if t.Assignment, err = decodeAssignment(reply.text); err == nil {
			err = holdLifeline(descriptors[1])
		}
	}
	if err != nil {
		closeAll(descriptors...)
		return err
	}
	t.Segment, t.Wish = os.NewFile(uintptr(descriptors[0]), "shmpi segment"), Wish(reply.value)
	return nil
}

// holdLifeline ties this process's life to the launcher's. A goroutine that waited
// for EOF would not do: a rank that spins on its only CPU holds off the poller.
func holdLifeline(pipe int) error {
	if err := KillOnHangup(pipe, os.Getpid()); err != nil {
		return err
	}
	// A hang-up that came first has sent no signal.
	state := []unix.PollFd{{Fd: int32(pipe)}}
	if err := retry(func() error { _, err := unix.Poll(state, 0); return err }); err != nil {
		return os.NewSyscallError("poll", err)
	}
	if state[0].Revents&unix.POLLHUP != 0 {
		return errLauncherGone
	}
	return nil
}

// Fail tells the launcher why this rank is about to exit. The launcher prints the message,
// and ends the job with the code's low byte (1 if that is 0) even if a wrapper hides the exit.
func (t *Ticket) Fail(code int, message string) {
	t.tell(packet{kind: fail, value: int32(code), text: message})
}

// shmrunPatience is how long MPI_Finalize waits for the other ranks under shmrun. It cannot
// be for good, since there a rank may wait outside MPI for what another does after MPI_Finalize.
const shmrunPatience = 2 * time.Second

// Leave tells the launcher that this rank will communicate no more, and ends Serve.
// A rank that has to call MPI_Finalize must be serving, and waits for the others.
func (t *Ticket) Leave() {
	switch t.tell(packet{kind: leave}); {
	case !t.finalizes:
		_ = t.file.SetReadDeadline(time.Now())
	case !t.Mpirun:
		_ = t.file.SetReadDeadline(time.Now().Add(shmrunPatience))
		fallthrough
	default:
		<-t.served
	}
}

func (t *Ticket) tell(p packet) {
	// This fails only if the launcher has ended, and then so does this process.
	_ = t.socket.Write(func(fd uintptr) (done bool) { return !errors.Is(send(int(fd), p), unix.EAGAIN) })
}

// Launcher is the launcher's process id, or 0 if that is outside this process's namespace.
func (t *Ticket) Launcher() (pid int) {
	_ = t.socket.Control(func(fd uintptr) { // a closed socket leaves 0
		if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			pid = int(peer.Pid)
		}
	})
	return pid
}
