package sim

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/shmpi/shmpi/internal/coll"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/engine"
	"github.com/shmpi/shmpi/internal/fault"
)

// A collectiveCall is one collective, whose result each member compares with a serial loop's.
type collectiveCall struct {
	on          *planned
	kind        coll.Kind
	root        int // a rank of the communicator
	unit, count int // of a block: the size of an element, and how many
	noise       int
	nonblocking bool
	inPlace     bool
}

// A shape is what a kind of collective does, as the standard has it.
type shape struct {
	name                           string
	reduces, scatters, varied      bool
	toRoot, fromRoot, mayBeInPlace bool
	triedOnInter                   bool // it is planned on intercommunicators too
}

// shapes leaves out the kinds that are not simulated.
var shapes = [...]shape{
	coll.Barrier:       {name: "Barrier", triedOnInter: true},
	coll.Scan:          {name: "Scan", reduces: true, mayBeInPlace: true},
	coll.Exscan:        {name: "Exscan", reduces: true},
	coll.Reduce:        {name: "Reduce", reduces: true, toRoot: true},
	coll.Allreduce:     {name: "Allreduce", reduces: true, triedOnInter: true, mayBeInPlace: true},
	coll.ReduceScatter: {name: "ReduceScatter", reduces: true, scatters: true},
	coll.Bcast:         {name: "Bcast", fromRoot: true},
	coll.Gather:        {name: "Gather", toRoot: true},
	coll.Scatter:       {name: "Scatter", scatters: true, fromRoot: true},
	coll.Allgather:     {name: "Allgather", triedOnInter: true},
	coll.Alltoall:      {name: "Alltoall", scatters: true, triedOnInter: true, mayBeInPlace: true},
	coll.Gatherv:       {name: "Gatherv", varied: true, toRoot: true},
	coll.Scatterv:      {name: "Scatterv", varied: true, scatters: true, fromRoot: true},
	coll.Allgatherv:    {name: "Allgatherv", varied: true, triedOnInter: true},
	coll.Alltoallv:     {name: "Alltoallv", varied: true, scatters: true, triedOnInter: true},
}

// planCollective plans a run of them. Now and then it repeats one so often that a root can get further ahead than it has slots.
func (s *simulation) planCollective(st *strand, c *planned) {
	for range pick(s, 1, 1, 2, 3) {
		call := &collectiveCall{on: c, root: s.random.IntN(len(c.sides[0])), unit: pick(s, 1, 8, 24), nonblocking: s.chance(0.4)}
		for shapes[call.kind].name == "" || c.isInter() && !shapes[call.kind].triedOnInter {
			call.kind = coll.Kind(s.random.IntN(len(shapes)))
		}
		if call.kind != coll.Barrier {
			call.count = pick(s, 0, 1, 1, s.random.IntN(64/call.unit+1), s.random.IntN(800/call.unit))
		}
		call.noise, call.inPlace = s.random.IntN(1<<19), shapes[call.kind].mayBeInPlace && !c.isInter() && s.chance(0.3)
		for repeats := pick(s, 1, 1, 1, 1, 1, 1, 1, 1, 2, 20); repeats > 0; repeats-- {
			again := *call
			again.noise += repeats
			st.steps = append(st.steps, &again)
		}
	}
}

// block is what one rank of the world gives to another.
func (c *collectiveCall) block(from, to int) []byte {
	sh, count := &shapes[c.kind], c.count
	if !sh.scatters {
		to = 0
	}
	if sh.varied {
		count = count * ((c.noise + from + 2*to) % 4) / 3
	}
	return noise()[c.noise+from*1009+to*7919:][:count*c.unit]
}

// sources are the ranks whose blocks a member gets, in order.
func (c *collectiveCall) sources(me int) []int {
	own, others := c.on.groups(me)
	switch sh, rank := &shapes[c.kind], slices.Index(own, me); {
	case c.kind == coll.Scan:
		return own[:rank+1]
	case c.kind == coll.Exscan:
		return own[:rank]
	case sh.fromRoot:
		return own[c.root:][:1]
	case sh.toRoot && rank != c.root:
		return nil
	default:
		return others
	}
}

// skew neither commutes nor associates, so only a serial loop's order gives its results.
type skew struct{ sim *simulation }

func (op skew) Combine(dst, lower, upper []byte) {
	if op.sim != nil {
		op.sim.mayPreempt()
	}
	for i := range dst {
		dst[i] = 3*lower[i] + upper[i]
	}
}

// blocks returns what a member gives and what it must get.
func (c *collectiveCall) blocks(me int) (gives, gets [][]byte) {
	sh := &shapes[c.kind]
	own, others := c.on.groups(me)
	if !sh.scatters {
		others = others[:1]
	}
	for _, to := range others {
		if !sh.fromRoot || me == own[c.root] {
			gives = append(gives, c.block(me, to))
		}
	}
	for i, from := range c.sources(me) {
		if sh.reduces && i > 0 {
			skew{}.Combine(gets[0], gets[0], c.block(from, me))
		} else {
			gets = append(gets, slices.Clone(c.block(from, me)))
		}
	}
	return gives, gets
}

// cutLike cuts buf into parts as long as the blocks.
func cutLike(buf []byte, blocks [][]byte) (parts [][]byte) {
	for _, block := range blocks {
		parts, buf = append(parts, buf[:len(block):len(block)]), buf[len(block):]
	}
	return parts
}

func (c *collectiveCall) run(a *actor) {
	comm, sh := a.comm(c.on), &shapes[c.kind]
	if comm == nil {
		return
	}
	o := &op{name: fmt.Sprintf("%s(%d×%d bytes, root %d)", sh.name, c.count, c.unit, c.root), on: c.on, kind: collective, needs: c.on.members()}
	gives, gets := c.blocks(a.number)
	src, want := slices.Concat(gives...), slices.Concat(gets...)
	call := &coll.Call{Kind: c.kind, Root: c.root, Type: &elem.Type{Code: elem.Byte.Code, Size: c.unit}}
	if c.inPlace || c.kind == coll.Bcast {
		call.Dst = a.newBuffer(o, len(want), src)
		call.Src = call.Dst
	} else {
		call.Dst, call.Src = a.newBuffer(o, len(want), nil), a.newBuffer(o, len(src), src)
	}
	if sh.reduces {
		call.Op = skew{a.sim}
	}
	if sh.varied || c.kind == coll.ReduceScatter {
		call.Parts = coll.NewParts()
		call.Parts.Dst, call.Parts.Src = cutLike(call.Dst, gets), cutLike(call.Src, gives)
	}
	got := call.Dst
	o.done = func(_ engine.Status, err error) {
		if err == nil && !bytes.Equal(got, want) {
			a.sim.failf("on rank %d, %s on %v has a wrong result", a.number, o.name, c.on)
		}
	}
	if !c.nonblocking {
		a.call(o, func() (engine.Status, *fault.Failure) { return engine.Status{}, comm.Collective(sh.name, call) })
		return
	}
	call.Mode = coll.Nonblocking
	if a.start(o, func() engine.Request { return comm.Icollective(sh.name, call) }); a.sim.chance(0.5) {
		a.wait(o) // or else it runs beside the steps that follow
	}
}
