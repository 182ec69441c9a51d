package launch

import (
	"net/netip"
	"syscall"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/launch/mapping"
	"github.com/shmpi/shmpi/internal/observe/stall"
)

// After the agent's greeting, its stdin and stdout carry the streams of a mux.Conn. The control stream has gobs:
//
//	launcher        agent
//	brief     ->
//	          <-    offer
//	command   ->    the first is doStart, once every host has made its offer
//	          <-    notice
//
// The agent kills its ranks and exits when the connection ends, or falls silent.

// agentVersion changes with any type that travels, and with package mux.
const agentVersion = 3

// The streams.
const (
	controlStream uint32 = iota
	stdinStream
	recordStream // gobs of record; apart, because a slow trace file holds it up
	firstOutputStream
	firstChannelStream = firstOutputStream + 2*MaxRanks
)

func outputStream(rank int, name string) uint32 {
	id := firstOutputStream + 2*uint32(rank)
	if name == "stderr" {
		id++
	}
	return id
}

type brief struct {
	Plan    plan
	Environ []string
	Images  map[string][]byte // the programs that were built, by their path on the launcher's host
	Policy  mapping.Policy
	Taken   []affinity.Set // by the ranks of related jobs
	CPUs    affinity.Set
	DryRun  bool
}

type offer struct {
	Failure    *Failure
	Placements []affinity.Placement
	LauncherIP netip.Addr // as sshd saw it
}

type verb int

const (
	doStart verb = iota
	doSignal
	doTerminate
	doKill
	doRelease
	doDrain
	doSample
	doSurvey
)

type command struct {
	Verb     verb
	Signal   syscall.Signal
	Question string
	Survey   int // a number for the answer
}

// A notice has one field set.
type notice struct {
	Event   *event
	Motion  *motion
	Answer  *answer
	Channel *channel
}

type answer struct {
	Survey    int
	Snapshots []stall.Snapshot
}

// A channel is one that a rank has opened.
type channel struct {
	Rank   int
	Topic  string
	Stream uint32
}

type record struct {
	Rank int
	Data []byte
}
