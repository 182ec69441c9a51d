package link

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"syscall"
	"testing"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/segment"
	"github.com/shmpi/shmpi/internal/simd"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// A sharedEnd is one rank's side of a link, with the messages that it has sent and received.
type sharedEnd struct {
	*Shared
	sent, received int
	unsent         []byte // the rest of message number sent
	partial        []byte
}

func newSharedEnds(t *testing.T) [2]*sharedEnd {
	job := check.Must(segment.Create(make([]segment.Place, 2)))
	t.Cleanup(func() { check.OK(t, job.Close()) })
	link := func(rank int) *sharedEnd {
		// Each end maps the segment for itself, as a process does.
		s := check.Must(segment.Open(os.NewFile(uintptr(check.Must(syscall.Dup(int(job.File().Fd())))), "segment")))
		t.Cleanup(func() { check.OK(t, s.Close()) })
		return &sharedEnd{Shared: NewShared(NewPool(s, rank), 1-rank)}
	}
	return [2]*sharedEnd{link(0), link(1)}
}

var (
	lengths = []int{1, 8, 13, simd.MostWords, 17, LeastPooled - 1, LeastPooled, Whole, Whole + 1, pieceSize + 1, chunkSize, 3*chunkSize + 5}
	noise   = sync.OnceValue(func() []byte {
		b := make([]byte, 4*chunkSize)
		_, _ = rand.NewChaCha8([32]byte{}).Read(b)
		return b
	})
)

// message is what a rank sends as its nth.
func message(rank, n int) []byte {
	r := rand.New(rand.NewPCG(uint64(rank), uint64(n)))
	return noise()[r.IntN(1000):][:lengths[r.IntN(len(lengths))]]
}

func (e *sharedEnd) send(short bool) error {
	f := Frame{Kind: Message, Tag: int32(e.sent), Type: elem.Byte.Code}
	if e.unsent != nil {
		f.Kind++
	} else if e.unsent = message(e.pool.rank, e.sent); short && len(e.unsent) <= LongestMessage {
		if e.PutMessage(e.unsent, 0, f.Tag, f.Type, 0) {
			e.sent++
		}
		e.unsent = nil
		return nil
	}
	f.Length = uint32(len(e.unsent))
	n, ok, err := e.Put(&f, e.unsent)
	if e.unsent = e.unsent[n:]; len(e.unsent) == 0 {
		e.sent++
	}
	if len(e.unsent) == 0 || !ok && f.Kind == Message {
		e.unsent = nil
	}
	return err
}

func (e *sharedEnd) receive(short bool) error {
	want := message(e.peer, e.received)
	if short && e.partial == nil {
		buf := make([]byte, len(want))
		if n, _ := e.TakeMessage(buf, int32(e.received), elem.Byte.Code, 0, 0); n >= 0 {
			e.partial = buf[:n]
		}
	} else if f, payload, err := e.Next(); f == nil {
		return err
	} else {
		part := make([]byte, len(payload))
		e.Copy(part, payload)
		e.Done()
		e.partial = append(e.partial, part...)
	}
	if !bytes.HasPrefix(want, e.partial) {
		return fmt.Errorf("message %d from rank %d is wrong", e.received, e.peer)
	}
	if len(e.partial) == len(want) {
		e.received, e.partial = e.received+1, nil
	}
	return nil
}

// checkChunks fails unless each of the pool's chunks is either free or lent, once.
func (e *sharedEnd) checkChunks(t *testing.T) {
	chunks := map[*chunk]bool{}
	for _, c := range e.pool.free {
		chunks[c] = true
	}
	for _, l := range e.lent {
		chunks[l.chunk] = true
	}
	check.Equal(t, len(chunks), e.pool.total)
	check.Equal(t, len(e.pool.free)+len(e.lent), e.pool.total)
	check.Equal(t, e.pool.total <= mostLent, true)
}

func TestMessagesArriveWholeInAnyOrderOfSteps(t *testing.T) {
	for seed := range uint64(20) {
		ends, r := newSharedEnds(t), rand.New(rand.NewPCG(seed, 0))
		for range 300 {
			// Runs of one step use up the chunks, and leave chunks idle for the owner to reclaim.
			step := []func(bool) error{ends[0].send, ends[0].receive, ends[1].send, ends[1].receive}[r.IntN(4)]
			for range 1 << r.IntN(6) {
				check.OK(t, step(r.IntN(2) == 0))
			}
		}
		for i, e := range ends {
			for range 4 * MostFrames {
				check.OK(t, e.receive(false))
			}
			check.Equal(t, e.received, ends[1-i].sent)
			e.checkChunks(t)
		}
	}
}

func TestBothEndsMayRaceForAnIdleChunk(t *testing.T) {
	const messages = 3000
	ends := newSharedEnds(t)
	var wg sync.WaitGroup
	for _, e := range ends {
		wg.Go(func() {
			for turn := 0; (e.sent < messages || e.received < messages) && !t.Failed(); turn++ {
				var err error
				if e.sent < messages {
					err = e.send(turn%3 == 0)
				}
				if err = errors.Join(err, e.receive(turn%2 == 0)); err != nil {
					t.Error(err)
				}
				runtime.Gosched()
			}
		})
	}
	wg.Wait()
	ends[0].checkChunks(t)
	ends[1].checkChunks(t)
}

func TestAnAnswerTravelsInTheChunkOfItsQuestion(t *testing.T) {
	ends, payload := newSharedEnds(t), make([]byte, pieceSize)
	for i := range 100 {
		from, to := ends[i%2], ends[1-i%2]
		check.Equal(t, from.PutMessage(payload, 0, 0, elem.Byte.Code, 0), true)
		_, got, err := to.Next()
		check.OK(t, err)
		check.Equal(t, len(got), len(payload))
		to.Done()
	}
	check.Equal(t, [2]int{ends[0].pool.total, ends[1].pool.total}, [2]int{1, 0})
}
