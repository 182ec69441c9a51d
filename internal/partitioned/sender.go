package partitioned

import (
	"sync"

	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A Sender is the sending end. Any goroutines may call Ready at once.
type Sender struct {
	end
	perMessage int // partitions

	ready    []bool // by partition
	missing  []int  // by message: its partitions that are not ready
	unsent   int    // messages
	allReady func()
}

// tags gives each live sender of this process its own.
var tags = struct {
	sync.Mutex
	next  int
	inUse map[int]bool
}{inUse: map[int]bool{}}

func takeTags() (first int) {
	tags.Lock()
	defer tags.Unlock()
	for {
		first, tags.next = construct.PartitionTags+tags.next, (tags.next+mostMessages)%construct.TagsOfAKind
		if !tags.inUse[first] {
			tags.inUse[first] = true
			return first
		}
	}
}

// NewSender is local. The data are partitions of equal length, of which there is at least one.
func NewSender(c *engine.Comm, rank, tag int, data datatype.Buffer, partitions int) (*Sender, error) {
	s := &Sender{ready: make([]bool, partitions)}
	if err := s.init(c, "Psend_init", rank, tag, data, partitions); err != nil {
		return nil, err
	}
	wanted := max(min(data.Len()/leastMessage, mostMessages), 1)
	s.perMessage = (partitions + wanted - 1) / wanted
	s.header[0] = header{tag, data.Len(), max(s.perMessage*(data.Len()/partitions), 1), takeTags()}
	s.missing, s.greeting = make([]int, s.header[0].messages()), s.shadow.Isend(s.headerTransfer())
	return s, nil
}

// Start begins a round. Its request is done once every partition is ready.
func (s *Sender) Start() (h engine.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.ready)
	for i := range s.missing {
		s.missing[i] = min(s.perMessage, s.partitions-i*s.perMessage)
	}
	s.unsent, s.messages = len(s.missing), []engine.Request{s.greeting}
	h, s.allReady = s.shadow.Promise("Pready")
	return h
}

// Ready says that the program has filled a partition.
func (s *Sender) Ready(partition int) error {
	if err := s.checkPartition(partition); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ready[partition] {
		return fault.New(fault.Arg, "partition %d is ready already", partition)
	}
	i := partition / s.perMessage
	s.ready[partition] = true
	if s.missing[i]--; s.missing[i] > 0 {
		return nil
	}
	buf, offset := s.message(i)
	if s.staged {
		s.data.Pack(buf, offset)
	}
	s.messages = append(s.messages, s.shadow.Isend(s.transfer(buf, s.header[0].firstTag+i)))
	if s.unsent--; s.unsent == 0 {
		s.allReady()
	}
	return nil
}

// Finish waits for the messages of a round whose request is done.
func (s *Sender) Finish() error {
	if failure := s.shadow.Engine().WaitAll(s.Messages()); failure != nil {
		return failure.Err
	}
	return nil
}

// Close returns a request whose outcome the caller has to take some time.
func (s *Sender) Close() engine.Request {
	tags.Lock()
	defer tags.Unlock()
	delete(tags.inUse, s.header[0].firstTag)
	return s.greeting
}
