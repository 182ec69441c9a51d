package launch

import (
	"encoding/gob"
	"fmt"
	"io"
	"sync"
)

// An exchange gives each rank of a job on several hosts the endpoints of all, without which none can reach another.
type exchange struct {
	settled chan struct{}

	mu      sync.Mutex
	awaited int // 0 once settled, after which nothing changes
	given   []bool
	result  Roster
}

// A Roster is the outcome of an exchange.
type Roster struct {
	Endpoints [][]byte // by rank; nil if a rank ended without giving one
	Absent    int      // that rank
}

func newExchange(ranks int) *exchange {
	return &exchange{settled: make(chan struct{}), awaited: ranks, given: make([]bool, ranks), result: Roster{Endpoints: make([][]byte, ranks)}}
}

// Exchange is a rank's part, on a channel of join.EndpointTopic, which it closes. It returns when every rank has called it, or one has ended.
func Exchange(channel io.ReadWriteCloser, endpoint []byte) (roster Roster, err error) {
	defer func() { _ = channel.Close() }()
	if err = gob.NewEncoder(channel).Encode(endpoint); err == nil {
		err = gob.NewDecoder(channel).Decode(&roster)
	}
	if err != nil {
		return roster, fmt.Errorf("cannot learn of the other hosts' ranks from the launcher: %w", err)
	}
	return roster, nil
}

func (x *exchange) serve(rank int, channel io.ReadWriteCloser) {
	defer func() { _ = channel.Close() }()
	var endpoint []byte
	if gob.NewDecoder(channel).Decode(&endpoint) != nil {
		return
	}
	x.give(rank, endpoint)
	<-x.settled
	_ = gob.NewEncoder(channel).Encode(x.result) // the rank may have died
}

func (x *exchange) give(rank int, endpoint []byte) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.awaited > 0 && !x.given[rank] {
		x.given[rank], x.result.Endpoints[rank] = true, endpoint
		if x.awaited--; x.awaited == 0 {
			close(x.settled)
		}
	}
}

// lose is for a rank that is gone.
func (x *exchange) lose(rank int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.awaited > 0 && !x.given[rank] {
		x.awaited, x.result = 0, Roster{Absent: rank}
		close(x.settled)
	}
}
