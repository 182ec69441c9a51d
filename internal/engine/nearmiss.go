package engine

import (
	"errors"
	"fmt"

	"github.com/shmpi/shmpi/internal/fault"
)

// withNearMiss adds to the error of a receive whose peer has gone that the peer did send, but with another tag.
// Such a job does not stall, so no stall report would say it.
func (r *request) withNearMiss(err error) error {
	if r.role == sending || r.peer == nil || !errors.Is(err, fault.PeerGone) {
		return err
	}
	for m := range r.comm.unexpected.All() {
		if m.peer == r.peer && int(m.frame.Tag) != r.tag {
			return fmt.Errorf("%w; it sent %s with tag %d, which nothing has received", err, m.frame.Type.Amount(m.length), m.frame.Tag)
		}
	}
	return err
}
