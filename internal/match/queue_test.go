package match

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/sentinel"
)

func TestQueuesAgreeWithALinearSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	key := func(wild bool) Key {
		k := Key{random.Int32N(5), random.Int32N(5)}
		if wild && random.IntN(6) == 0 {
			k.Source = sentinel.AnySource
		}
		if wild && random.IntN(6) == 0 {
			k.Tag = sentinel.AnyTag
		}
		return k
	}
	for _, receives := range []bool{false, true} {
		var q Queue[int]
		var naive []*Entry[int]
		for step := range 50000 {
			if random.IntN(100) > len(naive) {
				e := &Entry[int]{Key: key(receives), Owner: step}
				q.Push(e)
				naive = append(naive, e)
				continue
			}
			k, search, fits := key(!receives), q.Message, Key.Takes
			if receives {
				search, fits = q.Receive, func(message, pattern Key) bool { return pattern.Takes(message) }
			}
			i := slices.IndexFunc(naive, func(e *Entry[int]) bool { return fits(k, e.Key) })
			if got := search(k); i < 0 && got != nil || i >= 0 && got != naive[i] {
				t.Fatalf("step %d: %v found %v, want entry %d", step, k, got, i)
			}
			if i < 0 { // as when a receive is canceled
				i = random.IntN(len(naive))
			}
			q.Remove(naive[i])
			naive = slices.Delete(naive, i, i+1)
		}
		if n := len(slices.Collect(q.All())); n != len(naive) {
			t.Errorf("%d entries left, want %d", n, len(naive))
		}
	}
}

// BenchmarkMatchBehind times a match with an exact source and tag behind entries that never match.
func BenchmarkMatchBehind(b *testing.B) {
	for _, waiting := range []int{0, 10, 10000} {
		for name, search := range map[string]func(*Queue[int], Key) *Entry[int]{
			"messages": (*Queue[int]).Message, "receives": (*Queue[int]).Receive,
		} {
			b.Run(fmt.Sprintf("%s=%d", name, waiting), func(b *testing.B) {
				var q Queue[int]
				for tag := range waiting {
					q.Push(&Entry[int]{Key: Key{0, int32(tag)}})
				}
				e := &Entry[int]{Key: Key{1, 1}}
				for b.Loop() {
					q.Push(e)
					q.Remove(search(&q, e.Key))
				}
			})
		}
	}
}
