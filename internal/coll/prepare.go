package coll

import (
	"github.com/shmpi/shmpi/internal/coll/transport"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/sentinel"
	"github.com/shmpi/shmpi/internal/topo"
)

// Refusals that the calls which are built on these have too.
var (
	ErrNoScan = fault.New(fault.Comm, "an intercommunicator has no scan")
	ErrNilOp  = fault.New(fault.Arg, "the operator is nil")
)

// Prepare readies a call for Start, and returns what is wrong with this member's arguments, if anything.
// Such a call has become one of kind Refused.
func (t *Team) Prepare(c *Call) (err error) {
	c.header = transport.Header{Length: int64(len(c.Src)), Code: c.Type.Code, Root: -1, Operation: transport.Operation{Kind: uint8(c.Kind), Mode: uint8(c.Mode)}}
	if c.Kind == Barrier || t.layout.prepareCommon(c) {
		return nil
	}
	if err = t.layout.check(c); err != nil {
		*c = Call{Kind: Refused, Type: elem.Byte}
	}
	return err
}

// prepareCommon accepts the commonest calls in fewer instructions than layout.check, to which it leaves every doubt.
func (l *layout) prepareCommon(c *Call) bool {
	if c.Parts != nil || c.Type.Err != nil || l.inter {
		return false
	}
	members, in, out := l.size(), len(c.Dst), len(c.Src)
	apart := !elem.Overlap(c.Dst, c.Src)
	switch c.Kind {
	case Scan, Allreduce:
		return in == out && c.Op != nil && apart
	case Exscan:
		if in != out || c.Op == nil || !apart {
			return false
		}
		if l.rank == 0 {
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
		c.header.Length, c.skip = int64(block), l.rank*block
		return true
	case Bcast:
		if uint(c.Root) >= uint(members) || !elem.Same(c.Dst, c.Src) {
			return false
		}
		if c.header.Root = int16(c.Root); c.Root != l.rank {
			c.Src = nil
		}
		return true
	default:
		return false
	}
}

func (l *layout) check(c *Call) error {
	k := &kinds[c.Kind]
	switch {
	case c.Parts != nil && c.Parts.Err != nil:
		return c.Parts.Err
	case c.Type.Err != nil:
		return c.Type.Err
	case k.flow == upwards && l.inter:
		return ErrNoScan
	case k.flow == amongNeighbours && l.routes == nil:
		return topo.ErrNone
	case k.flow == amongNeighbours && l.routes.Err != nil:
		return l.routes.Err
	}
	gives, takes := true, c.Kind != Exscan || l.rank > 0
	if c.Kind.hasRoot() {
		var err error
		if gives, takes, err = l.checkRoot(c); err != nil {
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
		return ErrNilOp
	case k.varied:
		return l.checkParts(c, gives, takes)
	case k.scatters || k.gathers:
		return l.checkBlocks(c, gives, takes)
	case c.Kind == ReduceScatter:
		return l.checkCounts(c)
	case !gives:
		c.header.Length = int64(len(c.Dst))
	case takes && len(c.Dst) != len(c.Src):
		return c.wrongLength("destination", len(c.Dst), len(c.Src))
	}
	return l.checkOverlap(c, c.Dst, c.Src)
}

// Roles says what a root argument makes of the caller, who has this rank: the root, a leaf that the root deals with, both,
// or on an intercommunicator neither. others is the size of the group that root is a rank of.
func Roles(root, rank, others int, inter bool) (isRoot, isLeaf bool, err error) {
	switch {
	case uint(root) < uint(others):
		return !inter && root == rank, true, nil
	case inter && (root == sentinel.Root || root == sentinel.ProcNull):
		return root == sentinel.Root, false, nil
	default:
		return false, false, fault.New(fault.Root, "no such root as %d: ranks run from 0 to %d", root, others-1)
	}
}

// checkRoot also says whether this member gives data, and whether it takes any.
func (l *layout) checkRoot(c *Call) (gives, takes bool, err error) {
	others := l.others(c)
	isRoot, isLeaf, err := Roles(c.Root, l.rank, len(others), l.across(c))
	if isLeaf {
		c.header.Root = int16(others[c.Root])
	} else if isRoot {
		c.header.Root = int16(l.rank)
	}
	if kinds[c.Kind].flow == toRoot {
		return isLeaf, isRoot, err
	}
	return isRoot, isLeaf, err
}

func (c *Call) wrongLength(buffer string, has, needs int) error {
	return fault.New(fault.Count, "the %s has %d elements, and needs %d", buffer, has/c.Type.Size, needs/c.Type.Size)
}

// checkBlocks is for the calls whose buffers hold equal blocks.
func (l *layout) checkBlocks(c *Call, gives, takes bool) error {
	k, n := &kinds[c.Kind], len(l.others(c))
	in, out, ins, outs := len(c.Dst), len(c.Src), 1, 1
	if k.gathers {
		ins = n
	}
	if k.scatters {
		outs = n
	}
	in, out = c.Type.Count(in)/ins*c.Type.Size, c.Type.Count(out)/outs*c.Type.Size
	if gives && takes && !l.across(c) { // a buffer of one block sets the length
		if k.gathers {
			in = out
		} else {
			out = in
		}
	}
	if c.header.Length = int64(out); !gives {
		c.header.Length = int64(in)
	}
	switch {
	case gives && len(c.Src) != out*outs:
		return fault.New(fault.Count, "the source has %d elements, which is not %d blocks of %d", c.Type.Count(len(c.Src)), outs, c.Type.Count(out))
	case takes && len(c.Dst) != in*ins:
		return fault.New(fault.Count, "the destination has %d elements, which is not %d blocks of %d", c.Type.Count(len(c.Dst)), ins, c.Type.Count(in))
	}
	if k.scatters && !l.across(c) {
		c.skip = l.rank * in
	}
	switch {
	case !gives || !takes || l.across(c) || k.scatters && k.gathers:
		return l.checkOverlap(c, c.Dst, c.Src)
	case k.gathers:
		return l.checkOverlap(c, c.Dst[l.rank*in:][:in], c.Src)
	default:
		return l.checkOverlap(c, c.Dst, c.Src[c.skip:][:out])
	}
}

func (l *layout) checkCounts(c *Call) error {
	counts, n, me := c.Parts.Counts, len(l.own), l.rank-int(l.own[0])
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
	if c.header.Root = 0; !l.inter {
		c.header.Root = int16(digest >> 16)
	}
	if sum != total {
		return c.wrongLength("source", len(c.Src), sum*c.Type.Size)
	}
	if mine := counts[me] * c.Type.Size; len(c.Dst) != mine {
		return c.wrongLength("destination", len(c.Dst), mine)
	}
	return l.checkOverlap(c, c.Dst, c.Src[c.skip:][:len(c.Dst)])
}

// checkParts is for the calls whose blocks are slices of their own.
func (l *layout) checkParts(c *Call, gives, takes bool) error {
	k, p := &kinds[c.Kind], c.Parts
	ins, outs := len(l.others(c)), len(l.others(c))
	if k.flow == amongNeighbours {
		ins, outs = len(l.routes.In), len(l.routes.Out)
	}
	if !takes || !k.gathers {
		p.Dst, ins = append(p.Dst[:0], c.Dst), 1
	}
	if !gives || !k.scatters {
		p.Src, outs = append(p.Src[:0], c.Src), 1
	}
	if len(p.Dst) != ins {
		return fault.New(fault.Count, "the destination has %d parts, and needs %d", len(p.Dst), ins)
	}
	if len(p.Src) != outs {
		return fault.New(fault.Count, "the source has %d parts, and needs %d", len(p.Src), outs)
	}
	local := gives && takes && k.flow != amongNeighbours && !l.across(c)
	if local {
		if in, out := c.in(l.rank, ins), c.out(l.rank, outs); len(in) != len(out) {
			return c.wrongLength("destination of this rank's own part", len(in), len(out))
		}
	}
	return p.checkOverlaps(func(source int) (inPlace []byte) {
		switch {
		case local && k.gathers && k.scatters:
			return p.Dst[source]
		case local && (!k.scatters || source == l.rank):
			return c.in(l.rank, ins)
		}
		return nil
	})
}
