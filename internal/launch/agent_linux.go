package launch

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/shmpi/shmpi/internal/launch/hostlist"
	"github.com/shmpi/shmpi/internal/launch/mux"
	"github.com/shmpi/shmpi/internal/launch/ssh"
	"github.com/shmpi/shmpi/internal/socket"
)

// Any program that can launch a job can be the agent of one, so a process that spawns needs no shmrun on the other host.
// Initialization has the main thread locked, which the thread that starts ranks must be.
func init() {
	if !ssh.IsAgent() {
		return
	}
	if err := serveLauncher(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(CodeFailure)
	}
	os.Exit(0)
}

// An agent runs this host's ranks for a launcher on another host.
type agent struct {
	conn             *mux.Conn
	control, records *mux.Stream
	notices, batches lockedEncoder
	commands         chan command
	channels         atomic.Uint32 // opened so far

	local *localRanks
	store string // the folder of the programs that were sent, if any
}

type lockedEncoder struct {
	mu sync.Mutex
	to *gob.Encoder
}

// send fails only if the launcher has gone, upon which the agent ends.
func (e *lockedEncoder) send(v any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	_ = e.to.Encode(v)
}

func serveLauncher() error {
	if err := ssh.Greet(agentVersion); err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // so that it tidies up after a launcher that has died
	a := &agent{conn: mux.New(os.Stdin, os.Stdout, socket.Silence), commands: make(chan command)}
	a.control, a.records = a.conn.Stream(controlStream), a.conn.Stream(recordStream)
	a.notices.to, a.batches.to = gob.NewEncoder(a.control), gob.NewEncoder(a.records)
	defer a.discard()
	from := gob.NewDecoder(a.control)
	var b brief
	if err := from.Decode(&b); err != nil {
		return err
	}
	events := newEvents(len(b.Plan.Ranks), 1)
	o, err := a.prepare(&b, events)
	o.Failure = asFailure(err)
	a.notices.send(o)
	if from.Decode(new(command)) != nil || a.local == nil {
		return nil // the job is not to start
	}

	go a.listen(from)
	finished := make(chan struct{})
	go a.report(events, finished)
	if err := a.start(); err != nil {
		return err
	}
	for c := range a.commands {
		a.obey(c)
	}
	a.local.kill()
	select {
	case <-finished:
	case <-time.After(time.Second): // a rank is stuck in the kernel
	}
	return nil
}

// prepare does all that can fail before a rank starts.
func (a *agent) prepare(b *brief, events reporter) (o offer, err error) {
	host, err := ThisHost()
	if err == nil && b.CPUs != nil {
		if host.Machine, err = host.Machine.Restrict(b.CPUs); err != nil {
			err = fmt.Errorf("--cpu-set: %w", err)
		}
	}
	var layout *Layout
	if err == nil {
		layout, err = host.place(len(b.Plan.Ranks), b.Policy, b.Taken)
	}
	if err != nil {
		return o, &Failure{CodeUsage, err.Error()}
	}
	var ip netip.Addr
	if words := strings.Fields(os.Getenv("SSH_CONNECTION")); len(words) == 4 { // the client's address and port, then the server's
		o.LauncherIP, _ = netip.ParseAddr(words[0])
		ip, _ = netip.ParseAddr(words[2])
	}
	if o.Placements = layout.Placements; b.DryRun {
		return o, nil
	}
	if err := a.findPrograms(b); err != nil {
		return o, err
	}
	for _, pair := range b.Environ {
		name, value, _ := strings.Cut(pair, "=")
		_ = os.Setenv(name, value) // fails for an empty name
	}
	a.local, err = newLocalRanks(&b.Plan, layout, reachable(ip), events, a)
	return o, err
}

// reachable returns the zero address for one that came of a tunnel or of address translation.
func reachable(ip netip.Addr) netip.Addr {
	if ip.IsGlobalUnicast() && hostlist.IsOwn(ip) {
		return ip.Unmap()
	}
	return netip.Addr{}
}

func (a *agent) listen(from *gob.Decoder) {
	defer close(a.commands)
	for {
		var c command
		if from.Decode(&c) != nil {
			return
		}
		a.commands <- c
	}
}

func (a *agent) report(events <-chan event, finished chan<- struct{}) {
	for e := range events {
		if e.Kind == broken {
			e.Failure = asFailure(e.err)
		}
		if a.notices.send(notice{Event: &e}); e.Kind == done {
			_ = a.records.Close()
			close(finished)
		}
	}
}

func (a *agent) start() error {
	defer a.discard()
	p := a.local.plan
	var stdin *os.File
	if slices.Contains(p.Ranks, p.StdinRank) {
		readEnd, writeEnd, err := os.Pipe()
		if err != nil {
			return err
		}
		stdin = readEnd
		defer func() { _ = stdin.Close() }()
		go Pour(writeEnd, a.conn.Stream(stdinStream))
	}
	unused := map[uint32]*mux.Stream{}
	for _, rank := range p.Ranks {
		for _, name := range p.Streams {
			unused[outputStream(rank, name)] = a.conn.Stream(outputStream(rank, name))
		}
	}
	a.local.start(stdin, func(rank int, name string) (*stream, int, error) {
		s, writeEnd, err := newStream(nil)
		if id := outputStream(rank, name); err == nil {
			go s.relay(unused[id])
			delete(unused, id)
		}
		return s, writeEnd, err
	}, a.catchUp)
	for _, s := range unused {
		_ = s.Close()
	}
	return nil
}

// Pour copies until either end fails or closes, and closes both.
func Pour(to io.WriteCloser, from io.ReadCloser) {
	_, _ = io.Copy(to, from)
	_, _ = to.Close(), from.Close()
}

func (a *agent) catchUp() {
	for {
		select {
		case c, open := <-a.commands:
			if !open {
				a.local.kill()
				return
			}
			a.obey(c)
		default:
			return
		}
	}
}

func (a *agent) obey(c command) {
	switch c.Verb {
	case doSignal:
		switch a.local.signal(c.Signal); c.Signal {
		case syscall.SIGTSTP: // the launcher stops too
			a.conn.Tolerate(0)
		case syscall.SIGCONT:
			a.conn.Tolerate(socket.Silence)
		}
	case doTerminate:
		a.local.terminate()
	case doKill:
		a.local.kill()
	case doRelease:
		a.local.release()
	case doDrain:
		a.local.drain()
	case doSample:
		go a.notices.send(notice{Motion: new(a.local.sample())})
	case doSurvey:
		wait := a.local.survey(c.Question)
		go func() { a.notices.send(notice{Answer: &answer{c.Survey, wait()}}) }()
	}
}

func (a *agent) Recorded(rank int, data []byte) { a.batches.send(record{rank, data}) }

func (a *agent) opened(rank int, topic string, near io.ReadWriteCloser) {
	id := firstChannelStream + a.channels.Add(1)
	far := a.conn.Stream(id)
	go a.notices.send(notice{Channel: &channel{rank, topic, id}})
	go Pour(far, near)
	go func() {
		// A rank that has hung up may still have left something to pour.
		if _, err := io.Copy(near, far); err == nil {
			_ = near.Close()
		}
	}()
}

// asFailure returns nil for nil.
func asFailure(err error) *Failure {
	if f, ok := errors.AsType[*Failure](err); ok || err == nil {
		return f
	}
	return &Failure{CodeFailure, err.Error()}
}
