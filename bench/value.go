package main

import (
	"bytes"
	"encoding/gob"
	"runtime"

	"github.com/shmpi/shmpi/comm"
)

// A smallValue is a message or a task of the usual kind.
type smallValue struct {
	ID    int
	Name  string
	Score float64
}

// A valueHop is one rank's part in passing a value to the other, or back.
type valueHop func(c *comm.Comm, v *smallValue, sends bool, peer int) error

func valueCalls(c *comm.Comm, v *smallValue, sends bool, peer int) (err error) {
	if sends {
		return comm.SendValue(c, *v, peer, tagData)
	}
	*v, _, err = comm.RecvValue[smallValue](c, peer, tagData)
	return err
}

// freshGobs makes a new encoder or decoder for each message.
func freshGobs(c *comm.Comm, v *smallValue, sends bool, peer int) error {
	if sends {
		var data bytes.Buffer
		if err := gob.NewEncoder(&data).Encode(v); err != nil {
			return err
		}
		return comm.Send(c, data.Bytes(), peer, tagData)
	}
	data, _, err := comm.RecvAppend[byte](c, nil, peer, tagData)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(v)
}

func (hop valueHop) latency(b *bench, rounds int) (float64, error) {
	v, start := smallValue{1, "a small value", 0.5}, now()
	for i := 0; i < 2*rounds && b.rank < 2; i++ {
		if err := hop(b.world, &v, i%2 == b.rank, 1-b.rank); err != nil {
			return 0, err
		}
	}
	return mean(now()-start, 2*rounds), nil
}

// allocations counts those of a round, in which each of the two ranks sends once and receives once.
func (hop valueHop) allocations(b *bench, rounds int) (float64, error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := hop.latency(b, rounds)
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs-before.Mallocs) / float64(rounds), err
}
