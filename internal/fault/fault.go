// Package fault holds the classes of error that every layer reports.
package fault

import (
	"errors"
	"fmt"

	"github.com/shmpi/shmpi/internal/sentinel"
)

// The classes. Package comm exports and describes them.
var (
	Rank      = errors.New("invalid rank")
	Tag       = errors.New("invalid tag")
	Root      = errors.New("invalid root")
	Count     = errors.New("invalid length")
	Type      = errors.New("invalid element type")
	Buffer    = errors.New("invalid buffer")
	Truncated = errors.New("message truncated")
	Arg       = errors.New("invalid argument")
	Comm      = errors.New("invalid communicator")
	Group     = errors.New("invalid group")
	Topology  = errors.New("invalid topology")
	Dims      = errors.New("invalid dimensions")
	Port      = errors.New("invalid port")
	Name      = errors.New("name not published")
	Service   = errors.New("invalid service name")
	Spawn     = errors.New("spawn failed")
	Mismatch  = errors.New("ranks disagree on a collective")
	PeerGone  = errors.New("peer has left or died")
	Canceled  = errors.New("canceled")
	NoMemory  = errors.New("out of shared memory")

	// Again is for the library alone: a meeting at a port has come to nothing, and the group is to go back to the queue.
	Again = errors.New("the meeting has to start again")
)

// ErrNilContext refuses a call that would have to wait.
var ErrNilContext = New(Arg, "the context is nil")

// A detail is of a class, and says what happened in place of the class's own words.
type detail struct {
	class error
	text  string
}

func (d *detail) Error() string { return d.text }
func (d *detail) Unwrap() error { return d.class }

// New returns an error of the given class.
func New(class error, format string, args ...any) error {
	return &detail{class, fmt.Sprintf(format, args...)}
}

// A Failure is an error with the call that met it. It converts to comm.OpError.
type Failure struct {
	Op         string
	Rank, Peer int
	Err        error
}

// An addressed error knows the envelope of its call, such as "from rank 0, tag 7".
type addressed struct {
	error
	envelope string
}

func (a *addressed) Unwrap() error { return a.error }

// At adds a call's envelope to err, for Describe to print.
func At(envelope string, err error) error { return &addressed{err, envelope} }

// Describe says who, what and why.
func (f *Failure) Describe() string {
	call := f.Op
	if a, ok := errors.AsType[*addressed](f.Err); ok {
		call += " " + a.envelope
	}
	if f.Rank == sentinel.Undefined {
		return fmt.Sprintf("%s: %v", call, f.Err)
	}
	return fmt.Sprintf("rank %d: %s: %v", f.Rank, call, f.Err)
}
