package coll

import (
	"slices"
	"testing"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/topo"
)

func TestAMemberThatIgnoresItsCreditIsRefused(t *testing.T) {
	for name, step := range map[string]uint32{"new items": 1, "one item": 0} {
		t.Run(name, func(t *testing.T) {
			team := newJob(t, 2, func() { Limits.Boards = 0 }).teams[0]
			var err error
			for i := uint32(0); err == nil && i < 1<<11; i++ {
				n := []note{{subject: anItem, call: 9, count: i * step}}
				err = team.Hear(1, append(elem.Bytes(n), make([]byte, 64<<10)...))
			}
			check.Is(t, err, ErrGarbled)
			check.Is(t, team.Hear(1, elem.Bytes([]note{{subject: aCredit, count: 1}})), ErrGarbled)
		})
	}
}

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
	if k.deals || kind == ReduceScatter {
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

// FuzzHear damages the messages of a real call, which gets further into each algorithm than made-up ones would.
// Each message in turn takes three bytes of the script: what to do to it, where, and with what.
func FuzzHear(f *testing.F) {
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
			l.Boards, l.LeastPiece, l.LongestPiece, l.MessageFan = 0, 64, 128, 2
			l.Flat, l.Fold, l.Climb, l.Spread = tuning&2 != 0, limit, limit, limit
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
			if err := j.teams[l.to].Hear(l.from, l.message); intact {
				check.OK(t, err)
			}
			j.step(l.to)
		}
		for r, team := range j.teams {
			if intact && (!j.done[r] || team.err != nil) {
				t.Fatalf("member %d: done %v, error %v", r, j.done[r], team.err)
			}
			if team.staged > 4*Limits.Window {
				t.Fatalf("member %d has staged %d bytes", r, team.staged)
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
