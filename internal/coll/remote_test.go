package coll

import (
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/topo"
)

// callOf is a valid call of any kind on a ring of p members, with blocks of n bytes.
func callOf(kind Kind, p, n int) Call {
	if kind == Barrier {
		return Call{Kind: kind}
	}
	k, ins, outs := &kinds[kind], 1, 1
	if k.flow == amongNeighbours {
		p = 2
	}
	if k.gathers {
		ins = p
	}
	if k.scatters || kind == ReduceScatter {
		outs = p
	}
	c := Call{Kind: kind, Root: 1, Dst: make([]byte, ins*n), Src: pattern(outs * n), Parts: new(Parts)}
	if k.reduces {
		c.Op = xor{}
	}
	for i := range ins {
		c.Parts.Dst = append(c.Parts.Dst, block(c.Dst, i, ins))
	}
	for i := range outs {
		c.Parts.Src = append(c.Parts.Src, block(c.Src, i, outs))
	}
	return c
}

// FuzzDeliver damages the messages of a real call, which gets further into each algorithm than made-up ones would.
// Each message in turn takes three bytes of the script: what to do to it, where, and with what.
func FuzzDeliver(f *testing.F) {
	for kind := Barrier; int(kind) < len(kinds); kind++ {
		for tuning := range uint8(4) {
			f.Add(uint8(kind), tuning, uint16(300), []byte{})
			f.Add(uint8(kind), tuning, uint16(300), []byte{0, 0, 0, 1 + tuning, 50, 1, 1, 4 * uint8(kind), 0x80})
		}
	}
	f.Fuzz(func(t *testing.T, kind, tuning uint8, n uint16, script []byte) {
		const p = 4
		j := newJob(t, p, func() {
			l, limit := &Limits, int(tuning&1)<<30
			l.SlotTables, l.LeastPiece, l.LongestPiece, l.MessageFan = 0, 64, 128, 2
			l.Flat, l.FlatReduce, l.TreeReduce, l.TreeScatter = tuning&2 != 0, limit, limit, limit
		})
		for r, team := range j.teams {
			minus, plus := (r+p-1)%p, (r+1)%p
			team.SetRoutes(&topo.Routes{Out: []int{minus, plus}, In: []topo.Source{{Rank: minus, Block: 1}, {Rank: plus}}})
			j.start(r, callOf(max(Kind(int(kind)%len(kinds)), Barrier), p, int(n%1024)))
			j.step(r)
		}
		intact := len(script) < 3
		for sent := 0; len(j.mail) > 0; sent++ {
			if sent > 1e4+len(script) {
				t.Fatal("the messages never end")
			}
			l := j.mail[0]
			if j.mail = j.mail[1:]; len(script) >= 3 {
				l.message, script = j.damage(l, script[0], int(script[1]), script[2]), script[3:]
			}
			if err := j.teams[l.to].Deliver(l.from, l.message); intact {
				check.OK(t, err)
			}
			j.step(l.to)
		}
		for r, team := range j.teams {
			if intact && (!j.done[r] || j.err(r) != nil) {
				t.Fatalf("member %d: done %v, error %v", r, j.done[r], j.err(r))
			}
			if _, staged := j.arenas[r].InUse(); staged > 4*Limits.Staging {
				t.Fatalf("member %d has staged %d bytes", r, staged)
			}
			team.Close()
		}
	})
}

func (j *job) damage(l letter, how byte, at int, with byte) []byte {
	switch how % 5 {
	case 1:
		l.message[at%len(l.message)] ^= with
	case 2:
		return l.message[:min(at, len(l.message))]
	case 3:
		return append(l.message, slices.Repeat([]byte{with}, at)...)
	case 4: // it comes again later
		j.mail = append(j.mail, letter{l.from, l.to, slices.Clone(l.message)})
	}
	return l.message
}
