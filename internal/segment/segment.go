package segment

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/shm"
)

// A Segment is one process's view of a job's memory. Resolve, ResolveAlone, Locate and Close need the caller's lock;
// the other methods may be called from any goroutine.
type Segment struct {
	shared    Memory
	mappings  [][]byte
	header    *header
	mailboxes []Mailbox
	zones     [][][]byte // by rank and zone; nil until mapped
}

// Create makes the segment of a job whose ranks run at these places.
func Create(places []Place) (*Segment, error) {
	if len(places) < 1 || len(places) > MaxRanks {
		return nil, fmt.Errorf("a job has 1 to %d ranks, not %d", MaxRanks, len(places))
	}
	fixed := fixedSize(len(places))
	size := min(largestFile()-shm.Align, largestSize) // shm has a header of its own
	if size < fixed {
		return nil, fmt.Errorf("the shared memory of %d ranks is a file of at least %d KiB, which is more than ulimit -f allows", len(places), (fixed+shm.Align)>>10)
	}
	shared, err := shm.Create("shmpi", size, version)
	if err != nil {
		return nil, fmt.Errorf("creating the job's shared memory: %w", err)
	}
	return Format(memfd{shared}, rand.Uint64(), places)
}

// fixedSize is the room of the header and the mailboxes.
func fixedSize(ranks int) int64 {
	return int64(mailboxesOffset+ranks*mailboxSize+shm.Align-1) &^ (shm.Align - 1)
}

// Format is Create in zeroed memory, which it takes over.
func Format(memory Memory, id uint64, places []Place) (*Segment, error) {
	s, err := attach(memory, len(places))
	if err != nil {
		return nil, err
	}
	s.header.id, s.header.ranks = id, len(places)
	s.header.claimed.Store(fixedSize(len(places)))
	for rank, place := range places {
		s.header.places[rank] = place
		s.header.severalNodes = s.header.severalNodes || place.Node != places[0].Node
	}
	return s, nil
}

// Open takes over the file of a segment that another process made.
func Open(file *os.File) (*Segment, error) {
	shared, err := shm.Open(file, version)
	if errors.Is(err, shm.ErrVersion) {
		err = fmt.Errorf("%w; build the launcher and the program from the same release of shmpi", err)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return Attach(memfd{shared})
}

// Attach takes over memory that another rank has formatted.
func Attach(shared Memory) (*Segment, error) {
	mem, err := shared.Map(0, mailboxesOffset)
	if err != nil {
		return nil, errors.Join(fault.New(fault.NoMemory, "cannot map the job's shared memory: %v", err), shared.Close())
	}
	ranks := View[header](mem).ranks
	_ = shared.Unmap(mem) // fails only for bad arguments
	return attach(shared, ranks)
}

func attach(shared Memory, ranks int) (*Segment, error) {
	s := &Segment{shared: shared, zones: make([][][]byte, ranks)}
	mem, err := s.mapRange(0, mailboxesOffset+ranks*mailboxSize)
	if err != nil {
		return nil, errors.Join(err, shared.Close())
	}
	s.mappings, s.header, s.mailboxes = [][]byte{mem}, View[header](mem), mailboxes(mem[mailboxesOffset:], ranks)
	return s, nil
}

// Close unmaps everything. Nothing that came from the segment may be used afterwards.
func (s *Segment) Close() error {
	err := s.shared.Close()
	for _, mem := range s.mappings {
		err = errors.Join(err, s.shared.Unmap(mem))
	}
	return err
}

// File is the descriptor that ranks pass to Open.
func (s *Segment) File() *os.File { return s.shared.File() }

// ID tells the segment from all others, on any host.
func (s *Segment) ID() uint64 { return s.header.id }

// Ranks is the number of ranks that share the segment.
func (s *Segment) Ranks() int { return len(s.mailboxes) }

// Mailbox is a rank's part of the segment.
func (s *Segment) Mailbox(rank int) *Mailbox { return &s.mailboxes[rank] }

// Place is where a rank runs.
func (s *Segment) Place(rank int) Place { return s.header.places[rank] }

// Near puts the untouched pages of mem on the NUMA node of the rank that will read them.
func (s *Segment) Near(mem []byte, reader int) {
	if node := s.Place(reader).Node; s.header.severalNodes && node >= 0 {
		// Containers often forbid mbind. The pages then land where they are first touched, which is only slower.
		_ = shm.Place(mem, int(node))
	}
}
