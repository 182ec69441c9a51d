package transport

import (
	"fmt"

	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/fault"
)

// A Header is what the members of a call must agree on. A reader gets it with a writer's first item.
type Header struct {
	Length    int64
	Code      elem.Code
	Root      int16
	Operation // with a fifth field the compiler would move headers through memory, and stall on their fresh stores
}

// An Operation says which collective a call is, in the Judge's terms.
type Operation struct{ Kind, Mode uint8 }

// A Judge knows what headers mean. It is asked only about headers that differ, and for the words of an error.
type Judge interface {
	Agree(ours, theirs Header) bool
	Describe(Header) string
	// Who names a member.
	Who(member int) string
}

// agree fails the call unless a member's header fits this one's.
func (t *Transport) agree(other int, theirs Header) bool {
	if t.header == theirs || t.judge.Agree(t.header, theirs) {
		return true
	}
	j := t.judge
	t.Disagree(other, fmt.Sprintf("%s is in %s, and %s in %s", j.Who(t.rank), j.Describe(t.header), j.Who(other), j.Describe(theirs)))
	return false
}

// Disagree fails the call, because another member's arguments do not fit this one's.
func (t *Transport) Disagree(other int, how string) {
	t.fail(other, fault.New(fault.Mismatch, "ranks disagree on collective number %d: %s", t.number, how))
}

// Reject fails the call, because a member has sent what no algorithm sends.
func (t *Transport) Reject(from int) {
	t.fail(from, fault.New(fault.Mismatch, "%s sent other data than %s needs", t.judge.Who(from), t.judge.Describe(t.header)))
}
