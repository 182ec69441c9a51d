package link

import (
	"bytes"
	"testing"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/testing/check"
)

// An unwatched pipe never wakes the stream's goroutine, as when the rank always reads first.
type unwatched struct {
	Pipe
	in bytes.Buffer
}

func (p *unwatched) Read(b []byte) (int, error) { return copy(b, p.in.Next(len(b))), nil }
func (*unwatched) Write([]byte)                 {}
func (*unwatched) Flush() (bool, error)         { return true, nil }
func (*unwatched) WhenReadable(func() bool)     {}

func TestAStreamNotifiesForWhatTheRankReadsInPassing(t *testing.T) {
	put := func(s *Stream) bool {
		_, ok, _ := s.Put(new(Frame), make([]byte, LongestPayload))
		return ok
	}
	for name, c := range map[string]struct {
		comes head
		call  func(*Stream)
	}{
		"Put finds a frame":  {head{credit: streamCredit / 2}, func(s *Stream) { put(s) }},
		"Put finds an error": {head{length: LongestPayload + 1}, func(s *Stream) { put(s) }},
		"Next finds credit":  {head{length: onlyCredit, credit: streamCredit / 2}, func(s *Stream) { _, _, _ = s.Next() }},
	} {
		t.Run(name, func(t *testing.T) {
			pipe, notified := new(unwatched), false
			s := NewStream(pipe, func() { notified = true })
			for put(s) {
			}
			c.call(s)
			check.Equal(t, notified, false)
			pipe.in.Write(elem.Bytes([]head{c.comes}))
			c.call(s)
			check.Equal(t, notified, true)
		})
	}
}
