// Package segment lays out the memory that the ranks of one job share on one host.
//
//	offset 0       header: each rank's place
//	offset 64 KiB  a Mailbox for each rank: its state, its bell, who wants its attention, where its zones are
//	the rest       zones, which ranks claim as they need them: rings, chunks, slot tables and buffers
//
// The file is sparse. The header and the mailboxes are mapped at once, and a zone by those who follow a Ref into it.
package segment

import (
	"math/bits"
	"sync/atomic"

	"github.com/shmpi/shmpi/shm"
)

// version changes with the layout of anything in a segment: these types, frames, rings, slot tables, mutexes and encoded values.
const version = 9

const (
	// MaxRanks is the most ranks that a job may have.
	MaxRanks = 1024
	// RemoteIDs is how many ids, after those of the ranks, processes of other segments can notify a mailbox with.
	RemoteIDs = 1024
	// SlotTableSize is the room for one rank's collective slots in one communicator.
	SlotTableSize = 2560
	// FalseSharingRange keeps writers apart. It is two lines, because some processors fetch them in pairs.
	FalseSharingRange = 128

	mailboxesOffset = shm.Align
	largestSize     = MaxRanks << zoneShift
)

// A Place says where a rank runs. A domain is -1 when the rank's CPUs span several.
type Place struct {
	Package, NUMA, L3, Core int32
	Node                    int32 // the node for its memory; -1 unless it is really pinned
	Crowded                 bool  // it takes turns on its CPUs with other ranks
	// CPU is 1 + the one CPU that the launcher has pinned it to, unasked; otherwise 0. Such a rank may use an idle CPU too.
	CPU uint16
}

// header is written once, by Create, but for claimed.
type header struct {
	id           uint64
	claimed      atomic.Int64 // the offset of the next zone; any rank stores
	ranks        int
	severalNodes bool
	places       [MaxRanks]Place
}

// A Mailbox is where a rank shows its state and is told of news. It lies at an address that all know.
type Mailbox struct {
	// Read by peers on every send, and rarely written.
	Bell      shm.Bell
	gone      atomic.Bool   // stored by the rank or its launcher
	full      atomic.Bool   // only the rank stores
	moves     atomic.Uint32 // its count of progress when it last went to sleep; only the rank stores
	finalized atomic.Bool   // by MPI_Finalize; only the rank stores, before gone
	_         [FalseSharingRange - 20]byte

	// Polled by the rank; a peer sets one after adding itself to the set below.
	notified atomic.Bool
	watched  atomic.Bool
	missed   atomic.Int32  // 1 + the first peer that was gone when needed; only the rank stores
	activity atomic.Uint64 // see Mailbox.Activity; only the rank stores
	_        [FalseSharingRange - 24]byte

	notifiers       rankSet // peers with news that the rank is not polling for
	remoteNotifiers rankSet
	watchers        rankSet // peers asleep until one of the rank's slot tables changes, or it unlocks a mutex
	followers       rankSet // peers to tell when the rank is gone
	dropped         rankSet // peers whose link has failed; only the rank stores

	// SlotTable holds the rank's slots in the world communicator.
	SlotTable [SlotTableSize]byte
	zones     [mostZones]zone // the first ones share a page with all above

	rings [MaxRanks]atomic.Uint64 // the Ref of its ring to each peer; only the rank stores
	_     [16<<10 - 7*FalseSharingRange - SlotTableSize - 16*mostZones - 8*MaxRanks]byte
}

type rankSet [MaxRanks / 64]atomic.Uint64

func (s *rankSet) add(rank int) {
	if word, bit := &s[rank/64], uint64(1)<<(rank%64); word.Load()&bit == 0 {
		word.Or(bit)
	}
}

// drain empties the set, and calls visit for each rank that was in it.
func (s *rankSet) drain(visit func(rank int)) {
	for i := range s {
		if s[i].Load() == 0 {
			continue
		}
		for word := s[i].Swap(0); word != 0; word &= word - 1 {
			visit(i*64 + bits.TrailingZeros64(word))
		}
	}
}

func (s *rankSet) has(rank int) bool { return s[rank/64].Load()&(1<<(rank%64)) != 0 }
