// Package coll holds the collective algorithms, and the boards and messages that they run on.
//
// It has no lock and never waits. The engine starts one call at a time on a [Team], and steps it until it is
// done; an algorithm keeps its place between steps. Algorithms see only bytes, an element size and a [Combiner].
package coll

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/elem"
)

// A Kind is one of the collective operations.
type Kind uint8

// The kinds.
const (
	Refused Kind = iota // a call with a bad argument, which only takes its turn
	Barrier
	Scan
	Exscan
)

var kinds = [...]struct {
	name    string
	reduces bool // has an operator, so all members must have one element type
}{
	Refused: {name: "a call that was refused for its arguments"},
	Barrier: {name: "Barrier"},
	Scan:    {name: "Scan", reduces: true},
	Exscan:  {name: "Exscan", reduces: true},
}

// A Combiner sets dst to lower op upper, element by element. dst may be either input.
type Combiner interface {
	Combine(dst, lower, upper []byte)
}

// A Call is one member's arguments.
type Call struct {
	Kind        Kind
	Nonblocking bool
	Type        *elem.Type
	Dst, Src    []byte
	Op          Combiner
}

// A header is what the members of a call must agree on.
type header struct {
	length      int64
	code        elem.Code
	kind        Kind
	nonblocking bool
}

func (c *Call) header() header {
	return header{length: int64(len(c.Src)), code: c.Type.Code, kind: c.Kind, nonblocking: c.Nonblocking}
}

func (h header) agrees(other header) bool {
	if h.code.Matches(other.code) && !kinds[h.kind].reduces {
		other.code = h.code
	}
	return h == other
}

func (h header) String() string {
	if int(h.kind) >= len(kinds) {
		return "an unknown call"
	}
	text := kinds[h.kind].name
	if h.kind == Refused {
		return text
	}
	if h.nonblocking {
		text = "nonblocking " + text
	}
	if h.kind != Barrier {
		text += fmt.Sprintf(" of %s", h.code.Amount(int(h.length)))
	}
	return text
}
