package launch

import "syscall"

type eventKind int

const (
	joined eventKind = iota
	failed
	left
	disconnected
	exited // also for a rank that was never started

	// These are of no rank.
	started // every rank of a site has been
	done    // a site has no process left
	broken  // the launcher's own trouble

	// The channel has room for every event that there can be, so no sender waits.
	eventsPerRank = int(started)
	eventsPerSite = 5 // started and done; starting, the join server and the way to the host may each break
	eventsPerJob  = 1 // a sink may break
)

// An event travels between hosts, but for its last fields.
type event struct {
	Kind         eventKind
	Rank         int
	Failure      *Failure       // for failed, and for exited unless the rank succeeded
	Killer       syscall.Signal // for exited, if one was the cause
	Late         bool           // the launcher had begun to end the rank, so a failure is its own doing
	Gone         bool           // the rank will communicate no more
	Finalized    bool           // it has left by MPI_Finalize
	Unfinalized  bool           // it has ended well, but without the MPI_Finalize that it had to call
	Missed       []int          // the peer whose absence the rank ran into, if any
	err          error          // for broken
	mustFinalize bool           // for joined
}

type reporter chan<- event

func newEvents(ranks, sites int) chan event {
	return make(chan event, ranks*eventsPerRank+sites*eventsPerSite+eventsPerJob)
}

func (r reporter) Broken(err error) { r <- event{Kind: broken, err: err} }
