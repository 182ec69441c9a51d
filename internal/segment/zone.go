package segment

import (
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

// A Ref is a place in one rank's memory, and means the same in every process. 0 is no place.
//
//	| zone, from 1 | offset in the zone (44 bits) |
//
// A zone is a range of the file that a rank has claimed. No block crosses one, so a process
// maps only the zones that it meets, and its address space and page tables grow with use.
type Ref uint64

const (
	zoneShift = 44
	// LargestBlock fills the largest zone.
	LargestBlock = 1 << (zoneShift - 1)
	// The first zone of a heap is small, so that those of eight peers share a page of page tables.
	firstZoneShift = 18
	// mostZones lets four heaps double up to the largest zone.
	mostZones = 128
)

// A zone says where in the file it is. Only its rank stores, once, and before it publishes any Ref into it.
type zone struct{ offset, size atomic.Int64 }

func (r Ref) zone() int   { return int(r >> zoneShift) }
func (r Ref) offset() int { return int(r % (1 << zoneShift)) }

func (s *Segment) fileOffset(rank int, ref Ref) int64 {
	return s.mailboxes[rank].zones[ref.zone()].offset.Load() + int64(ref.offset())
}

// Resolve returns the n bytes at ref in the memory of rank.
func (s *Segment) Resolve(rank int, ref Ref, n int) ([]byte, error) {
	zones, zone := s.zones[rank], ref.zone()
	if zone >= len(zones) || zones[zone] == nil {
		if err := s.mapZone(rank, zone); err != nil {
			return nil, err
		}
		zones = s.zones[rank]
	}
	return zones[zone][ref.offset():][:n:n], nil
}

// ResolveAlone is Resolve for a block from Fresh that is all that this process will read of its zone. Each call maps it anew.
func (s *Segment) ResolveAlone(rank int, ref Ref, n int) ([]byte, error) {
	mem, err := s.Map(rank, ref, n)
	if err == nil {
		s.mappings = append(s.mappings, mem)
	}
	return mem, err
}

// Map is ResolveAlone with a mapping that outlasts the Segment. Undo it with shm.Unmap.
func (s *Segment) Map(rank int, ref Ref, n int) ([]byte, error) {
	return s.mapRange(s.fileOffset(rank, ref), n)
}

func (s *Segment) mapRange(offset int64, n int) ([]byte, error) {
	mem, err := s.shared.Map(offset, n)
	if err != nil {
		return nil, fault.New(fault.NoMemory, "cannot map %d bytes of shared memory (see ulimit -v and vm.max_map_count): %v", n, err)
	}
	return mem, nil
}

// Locate returns the Ref of buf if that lies in a zone of rank, and 0 otherwise.
func (s *Segment) Locate(rank int, buf []byte) Ref {
	for zone, mem := range s.zones[rank] {
		if at := elem.Offset(mem, buf); at >= 0 && at+len(buf) <= len(mem) && mem != nil {
			return Ref(zone)<<zoneShift + Ref(at)
		}
	}
	return 0
}

func (s *Segment) mapZone(rank, zone int) error {
	mem, err := s.ResolveAlone(rank, Ref(zone)<<zoneShift, int(s.mailboxes[rank].zones[zone].size.Load()))
	if err != nil {
		return err
	}
	for len(s.zones[rank]) <= zone {
		s.zones[rank] = append(s.zones[rank], nil)
	}
	s.zones[rank][zone] = mem
	return nil
}

// addZone claims and maps size bytes of the file, a multiple of shm.Align, for the calling rank.
func (s *Segment) addZone(rank, size int) (Ref, error) {
	number := max(len(s.zones[rank]), 1)
	if number == mostZones {
		return 0, fault.New(fault.NoMemory, "no room for %d more bytes of shared memory", size)
	}
	start, err := s.claim(int64(size))
	if err != nil {
		return 0, err
	}
	z := &s.mailboxes[rank].zones[number]
	z.offset.Store(start)
	z.size.Store(int64(size))
	if err := s.mapZone(rank, number); err != nil {
		s.header.claimed.CompareAndSwap(start+int64(size), start) // unless another rank has claimed what follows
		return 0, err
	}
	return Ref(number) << zoneShift, nil
}

func (s *Segment) claim(size int64) (start int64, err error) {
	for {
		if start = s.header.claimed.Load(); size > s.shared.Size()-start {
			return 0, fault.New(fault.NoMemory, "no room for %d more bytes in the job's shared memory, which ulimit -f holds to %d", size, s.shared.Size())
		}
		if s.header.claimed.CompareAndSwap(start, start+size) {
			return start, nil
		}
	}
}
