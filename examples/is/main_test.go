package main

import (
	"errors"
	"fmt"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
)

func TestClassS(t *testing.T) {
	for _, ranks := range []int{1, 2, 3, 5} {
		t.Run(fmt.Sprint(ranks), func(t *testing.T) {
			t.Parallel()
			commtest.Run(t, ranks, func(t *testing.T, world *comm.Comm) {
				cl := classes["S"]
				if _, err := run(world, cl); err != nil {
					t.Fatal(err)
				}
				for i := range cl.probes {
					wrong := cl
					wrong.probes[i].place++
					if _, err := run(world, wrong); !errors.Is(err, errVerify) {
						t.Fatalf("with probe %d off by one: got %v, want %v", i, err, errVerify)
					}
				}
			})
		})
	}
}

func TestWrongOrderIsCaught(t *testing.T) {
	t.Parallel()
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		s := newSorter(world, classes["S"])
		if err := s.round(1); err != nil {
			t.Fatal(err)
		}
		if world.Rank() == 1 {
			s.places[1], s.places[2] = s.places[2], s.places[1]
		}
		if err := s.verifyOrder(); !errors.Is(err, errVerify) {
			t.Errorf("got %v, want %v", err, errVerify)
		}
	})
}
