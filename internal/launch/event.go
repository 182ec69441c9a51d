package launch

import (
	"os"

	"github.com/shmpi/shmpi/internal/join"
)

type eventKind int

const (
	joined eventKind = iota
	failed
	left
	disconnected
	exited
	broken // the launcher's own trouble, of no rank

	// The channel has room for every event that there can be, so no sender waits.
	eventsPerRank = int(broken)
	eventsPerJob  = 3 // two sinks and the join server may each break
)

type event struct {
	kind    eventKind
	rank    int
	failure *Failure // for failed, and for exited unless the rank succeeded
	err     error    // for broken
}

// A handler hears the join server.
type handler struct {
	reporter
	*records
	brood *Brood
}

func (h handler) Opened(_ int, topic string, channel *os.File) {
	switch topic {
	case join.SpawnTopic:
		go h.brood.Serve(channel)
	default:
		_ = channel.Close()
	}
}

// A reporter turns the join server's calls into events.
type reporter chan<- event

func (r reporter) Joined(rank int)  { r <- event{kind: joined, rank: rank} }
func (r reporter) Left(rank int)    { r <- event{kind: left, rank: rank} }
func (r reporter) Closed(rank int)  { r <- event{kind: disconnected, rank: rank} }
func (r reporter) Broken(err error) { r <- event{kind: broken, err: err} }

func (r reporter) Failed(rank, code int, message string) {
	r <- event{kind: failed, rank: rank, failure: &Failure{code, message}}
}
