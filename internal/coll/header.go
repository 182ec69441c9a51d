package coll

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/coll/transport"
)

// In a call's transport.Header, Length is that of an operand, or of a block if the kind scatters. Root is a member
// or -1, and for ReduceScatter a digest of the counts. The team's layout is the transport.Judge.

// Agree implements transport.Judge. It leaves lengths that may differ to each pair of members: see checkLength.
func (l *layout) Agree(ours, theirs transport.Header) bool {
	if ours.Code.Matches(theirs.Code) && !kinds[ours.Kind].reduces && Mode(ours.Mode) != Folding {
		theirs.Code = ours.Code
	}
	if !l.hasOneLength(Kind(ours.Kind), Mode(ours.Mode)) {
		theirs.Length = ours.Length
	}
	return ours == theirs
}

// hasOneLength reports whether all members of such a call have the same length in their headers.
func (l *layout) hasOneLength(kind Kind, mode Mode) bool {
	k := &kinds[kind]
	return !k.varied && (!l.inter || !crossesGroups(kind, mode) || k.reduces || k.flow != amongAll)
}

// checkLength fails the call unless a member gives as many bytes as this one takes from it.
func (l *layout) checkLength(t *transport.Transport, c *Call, other, gives, takes int) bool {
	if code := c.header.Code; gives != takes {
		t.Disagree(other, fmt.Sprintf("in %s, %s gives %s, and %s takes %s",
			kinds[c.Kind].name, l.Who(other), code.Amount(gives), l.Who(l.rank), code.Amount(takes)))
	}
	return gives == takes
}

// Who implements transport.Judge.
func (l *layout) Who(member int) string {
	if !l.inter {
		return fmt.Sprintf("rank %d", member)
	}
	if second := int(max(l.own[0], l.remote[0])); member >= second {
		return fmt.Sprintf("rank %d of the second group", member-second)
	}
	return fmt.Sprintf("rank %d of the first group", member)
}

// Describe implements transport.Judge.
func (*layout) Describe(h transport.Header) string {
	if int(h.Kind) >= len(kinds) {
		return "an unknown call"
	}
	kind, mode, k := Kind(h.Kind), Mode(h.Mode), &kinds[h.Kind]
	text := k.name
	switch {
	case kind == Refused:
		return text
	case mode == Creating:
		return "the creation of a communicator or window, FirstError or WriteFile"
	case mode == Folding:
		return "ExscanTotal or PrefixSum of " + h.Code.String()
	case mode == Nonblocking:
		text = "nonblocking " + text
	case mode == Measuring && kind.hasRoot():
		return fmt.Sprintf("an Append or Value form of %s with root %d", text, h.Root)
	case mode == Measuring:
		return "an Append or Value form of " + text
	}
	if k.varied {
		text += fmt.Sprintf(" of %v", h.Code)
	} else if kind != Barrier {
		text += " of " + h.Code.Amount(int(h.Length))
	}
	if kind == ReduceScatter && h.Root != 0 {
		text += fmt.Sprintf(" with unequal counts (digest %04x)", uint16(h.Root))
	} else if kind.hasRoot() {
		text += fmt.Sprintf(" with root %d", h.Root)
	}
	return text
}
