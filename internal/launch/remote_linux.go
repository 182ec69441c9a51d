package launch

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/shmpi/shmpi/internal/launch/mux"
	"github.com/shmpi/shmpi/internal/launch/ssh"
	"github.com/shmpi/shmpi/internal/observe/stall"
	"github.com/shmpi/shmpi/internal/socket"
)

const (
	// killPatience is how long a host may take to confirm that its ranks are dead.
	killPatience = 3 * time.Second
	// networkPatience is added to a survey's own.
	networkPatience = time.Second
)

var errProtocol = errors.New("the agent has broken the protocol")

// A remote is the site on another host.
type remote struct {
	host    string
	plan    *plan
	session *ssh.Session

	// These are set by prepare.
	conn  *mux.Conn
	to    *gob.Encoder
	from  *gob.Decoder
	offer offer

	commands chan command
	motions  chan motion
	sampling bool // a motion has been asked for
	surveys  int
	answers  sync.Map // a chan []stall.Snapshot by the survey's number
	done     atomic.Bool
}

func (s *remote) ranks() []int { return s.plan.Ranks }

// prepare returns once the agent is ready to start its ranks.
func (s *remote) prepare(b *brief) error {
	if err := s.session.Await(agentVersion, socket.Silence); err != nil {
		return s.named(err)
	}
	s.conn = mux.New(s.session, s.session, socket.Silence)
	control := s.conn.Stream(controlStream)
	s.to, s.from = gob.NewEncoder(control), gob.NewDecoder(control)
	err := s.to.Encode(b)
	if err == nil {
		err = s.from.Decode(&s.offer)
	}
	switch {
	case err != nil:
		return s.named(s.explain(err))
	case s.offer.Failure != nil:
		return s.named(s.offer.Failure)
	case len(s.offer.Placements) != len(s.plan.Ranks):
		return s.named(errProtocol)
	}
	return nil
}

func (s *remote) named(err error) *Failure {
	f := asFailure(err)
	return &Failure{f.Code, fmt.Sprintf("host %s: %s", s.host, f.Message)}
}

// explain ends a connection that has failed, and returns the best cause.
func (s *remote) explain(err error) error {
	if s.conn.End(err); errors.Is(s.conn.Err(), mux.ErrHungUp) {
		return s.session.Explain()
	}
	s.session.Kill()
	return s.conn.Err()
}

// start has the agent start its ranks. Their output passes through pipes here, as that of this host's ranks does.
func (s *remote) start(r *run) error {
	events := reporter(r.events)
	var complaint sync.Once
	checkEnd := func(err error) {
		// Before the ranks are done, listen reports the loss as theirs.
		if err != nil && !errors.Is(err, io.EOF) && s.done.Load() {
			complaint.Do(func() { events.Broken(s.named(fmt.Errorf("output is lost: %w", err))) })
		}
	}
	var pipes []*os.File
	var ids []uint32
	for _, rank := range s.plan.Ranks {
		for _, name := range s.plan.Streams {
			_, writeEnd, err := r.openStream(rank, name)
			if err != nil {
				for _, pipe := range pipes {
					_ = pipe.Close()
				}
				return err
			}
			_ = unix.SetNonblock(writeEnd, true) // only saves a thread
			pipes, ids = append(pipes, os.NewFile(uintptr(writeEnd), name)), append(ids, outputStream(rank, name))
		}
	}
	for i, pipe := range pipes {
		go func() {
			_, err := io.Copy(pipe, s.conn.Stream(ids[i]))
			checkEnd(err)
			_ = pipe.Close()
		}()
	}
	if slices.Contains(s.plan.Ranks, s.plan.StdinRank) {
		go s.feed(r.job.Stdin)
	}
	r.forwarding.Go(func() { checkEnd(s.takeRecords(r)) })
	s.commands, s.motions = make(chan command, 64), make(chan motion, 1)
	go s.speak()
	go s.listen(events, r)
	s.order(command{Verb: doStart})
	return nil
}

func (s *remote) feed(stdin *os.File) {
	to := s.conn.Stream(stdinStream)
	if stdin != nil {
		_, _ = io.Copy(to, stdin) // the rank has ended, or sees the error as the end of its input
	}
	_ = to.Close()
}

func (s *remote) takeRecords(d rankHandler) error {
	for from := gob.NewDecoder(s.conn.Stream(recordStream)); ; {
		var rec record
		if err := from.Decode(&rec); err != nil {
			return err
		}
		d.Recorded(rec.Rank, rec.Data)
	}
}

func (s *remote) speak() {
	for {
		select {
		case c := <-s.commands:
			_ = s.to.Encode(c) // listen reports a broken connection
		case <-s.conn.Ended():
			return
		}
	}
}

