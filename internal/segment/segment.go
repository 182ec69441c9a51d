package segment

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/shmpi/shmpi/shm"
)

// A Segment is one process's view of a job's memory. Resolve and Close need the caller's lock;
// the other methods may be called from any goroutine.
type Segment struct {
	shared  *shm.Segment
	mem     []byte
	header  *header
	members []Member
	zones   [][][]byte // by rank and zone; nil until mapped
}

// Create makes the segment of a job whose ranks run at these places.
func Create(places []Place) (*Segment, error) {
	if len(places) < 1 || len(places) > MaxRanks {
		return nil, fmt.Errorf("a job has 1 to %d ranks, not %d", MaxRanks, len(places))
	}
	shared, err := shm.Create("shmpi", int64(len(places)+1)<<heapShift, version)
	if err != nil {
		return nil, fmt.Errorf("creating the job's shared memory: %w", err)
	}
	s, err := attach(shared, len(places))
	if err != nil {
		return nil, err
	}
	s.header.id = rand.Uint64()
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
	return attach(shared, int(shared.Size()>>heapShift)-1)
}

func attach(shared *shm.Segment, ranks int) (*Segment, error) {
	mem, err := shared.Map(0, membersOffset+ranks*memberSize)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("mapping the job's shared memory: %w", err), shared.Close())
	}
	return &Segment{
		shared: shared, mem: mem, header: View[header](mem),
		members: members(mem[membersOffset:], ranks), zones: make([][][]byte, ranks),
	}, nil
}

// Close unmaps everything. Nothing that came from the segment may be used afterwards.
func (s *Segment) Close() error {
	err := errors.Join(shm.Unmap(s.mem), s.shared.Close())
	for _, zones := range s.zones {
		for _, zone := range zones {
			if zone != nil {
				err = errors.Join(err, shm.Unmap(zone))
			}
		}
	}
	return err
}

// File is the descriptor that ranks pass to Open.
func (s *Segment) File() *os.File { return s.shared.File() }

// ID tells the segment from all others, on any host.
func (s *Segment) ID() uint64 { return s.header.id }

// Ranks is the number of members.
func (s *Segment) Ranks() int { return len(s.members) }

// Member is a rank's part of the segment.
func (s *Segment) Member(rank int) *Member { return &s.members[rank] }

// Place is where a rank runs.
func (s *Segment) Place(rank int) Place { return s.header.places[rank] }

// Near puts the untouched pages of mem on the NUMA node of the rank that will read them.
func (s *Segment) Near(mem []byte, reader int) {
	if node := s.Place(reader).Node; s.header.severalNodes && node >= 0 {
		// Containers often forbid mbind. The pages then land where they are first touched, which is only slower.
		_ = shm.Place(mem, int(node))
	}
}
