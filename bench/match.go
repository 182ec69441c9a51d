package main

import (
	"errors"

	"github.com/shmpi/shmpi/comm"
)

const maxBacklog = 1 << 20

type startCall func(c *comm.Comm, buf []byte, peer, tag int) comm.Request

func unmatchedMessages(b *bench) (drain func() error, err error) {
	return backlog(b, comm.Isend, comm.Irecv)
}

func postedReceives(b *bench) (drain func() error, err error) {
	return backlog(b, comm.Irecv, comm.Isend)
}

// backlog has ranks 0 and 1 each start b.n empty transfers with the other, each with a
// tag of its own. Their other halves start only in drain.
func backlog(b *bench, first, second startCall) (drain func() error, err error) {
	peer := 1 - b.rank
	requests := make([]comm.Request, 0, 2*b.n)
	startAll := func(start startCall) {
		for i := range b.n {
			requests = append(requests, start(b.world, nil, peer, tagBacklog+i))
		}
	}
	startAll(first)
	// Messages arrive in order, so the backlog is in place once this one is here.
	sent := comm.Isend[byte](b.world, nil, peer, tagAck)
	_, err = comm.Recv[byte](b.world, nil, peer, tagAck)
	return func() error {
		startAll(second)
		return comm.WaitAll(requests...)
	}, errors.Join(err, comm.WaitAll(sent))
}
