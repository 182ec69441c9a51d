package ere

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds the automaton's memory, at about 2 KiB a state.
const maxStates = 4096

// A state belongs to a deterministic automaton that is built as the text calls for it,
// so that most bytes cost one lookup.
type state struct {
	stateKey
	pcs   []uint32        // the instructions that matches under way have reached
	next  [256]*state     // by a byte that is a whole character; nil until first needed
	wide  map[rune]*state // by any other character
	atEnd *state
}

type stateKey struct {
	packedPCs          string
	atStart, afterWord bool
}

// accepted and rejected end a line's run.
var accepted, rejected = new(state), new(state)

const endOfLine rune = -1

// Match reports whether the pattern matches anywhere in line, which holds no newline.
func (p *Pattern) Match(line []byte) bool {
	s := p.start
	for i := 0; i < len(line); i++ {
		next := s.next[line[i]]
		if next == nil {
			r, size := p.charset.decode(line[i:])
			next = p.follow(s, r)
			i += size - 1
		}
		if next == accepted {
			return true
		}
		s = next
	}
	if s.atEnd == nil {
		s.atEnd = p.step(s, endOfLine)
	}
	return s.atEnd == accepted
}

// follow is step, remembered.
func (p *Pattern) follow(s *state, r rune) *state {
	if r < utf8.RuneSelf || !p.charset.utf8 {
		s.next[r] = p.step(s, r)
		return s.next[r]
	}
	if s.wide[r] == nil {
		s.wide[r] = p.step(s, r)
	}
	return s.wide[r]
}

// step advances every match under way, and one that starts here, over the character r.
func (p *Pattern) step(s *state, r rune) *state {
	isWord := p.charset.isWord(r)
	holding := assertions(s.atStart, r == endOfLine, s.afterWord, isWord)
	var reached []uint32
	seen := make([]bool, len(p.prog.Inst))
	for stack := append(slices.Clone(s.pcs), uint32(p.prog.Start)); len(stack) > 0; {
		pc := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &p.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return accepted
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			stack = append(stack, inst.Out, inst.Arg)
		case syntax.InstNop, syntax.InstCapture:
			stack = append(stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holding == 0 {
				stack = append(stack, inst.Out)
			}
		default:
			if inst.MatchRune(r) {
				reached = append(reached, inst.Out)
			}
		}
	}
	if r == endOfLine {
		return rejected
	}
	slices.Sort(reached)
	return p.intern(slices.Compact(reached), isWord)
}

// assertions returns those that hold between two characters.
func assertions(atStart, atEnd, afterWord, beforeWord bool) (holding syntax.EmptyOp) {
	if atStart {
		holding |= syntax.EmptyBeginLine
	}
	if atEnd {
		holding |= syntax.EmptyEndLine
	}
	switch {
	case afterWord == beforeWord:
		return holding | syntax.EmptyNoWordBoundary
	case beforeWord:
		return holding | syntax.EmptyWordBoundary | syntax.EmptyBeginText // see anchors
	default:
		return holding | syntax.EmptyWordBoundary | syntax.EmptyEndText
	}
}

func (p *Pattern) intern(pcs []uint32, afterWord bool) *state {
	var packed []byte
	for _, pc := range pcs {
		packed = binary.AppendUvarint(packed, uint64(pc))
	}
	key := stateKey{packedPCs: string(packed), afterWord: afterWord}
	if p.states[key] == nil {
		if len(p.states) == maxStates {
			p.forget()
		}
		p.states[key] = &state{stateKey: key, pcs: pcs, wide: map[rune]*state{}}
	}
	return p.states[key]
}

// forget starts the automaton afresh.
func (p *Pattern) forget() {
	p.start = &state{stateKey: stateKey{atStart: true}, wide: map[rune]*state{}}
	p.states = make(map[stateKey]*state)
}
