package simd

import (
	"bytes"
	"testing"
)

// trial gives the tuner a whole trial, in which the first copy of each copier is interrupted.
func trial(t *tuner, costs ...int64) {
	for round := range trialRounds {
		for _, cost := range costs {
			if round == 0 {
				cost = 1 << 40
			}
			t.record(len(costs), cost)
		}
	}
}

func TestATunerFollowsTheCheapestAndRestsWhileThatStays(t *testing.T) {
	var tuned tuner
	for i, step := range []struct {
		costs []int64
		best  uint8
		rest  int16
	}{
		{[]int64{1000, 2000}, 0, leastRest},
		{[]int64{1000, 990}, 0, 2 * leastRest},
		{[]int64{1000, 500}, 1, leastRest},
		{[]int64{1000, 500}, 1, 2 * leastRest},
		{[]int64{300, 500}, 0, leastRest},
	} {
		if trial(&tuned, step.costs...); tuned.best != step.best || tuned.left != step.rest {
			t.Fatalf("trial %d: copier %d for %d copies, want %d for %d", i, tuned.best, tuned.left, step.best, step.rest)
		}
	}
	for range 20 {
		trial(&tuned, 300, 500)
	}
	if tuned.left != mostRest {
		t.Errorf("rests for %d copies", tuned.left)
	}
}

func TestTunedCopiesAreRightInTrialsAndBetween(t *testing.T) {
	var (
		h Handover
		p Pickup
	)
	for _, n := range []int{0, 1, leastTuned - 1, leastTuned, leastLong - 1, leastLong + 77} {
		src, between, dst := make([]byte, n), make([]byte, n+3), make([]byte, n)
		for i := range 4 * leastRest {
			for at := range src {
				src[at] = byte(at + i)
			}
			h.Copy(between[3:], src)
			if p.Copy(dst, between[3:]); !bytes.Equal(dst, src) {
				t.Fatalf("copy %d of %d bytes differs", i, n)
			}
		}
	}
}

func TestAPickupFillsAHugeBufferPartByPart(t *testing.T) {
	src, dst := make([]byte, 2*LeastHuge+5), make([]byte, 2*LeastHuge+6)
	for i := range src {
		src[i] = byte(i%251 + 1)
	}
	var p Pickup
	const part = 2*trialSize + 7
	for at := 0; at < len(src); at += part {
		p.Copy(dst[at:], src[at:min(at+part, len(src))])
	}
	if !bytes.Equal(dst, append(src, 0)) {
		t.Error("the copy differs from its source")
	}
}
