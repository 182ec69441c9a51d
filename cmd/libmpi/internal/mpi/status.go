package mpi

import (
	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/internal/engine"
)

type status front.Status

const statusSize = 4 * MPI_F_STATUS_SIZE

func (s *status) bytes() int { return int(s.High)<<32 | int(s.Low) }

func (s *status) setBytes(n int) { s.Low, s.High = uint32(n), uint32(n>>32) }

// statuses are the address of one status or several, or MPI_STATUS_IGNORE.
type statuses uintptr

func (s statuses) required() *status {
	if s == MPI_STATUS_IGNORE {
		raiseNull("status")
	}
	return at[status](uintptr(s))
}

func (s statuses) index(i int) statuses {
	if s == MPI_STATUS_IGNORE {
		return s
	}
	return s + statuses(i*statusSize)
}

// An outcome is what a status tells. Its count is in bytes.
type outcome struct {
	engine.Status
	cancelled bool
}

var emptyOutcome = outcome{Status: engine.Status{Source: MPI_ANY_SOURCE, Tag: MPI_ANY_TAG}}

// set leaves the error field alone, as the standard asks.
func (s statuses) set(o outcome) {
	if s != MPI_STATUS_IGNORE {
		to := s.required()
		to.Source, to.Tag, to.Cancelled = int32(o.Source), int32(o.Tag), int32(number(o.cancelled))
		to.setBytes(o.Count)
	}
}

func (s statuses) setError(code int) {
	if s != MPI_STATUS_IGNORE {
		s.required().Error = int32(code)
	}
}

func GetCount(s *status, t *dataType) int {
	switch n := s.bytes(); {
	case n == 0:
		return 0
	case t.Size() == 0 || n%t.Size() != 0:
		return MPI_UNDEFINED
	default:
		return n / t.Size()
	}
}

func GetElements(s *status, t *dataType) int {
	if n, whole := t.Elements(s.bytes()); whole {
		return n
	}
	return MPI_UNDEFINED
}

func StatusSetElements(s *status, t *dataType, n int) {
	requireNotNegative(MPI_ERR_COUNT, "the count", n)
	s.setBytes(t.Bytes(n))
}

func TestCancelled(s *status) bool                 { return s.Cancelled != 0 }
func StatusGetSource(s *status) int                { return int(s.Source) }
func StatusGetTag(s *status) int                   { return int(s.Tag) }
func StatusGetError(s *status) int                 { return int(s.Error) }
func StatusSetCancelled(s *status, cancelled bool) { s.Cancelled = int32(number(cancelled)) }
func StatusSetSource(s *status, source int)        { s.Source = int32(source) }
func StatusSetTag(s *status, tag int)              { s.Tag = int32(tag) }
func StatusSetError(s *status, code int)           { s.Error = int32(code) }
func StatusCopy(from, to *status)                  { *to = *from }
