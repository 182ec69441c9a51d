package join

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// A Handler hears what ranks do. Calls about one rank come in order and, except Recorded,
// at most once each; calls about different ranks are concurrent.
type Handler interface {
	// Joined returns before the rank's Dial does, and is told what that was.
	Joined(rank int, mustFinalize bool)
	// Recorded gets what the rank gave to Ticket.Record, which blocks if this does for long.
	Recorded(rank int, data []byte)
	Failed(rank, code int, message string)
	Left(rank int)
	// Closed comes last: the process that joined has ended, or the server has.
	Closed(rank int)
	// Opened takes over a channel, and does not block.
	Opened(rank int, topic string, channel *os.File)
	// Broken means that no further rank can join.
	Broken(err error)
}

// A Roll is the ranks of a job on this host.
type Roll struct {
	Ranks  []int // in the order of the segment
	Size   int   // of the job
	IP     netip.Addr
	Mpirun bool
}

// A Server admits the ranks of one roll.
type Server struct {
	roll     Roll
	address  string
	uid      int
	listener *os.File
	segment  *os.File
	wish     Wish
	handler  Handler
	serving  sync.WaitGroup

	mu        sync.Mutex
	closed    bool
	claimed   map[int]bool
	sockets   map[*os.File]struct{}
	lines     map[int]*line // of the ranks that have joined
	lifelines []int         // write ends
}

// Listen admits the ranks and hands each the segment, which must stay open until Close returns.
func Listen(roll Roll, segment *os.File, wish Wish, handler Handler) (*Server, error) {
	return listen(roll, segment, wish, handler, os.Geteuid())
}

func listen(roll Roll, segment *os.File, wish Wish, handler Handler, uid int) (*Server, error) {
	fd, err := newSocket(unix.SOCK_NONBLOCK)
	if err != nil {
		return nil, err
	}
	// The name only has to be unique: the user id is what guards the door.
	address := fmt.Sprintf("@shmpi-%d-%016x", os.Getpid(), rand.Uint64())
	if err = unix.Bind(fd, &unix.SockaddrUnix{Name: address}); err == nil {
		err = unix.Listen(fd, len(roll.Ranks))
	}
	if err != nil {
		closeAll(fd)
		return nil, fmt.Errorf("listen on %s: %w", address, err)
	}
	s := &Server{
		roll:     roll,
		address:  address,
		uid:      uid,
		listener: os.NewFile(uintptr(fd), address),
		segment:  segment,
		wish:     wish,
		handler:  handler,
		lines:    make(map[int]*line),
		claimed:  make(map[int]bool),
		sockets:  make(map[*os.File]struct{}),
	}
	s.serving.Go(s.acceptAll)
	return s, nil
}

// Address is the value for SocketVariable.
func (s *Server) Address() string { return s.address }

// Close kills every process that joined, and waits for the handler's last call.
// It may be called again.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	closeAll(s.lifelines...)
	s.lifelines = nil
	for socket := range s.sockets {
		_ = socket.Close()
	}
	s.mu.Unlock()
	_ = s.listener.Close()
	s.serving.Wait()
}

func (s *Server) acceptAll() {
	var acceptErr error
	raw, err := s.listener.SyscallConn()
	if err != nil {
		return // closed already
	}
	_ = raw.Read(func(listener uintptr) (done bool) { // fails only after Close
		for {
			fd, _, err := unix.Accept4(int(listener), unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
			switch {
			case err == nil:
				s.serving.Go(func() { s.serve(fd) })
			case errors.Is(err, unix.EAGAIN):
				return false
			case !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ECONNABORTED):
				acceptErr = err
				return true
			}
		}
	})
	if acceptErr != nil {
		s.handler.Broken(os.NewSyscallError("accept", acceptErr))
	}
}

