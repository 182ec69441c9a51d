package main

import "github.com/shmpi/shmpi/comm"

const (
	tagData = iota
	tagLeftwards
	tagAck
	tagControl
	tagBacklog // and all above it
)

func latency(b *bench, rounds int) (float64, error) {
	if b.rank > 1 {
		return 0, nil
	}
	peer, start := 1-b.rank, now()
	for hop := range 2 * rounds {
		var err error
		if hop%2 == b.rank {
			produce(b.src, hop)
			err = comm.Send(b.world, b.src, peer, tagData)
		} else {
			_, err = comm.Recv(b.world, b.dst, peer, tagData)
			b.consume(b.dst)
		}
		if err != nil {
			return 0, err
		}
	}
	return mean(now()-start, 2*rounds), nil
}

func exchange(b *bench, rounds int) (float64, error) {
	left, right, n := (b.rank+b.size-1)%b.size, (b.rank+1)%b.size, b.n
	start := now()
	for round := range rounds {
		fromLeft, fromRight := comm.Irecv(b.world, b.dst[:n], left, tagData), comm.Irecv(b.world, b.dst[n:], right, tagLeftwards)
		produce(b.src, round)
		toRight, toLeft := comm.Isend(b.world, b.src[:n], right, tagData), comm.Isend(b.world, b.src[n:], left, tagLeftwards)
		if err := comm.WaitAll(fromLeft, fromRight, toRight, toLeft); err != nil {
			return 0, err
		}
		b.consume(b.dst)
	}
	return mean(now()-start, rounds), nil
}

func bandwidth(b *bench, rounds int) (float64, error) { return streams(b, 1, rounds) }

func pairedStreams(b *bench, rounds int) (float64, error) { return streams(b, b.size/2, rounds) }

// streams has each rank below pairs send to the rank that far above it.
// A round is one window of messages and its acknowledgement.
func streams(b *bench, pairs, rounds int) (float64, error) {
	if b.rank >= 2*pairs {
		return 0, nil
	}
	requests := make([]comm.Request, window(b.n))
	start := now()
	for round := range rounds {
		var err error
		if b.rank < pairs {
			err = sendWindow(b, requests, b.rank+pairs, round)
		} else {
			err = receiveWindow(b, requests, b.rank-pairs)
		}
		if err != nil {
			return 0, err
		}
	}
	return mean(now()-start, rounds*len(requests)), nil
}

func sendWindow(b *bench, requests []comm.Request, peer, round int) error {
	for i := range requests {
		message := b.src[i*b.n:][:b.n]
		produce(message, round)
		requests[i] = comm.Isend(b.world, message, peer, tagData)
	}
	if err := comm.WaitAll(requests...); err != nil {
		return err
	}
	_, err := comm.Recv[byte](b.world, nil, peer, tagAck)
	return err
}

func receiveWindow(b *bench, requests []comm.Request, peer int) error {
	for i := range requests {
		requests[i] = comm.Irecv(b.world, b.dst[i*b.n:][:b.n], peer, tagData)
	}
	for i, request := range requests {
		if _, err := request.Wait(); err != nil {
			return err
		}
		b.consume(b.dst[i*b.n:][:b.n])
	}
	return comm.Send[byte](b.world, nil, peer, tagAck)
}
