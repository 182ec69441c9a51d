package coll

import "github.com/shmpi/shmpi/internal/sentinel"

func (k Kind) hasRoot() bool { return kinds[k].flow == toRoot || kinds[k].flow == fromRoot }

// Root returns root if calls of this kind have one, and sentinel.Undefined if not.
func (k Kind) Root(root int) int {
	if k.hasRoot() {
		return root
	}
	return sentinel.Undefined
}

// Bytes is the size of this member's share in a call that is not yet prepared: what it gives, or in a scatter what it gets.
func (c *Call) Bytes() (n int) {
	switch k := &kinds[c.Kind]; {
	case k.flow == fromRoot:
		return len(c.Dst)
	case k.varied && k.scatters:
		for _, part := range c.Parts.Src {
			n += len(part)
		}
		return n
	default:
		return len(c.Src)
	}
}

// RootMember is the member that is the root of a prepared call, or -1.
func (c *Call) RootMember() int {
	if !c.Kind.hasRoot() {
		return -1
	}
	return int(c.header.Root)
}