func (s *Server) serve(fd int) {
	// A stranger gets no hearing, so it can hold no descriptor of ours. Its own check tells it why.
	if checkPeer(fd, s.uid) != nil {
		closeAll(fd)
		return
	}
	socket := os.NewFile(uintptr(fd), "join socket")
	defer s.drop(socket)
	if !s.track(socket) {
		return
	}
	buffer := make([]byte, maxPacket+1)
	next := func() (packet, error) {
		n, err := socket.Read(buffer)
		if errors.Is(err, unix.ECONNRESET) { // the rank died with a question unread; what it had sent is still there
			n, err = socket.Read(buffer)
		}
		if err != nil {
			return packet{}, err
		}
		return decode(buffer[:n])
	}

	p, err := next()
	if err == nil && p.kind == open {
		s.open(socket, p)
		return
	}
	if err == nil && p.kind != hello {
		err = errMalformed
	}
	rank, lifeline := int(p.value), -1
	if err == nil {
		lifeline, err = s.admit(rank)
	}
	if err != nil {
		reply(socket, packet{kind: refusal, text: err.Error()})
		return
	}
	l := &line{socket: socket, ended: make(chan struct{}), waiting: map[int32]chan []byte{}}
	defer close(l.ended)
	s.mu.Lock()
	s.lines[rank] = l
	s.mu.Unlock()
	l.mu.Lock() // no question goes before the welcome
	s.handler.Joined(rank, p.text == mustFinalize)
	defer s.handler.Closed(rank)
	assignment := Assignment{slices.Index(s.roll.Ranks, rank), s.roll.Size, s.roll.IP, s.roll.Mpirun}
	reply(socket, packet{kind: welcome, value: int32(s.wish), text: assignment.encode()}, int(s.segment.Fd()), lifeline)
	l.mu.Unlock()
	closeAll(lifeline)
	s.hear(rank, l, next)
}

// hear acts on the packets of a rank that has joined, until there are no more.
func (s *Server) hear(rank int, l *line, next func() (packet, error)) {
	var long assembler
	for failed, left := false, false; ; {
		switch p, err := next(); {
		case err != nil:
			return
		case p.kind == fail && !failed:
			failed = true
			s.handler.Failed(rank, max(1, int(uint8(p.value))), p.text)
		case p.kind == leave && !left:
			left = true
			s.handler.Left(rank)
		case p.kind == part || p.kind == answer || p.kind == record:
			if data, whole := long.add(p); whole && p.kind == record {
				s.handler.Recorded(rank, data)
			} else if whole {
				l.deliver(p.value, data)
			}
		}
	}
}

// reply answers a hello. If it cannot, it hangs up, so that neither side waits for the other.
func reply(socket *os.File, p packet, descriptors ...int) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // fails only after Close
			if send(int(fd), p, descriptors...) != nil {
				_ = unix.Shutdown(int(fd), unix.SHUT_RDWR)
			}
		})
	}
}

// admit claims the rank, and returns the rank's end of a new lifeline.
func (s *Server) admit(rank int) (lifeline int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return -1, errLauncherGone
	case rank < 0 || rank >= s.roll.Size:
		return -1, fmt.Errorf("a job of %d ranks has no rank %d", s.roll.Size, rank)
	case !slices.Contains(s.roll.Ranks, rank):
		return -1, fmt.Errorf("rank %d is on another host", rank)
	case s.claimed[rank]:
		return -1, fmt.Errorf("another process has already joined as rank %d", rank)
	}
	var pipe [2]int
	if err := unix.Pipe2(pipe[:], unix.O_CLOEXEC); err != nil {
		return -1, fmt.Errorf("the launcher cannot make a pipe: %w", err)
	}
	s.claimed[rank] = true
	s.lifelines = append(s.lifelines, pipe[1])
	return pipe[0], nil
}

// track reports false if the server has closed.
func (s *Server) track(socket *os.File) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets[socket] = struct{}{}
	return !s.closed
}

func (s *Server) drop(socket *os.File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sockets, socket)
	_ = socket.Close()
}
