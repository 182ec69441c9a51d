package kernel

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

var copiers = map[string]func(dst, src []byte){"Copy": Copy, "Stream": Stream}

func TestCopiersMatchCopy(t *testing.T) {
	lengths := []int{0, 1, 63, 64, 65, 127, 128, 129, 1023, 1024, 1025, 8192, maxRun - 1, maxRun, 2*maxRun + 65}
	source := make([]byte, 2*maxRun+256)
	if _, err := rand.NewChaCha8([32]byte{}).Read(source); err != nil {
		t.Fatal(err)
	}
	for name, copier := range copiers {
		for _, n := range lengths {
			for _, offset := range []int{0, 1, 16, 33, 63} {
				for _, extra := range [][2]int{{0, 0}, {70, 0}, {0, 70}} {
					got, want := make([]byte, n+256), make([]byte, n+256)
					src := source[3 : 3+n+extra[1]]
					copier(got[offset:offset+n+extra[0]], src)
					copy(want[offset:offset+n+extra[0]], src)
					if !bytes.Equal(got, want) {
						t.Fatalf("%s of %d+%d bytes at offset %d differs from copy", name, n, extra, offset)
					}
				}
			}
		}
		copier(nil, nil)
	}
}

func TestHintsChangeNothing(t *testing.T) {
	b := bytes.Repeat([]byte{7}, 300)
	for _, n := range []int{-1, 0, 1, 64, 299} {
		PrefetchWrite(&b[1], n)
	}
	PrefetchWrite(nil, 64)
	if bytes.Count(b, []byte{7}) != len(b) {
		t.Error("a prefetch changed memory")
	}
}

func TestTicksAdvance(t *testing.T) {
	start := Ticks()
	for range 10_000_000 {
		if Pause(); Ticks() > start {
			return
		}
	}
	t.Errorf("Ticks never passed %d", start)
}

func BenchmarkCopiers(b *testing.B) {
	for name, copier := range copiers {
		for _, n := range []int{1 << 10, 8 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				dst, src := make([]byte, n), bytes.Repeat([]byte{1}, n)
				b.SetBytes(int64(n))
				for b.Loop() {
					copier(dst, src)
				}
			})
		}
	}
}

func TestHandoverCopiesBothWaysAndFollowsTheCheaper(t *testing.T) {
	var h Handover
	src, dst := make([]byte, leastTimed+77), make([]byte, leastTimed+80)
	for i := range 2 * firstTrial {
		src[0], src[len(src)-1] = byte(i), byte(i)
		if h.Copy(dst[3:], src); !bytes.Equal(dst[3:], src) {
			t.Fatalf("copy %d differs", i)
		}
	}
	h = Handover{cost: [2]int64{cached: 100, streamed: 200}}
	for i, step := range []struct {
		cost int64
		want int
	}{{1e6, cached}, {100, cached}, {600, cached}, {600, streamed}, {100, cached}} {
		if h.record(cached, step.cost); h.way != step.want {
			t.Fatalf("step %d: way %d with costs %v", i, h.way, h.cost)
		}
	}
}
