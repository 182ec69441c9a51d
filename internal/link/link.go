// Package link carries frames between two ranks, in order. It knows nothing of what they mean.
package link

import (
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/elem"
)

// Whole is the longest payload that Put never splits, and that Next returns in one part.
const Whole = 4096

// A Kind says what a frame is for.
type Kind uint8

// The kinds that links know. The engine defines those in between.
const (
	// Message starts a message that is sent at once.
	Message Kind = 0
	// Continued is a frame that a link has made up, to bring more of the last one's payload.
	Continued Kind = 255
)

// A Frame is the header of what travels. With a ring's stamp it leaves half a cache line for the payload.
type Frame struct {
	Kind    Kind
	pooled  bool   // the payload is in a chunk, which the frame's own payload names
	Source  uint16 // the sender's rank in the communicator
	Tag     int32
	Type    elem.Code
	Length  uint32 // of the whole message, of which this frame may bring only a part
	Context uint64 // the receiver's name for the communicator
}

const frameSize = 24

// set copies field by field. A wider load of fields that were just stored would wait for all earlier stores to finish.
func (f *Frame) set(to *Frame, pooled bool) {
	f.Kind, f.pooled, f.Source, f.Tag, f.Type, f.Length, f.Context = to.Kind, pooled, to.Source, to.Tag, to.Type, to.Length, to.Context
}

// A Link joins this rank to one peer. No method blocks, and the caller serialises them.
// When there is a new frame, or new room, the link rings the rank's bell. An error is final.
type Link interface {
	// Put sends f with the first n bytes of payload: all of them, if they are no more than Whole.
	// It sends nothing, and reports false, while there is no room.
	// What was put arrives without any further call.
	Put(f *Frame, payload []byte) (n int, ok bool, err error)
	// PutPacked is Put of the packed bytes of a buffer, from offset up to end.
	PutPacked(f *Frame, from datatype.Buffer, offset, end int) (n int, ok bool, err error)

	// Flushed reports whether all that was put would arrive even if this process ended now.
	Flushed() bool
	// Next returns the oldest frame that has arrived, or nil. It is valid until Done.
	Next() (f *Frame, payload []byte, err error)
	// Copy copies out of the payload that Next returned.
	Copy(dst, payload []byte)
	// Done drops the frame that Next returned.
	Done()
	// Poll says whether the rank is going to call Next of its own accord. While it is not, the link notifies the rank's mailbox.
	Poll(polled bool)
	// Notify makes the peer look at what was put before it starts its next call.
	Notify()
	// Close takes back the link's memory, once the peer is gone.
	Close()
}

// Unconnected stands for a link that is still being made, or has been closed.
type Unconnected struct{}

func (Unconnected) Put(*Frame, []byte) (int, bool, error) { return 0, false, nil }
func (Unconnected) PutPacked(*Frame, datatype.Buffer, int, int) (int, bool, error) {
	return 0, false, nil
}
func (Unconnected) Flushed() bool                 { return true }
func (Unconnected) Next() (*Frame, []byte, error) { return nil, nil, nil }
func (Unconnected) Copy(dst, payload []byte)      { copy(dst, payload) }
func (Unconnected) Done()                         {}
func (Unconnected) Poll(bool)                     {}
func (Unconnected) Notify()                       {}
func (Unconnected) Close()                        {}
