package coll

import (
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// Prepare readies a call for Start, and returns what is wrong with this member's arguments, if anything.
// Such a call has become one of kind Refused.
func (t *Team) Prepare(c *Call) (err error) {
	c.header = header{length: int64(len(c.Src)), code: c.Type.Code, root: -1, operation: operation{c.Kind, c.Mode}}
	if c.Kind == Barrier || t.prepareCommon(c) {
		return nil
	}
	if err = t.check(c); err != nil {
		*c = Call{Kind: Refused, Type: elem.Byte}
	}
	return err
}

// prepareCommon is check for the commonest calls, in fewer instructions. It leaves every doubt to check.
func (t *Team) prepareCommon(c *Call) bool {
	if c.Parts != nil || c.Type.Err != nil || t.inter {
		return false
	}
	members, in, out := len(t.members), len(c.Dst), len(c.Src)
	apart := !elem.Overlap(c.Dst, c.Src)
	switch c.Kind {
	case Scan, Allreduce:
		return in == out && c.Op != nil && apart
	case Exscan:
		if in != out || c.Op == nil || !apart {
			return false
		}
		if t.rank == 0 {
			c.Dst = nil
		}
		return true
	case Allgather:
		return in == out*members && apart
	case Alltoall:
		block := c.Type.Count(out) / members * c.Type.Size
		if in != out || out != block*members || !apart {
			return false
		}
		c.header.length, c.skip = int64(block), t.rank*block
		return true
	case Bcast:
		if uint(c.Root) >= uint(members) || !elem.Same(c.Dst, c.Src) {
			return false
		}
		if c.header.root = int16(c.Root); c.Root != t.rank {
			c.Src = nil
		}
		return true
	default:
		return false
	}
}

func (t *Team) check(c *Call) error {
	k := &kinds[c.Kind]
	switch {
	case c.Parts != nil && c.Parts.Err != nil:
		return c.Parts.Err
	case c.Type.Err != nil:
		return c.Type.Err
	case k.flow == upwards && t.inter:
		return fault.New(fault.Comm, "an intercommunicator has no scan")
	case k.flow == amongNeighbours && t.routes == nil:
		return fault.New(fault.Topology, "the communicator has no topology")
	case k.flow == amongNeighbours && t.routes.Err != nil:
		return t.routes.Err
	}
	gives, takes := true, c.Kind != Exscan || t.rank > 0
	if k.flow == toRoot || k.flow == fromRoot {
		var err error
		if gives, takes, err = t.checkRoot(c); err != nil {
			return err
		}
	}
	if !gives {
		c.Src = nil
	}
	if !takes {
		c.Dst = nil
	}
	switch {
	case k.reduces && c.Op == nil && (gives || takes):
		return fault.New(fault.Arg, "the operator is nil")
	case k.varied:
		return t.checkParts(c, gives, takes)
	case k.deals || k.gathers:
		return t.checkBlocks(c, gives, takes)
	case c.Kind == ReduceScatter:
		return t.checkCounts(c)
	case !gives:
		c.header.length = int64(len(c.Dst))
	case takes && len(c.Dst) != len(c.Src):
		return c.wrongLength("destination", len(c.Dst), len(c.Src))
	}
	return t.checkOverlap(c, c.Dst, c.Src)
}

// checkRoot also says whether this member gives data, and whether it takes any.
func (t *Team) checkRoot(c *Call) (gives, takes bool, err error) {
	others, across := t.others(c), t.across(c)
	var root, leaf bool
	switch {
	case uint(c.Root) < uint(len(others)):
		c.header.root = int16(others[c.Root])
		root, leaf = int(c.header.root) == t.rank, true
	case across && c.Root == sentinel.Root:
		c.header.root, root = int16(t.rank), true
	case !across || c.Root != sentinel.ProcNull:
		return false, false, fault.New(fault.Root, "no such root as %d: ranks run from 0 to %d", c.Root, len(others)-1)
	}
	if kinds[c.Kind].flow == toRoot {
		return leaf, root, nil
	}
	return root, leaf, nil
}

func (c *Call) wrongLength(buffer string, has, needs int) error {
	return fault.New(fault.Count, "the %s has %d elements, and needs %d", buffer, has/c.Type.Size, needs/c.Type.Size)
}

// checkBlocks is for the calls whose buffers hold equal blocks.
func (t *Team) checkBlocks(c *Call, gives, takes bool) error {
	k, n := &kinds[c.Kind], len(t.others(c))
	in, out, ins, outs := len(c.Dst), len(c.Src), 1, 1
	if k.gathers {
		ins = n
	}
	if k.deals {
		outs = n
	}
	in, out = c.Type.Count(in)/ins*c.Type.Size, c.Type.Count(out)/outs*c.Type.Size
	if gives && takes && !t.across(c) { // a buffer of one block sets the length
		if k.gathers {
			in = out
		} else {
			out = in
		}
	}
	if c.header.length = int64(out); !gives {
		c.header.length = int64(in)
	}
	switch {
	case gives && len(c.Src) != out*outs:
		return fault.New(fault.Count, "the source has %d elements, which is not %d blocks of %d", c.Type.Count(len(c.Src)), outs, c.Type.Count(out))
	case takes && len(c.Dst) != in*ins:
		return fault.New(fault.Count, "the destination has %d elements, which is not %d blocks of %d", c.Type.Count(len(c.Dst)), ins, c.Type.Count(in))
	}
	if k.deals && !t.across(c) {
		c.skip = t.rank * in
	}
	switch {
	case !gives || !takes || t.across(c) || k.deals && k.gathers:
		return t.checkOverlap(c, c.Dst, c.Src)
	case k.gathers:
		return t.checkOverlap(c, c.Dst[t.rank*in:][:in], c.Src)
	default:
		return t.checkOverlap(c, c.Dst, c.Src[c.skip:][:out])
	}
}

func (t *Team) checkCounts(c *Call) error {
	counts, n, me := c.Parts.Counts, len(t.own), t.rank-int(t.own[0])
	total := c.Type.Count(len(c.Src))
	if len(counts) == 0 {
		if total%n != 0 {
			return fault.New(fault.Count, "the source has %d elements, which do not make %d equal blocks", total, n)
		}
		for range n {
			counts = append(counts, total/n)
		}
		c.Parts.Counts = counts
	}
	if len(counts) != n {
		return fault.New(fault.Count, "there are %d counts for %d ranks", len(counts), n)
	}
	sum, digest := 0, uint32(0)
	for r, count := range counts {
		if count < 0 || count > total {
			return fault.New(fault.Count, "count %d is %d, with a source of %d elements", r, count, total)
		}
		if r == me {
			c.skip = sum * c.Type.Size
		}
		sum += count
		digest = (digest + uint32(count-counts[0])) * 0x9e3779b1
	}
	if c.header.root = 0; !t.inter {
		c.header.root = int16(digest >> 16)
	}
	if sum != total {
		return c.wrongLength("source", len(c.Src), sum*c.Type.Size)
	}
	if mine := counts[me] * c.Type.Size; len(c.Dst) != mine {
		return c.wrongLength("destination", len(c.Dst), mine)
	}
	return t.checkOverlap(c, c.Dst, c.Src[c.skip:][:len(c.Dst)])
}

// checkParts is for the calls whose blocks are slices of their own.
func (t *Team) checkParts(c *Call, gives, takes bool) error {
	k, p := &kinds[c.Kind], c.Parts
	ins, outs := len(t.others(c)), len(t.others(c))
	if k.flow == amongNeighbours {
		ins, outs = len(t.routes.In), len(t.routes.Out)
	}
	if !takes || !k.gathers {
		p.Dst, ins = append(p.Dst[:0], c.Dst), 1
	}
	if !gives || !k.deals {
		p.Src, outs = append(p.Src[:0], c.Src), 1
	}
	if len(p.Dst) != ins {
		return fault.New(fault.Count, "the destination has %d parts, and needs %d", len(p.Dst), ins)
	}
	if len(p.Src) != outs {
		return fault.New(fault.Count, "the source has %d parts, and needs %d", len(p.Src), outs)
	}
	local := gives && takes && k.flow != amongNeighbours && !t.across(c)
	if local {
		if in, out := c.in(t.rank, ins), c.out(t.rank, outs); len(in) != len(out) {
			return c.wrongLength("destination of this rank's own part", len(in), len(out))
		}
	}
	return t.host.checkOverlaps(p.Dst, p.Src, func(source int) (inPlace []byte) {
		switch {
		case local && k.gathers && k.deals:
			return p.Dst[source]
		case local && (!k.deals || source == t.rank):
			return c.in(t.rank, ins)
		}
		return nil
	})
}
