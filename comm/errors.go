package comm

import "github.com/shmpi/shmpi/internal/fault"

// An OpError is the error of a call in this package or in collectives.
// [errors.Is] finds one of the Err values in it, or the error of a context that ended.
type OpError struct {
	Op         string
	Rank, Peer int // Rank is the caller's; Peer is Undefined when there is none
	Err        error
}

func (e *OpError) Error() string { return (*fault.Failure)(e).Describe() }

// Unwrap returns e.Err.
func (e *OpError) Unwrap() error { return e.Err }

// The classes of error.
var (
	ErrRank      = fault.Rank      // a rank that the communicator or group does not have
	ErrTag       = fault.Tag       // a tag outside 0 to 1<<31-1
	ErrRoot      = fault.Root      // a root that the communicator does not have
	ErrCount     = fault.Count     // a buffer of the wrong length
	ErrType      = fault.Type      // an element type that cannot be sent, or is not the message's
	ErrBuffer    = fault.Buffer    // buffers that overlap, or memory that is still in use
	ErrTruncated = fault.Truncated // a message longer than the buffer that received it
	ErrArg       = fault.Arg       // any other bad argument
	ErrComm      = fault.Comm      // a nil, freed or unsuitable communicator; a call before Init or after Finalize
	ErrGroup     = fault.Group     // a nil or unsuitable group
	ErrTopology  = fault.Topology  // a missing or unsuitable topology
	ErrDims      = fault.Dims      // dimensions that make no grid
	ErrPort      = fault.Port      // a port that is unknown, closed or out of reach
	ErrName      = fault.Name      // a lookup of a name that is not published
	ErrService   = fault.Service   // a name that cannot be published or withdrawn
	ErrSpawn     = fault.Spawn     // processes that could not be started
	ErrMismatch  = fault.Mismatch  // ranks disagree on a collective's kind, length, element type or root
	ErrPeerGone  = fault.PeerGone  // the call needs a rank that has left or died
	ErrCanceled  = fault.Canceled  // the request was canceled, or its communicator revoked
	ErrNoMemory  = fault.NoMemory  // shared memory ran out
)

func opError(f *fault.Failure) error {
	if f == nil {
		return nil
	}
	return (*OpError)(f)
}

// localError is the error of a call that has no communicator.
func localError(op string, err error) error {
	if err == nil {
		return nil
	}
	return &OpError{Op: op, Rank: Undefined, Peer: Undefined, Err: err}
}
