package collectives

import (
	"errors"
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/observe"
)

// FirstError lets all ranks take the same turn after a step that may fail on some. It returns nil on every rank if err is
// nil on all. Otherwise every rank gets the error of the lowest rank that has one, in a [*comm.OpError] whose Peer
// is that rank. There it wraps err itself, and the others get its text.
//
// On an intercommunicator both groups count, in an order that they agree on. Peer is then undefined, and the text names the rank.
func FirstError(c *comm.Comm, err error) error {
	const op = "FirstError"
	defer observe.Begin().End(op)
	own := inner(c)
	failed, failure := construct.Allgather(own, op, err != nil)
	if failure != nil {
		return besides(failure, err)
	}
	first := slices.Index(failed, true)
	if first < 0 {
		return nil
	}
	var text []byte
	if err != nil {
		text = fmt.Append(nil, err)
	}
	if text, failure = construct.BcastOutcome(own, op, first, text, nil); failure != nil {
		return besides(failure, err)
	}
	if first != own.Membership().Index {
		err = errors.New(string(text))
	}
	if failure = own.Failure(op, fmt.Errorf("on %s: %w", own.Who(first), err)); !own.IsInter() {
		failure.Peer = first
	}
	return (*comm.OpError)(failure)
}

// besides keeps a rank's own error in that of an exchange that has failed.
func besides(failure *fault.Failure, own error) error {
	if own != nil {
		failure.Err = fmt.Errorf("%w; this rank's own error was: %w", failure.Err, own)
	}
	return (*comm.OpError)(failure)
}