// order could wait only after thousands of commands that the host has not read, and then only until it is given up.
func (s *remote) order(c command) {
	select {
	case s.commands <- c:
	case <-s.conn.Ended():
	}
}

// listen passes the agent's notices on. If they end early, the ranks that were left fail by that.
func (s *remote) listen(events reporter, d rankHandler) {
	running := slices.Clone(s.plan.Ranks)
	var err error
	for err == nil {
		var n notice
		if err = s.from.Decode(&n); err == nil {
			err = s.hear(&n, events, d)
		}
		if e := n.Event; err == nil && e != nil && e.Kind == exited {
			running = slices.DeleteFunc(running, func(rank int) bool { return rank == e.Rank })
		}
	}
	if s.done.Load() {
		s.conn.End(err)
		return
	}
	loss := &Failure{CodeFailure, fmt.Sprintf("lost host %s: %v", s.host, s.explain(err))}
	if len(running) == 0 {
		events.Broken(loss)
	}
	for _, rank := range running {
		events <- event{Kind: exited, Rank: rank, Failure: loss, Gone: true}
	}
	events <- event{Kind: done}
}

func (s *remote) hear(n *notice, events reporter, d rankHandler) error {
	switch e := n.Event; {
	case e != nil:
		switch {
		case e.Kind < started && !slices.Contains(s.plan.Ranks, e.Rank), e.Kind == broken && e.Failure == nil:
			return errProtocol
		case e.Kind == broken:
			e.err, e.Failure = s.named(e.Failure), nil
		case e.Kind == done:
			s.done.Store(true)
		}
		events <- *e
	case n.Motion != nil:
		s.motions <- *n.Motion
	case n.Channel != nil:
		d.opened(n.Channel.Rank, n.Channel.Topic, s.conn.Stream(n.Channel.Stream))
	case n.Answer != nil && len(n.Answer.Snapshots) == len(s.plan.Ranks):
		if waiter, ok := s.answers.LoadAndDelete(n.Answer.Survey); ok {
			waiter.(chan []stall.Snapshot) <- n.Answer.Snapshots
		}
	default:
		return errProtocol
	}
	return nil
}

func (s *remote) signal(sig syscall.Signal) { s.order(command{Verb: doSignal, Signal: sig}) }
func (s *remote) terminate()                { s.order(command{Verb: doTerminate}) }
func (s *remote) release()                  { s.order(command{Verb: doRelease}) }
func (s *remote) drain()                    { s.order(command{Verb: doDrain}) }

func (s *remote) kill() {
	s.order(command{Verb: doKill})
	time.AfterFunc(killPatience, func() {
		if !s.done.Load() {
			s.conn.End(errors.New("it does not answer"))
		}
	})
}

// sample returns the answer to the last call.
func (s *remote) sample() (m motion) {
	if s.done.Load() {
		return m
	}
	select {
	case m = <-s.motions:
		s.sampling = false
	default:
		m.unknown = true
	}
	if !s.sampling {
		s.sampling = true
		s.order(command{Verb: doSample})
	}
	return m
}

func (s *remote) survey(question string) func() []stall.Snapshot {
	s.surveys++
	number, answered := s.surveys, make(chan []stall.Snapshot, 1)
	s.answers.Store(number, answered)
	s.order(command{Verb: doSurvey, Question: question, Survey: number})
	deadline := time.After(surveyPatience(len(s.plan.Ranks)) + networkPatience)
	return func() []stall.Snapshot {
		defer s.answers.Delete(number)
		select {
		case snapshots := <-answered:
			return snapshots
		case <-deadline:
		case <-s.conn.Ended():
		}
		return make([]stall.Snapshot, len(s.plan.Ranks)) // silent
	}
}

func (s *remote) close() {
	if s.session.Close(); s.conn != nil {
		s.conn.End(mux.ErrHungUp)
	}
}

// newBrief reads the programs that have to be sent.
func newBrief(job *Job, host string, p *plan) (b *brief, err error) {
	b = &brief{
		Plan: *p, Environ: portable(environment(&Program{})), Images: map[string][]byte{},
		Policy: job.Layout.policyOn(host), Taken: job.Layout.taken[host], CPUs: job.Layout.host.CPUs, DryRun: job.DryRun,
	}
	b.Plan.Programs = slices.Clone(p.Programs)
	for i := range b.Plan.Programs {
		program := &b.Plan.Programs[i]
		if program.Dir == "" && !job.DryRun {
			program.Dir, err = os.Getwd()
		}
		if err == nil && program.Built && slices.ContainsFunc(p.Ranks, func(rank int) bool { return p.app(rank) == i }) {
			b.Images[program.Path], err = os.ReadFile(program.Path)
		}
		if err != nil {
			return nil, err
		}
	}
	return b, nil
}
