// Package ere matches lines against POSIX extended regular expressions, with GNU grep's additions.
//
// Package regexp cannot stand in: it reads brackets and backslashes differently, lacks \< and \>,
// knows only ASCII words, and always takes text for UTF-8.
//
// Where POSIX leaves the meaning open, results in UTF-8 text may differ from GNU grep's: an anchor
// may be repeated, and a stray byte is never part of a word and never matches inside a character.
package ere

import (
	"regexp/syntax"
	"unicode"
	"unicode/utf8"
)

// A Pattern is a compiled expression. It learns as it matches, so only one goroutine may use it at a time.
type Pattern struct {
	charset charset
	literal []byte
	prog    *syntax.Prog
	start   *state
	states  map[stateKey]*state
}

// Compile reads one expression from each line of pattern; a line of text matches if any of them does.
// Characters are UTF-8 sequences if isUTF8 is set, and otherwise bytes, as in the C locale.
// Back-references are an error.
func Compile(pattern string, isUTF8 bool) (*Pattern, error) {
	cs := charset{isUTF8}
	tree, err := parse(pattern, cs)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	p := &Pattern{charset: cs, literal: cs.required(tree), prog: prog}
	p.forget()
	return p, nil
}

// Literal returns bytes that every matching line contains. There may be none.
func (p *Pattern) Literal() []byte { return p.literal }

// A charset says how bytes make characters.
type charset struct{ utf8 bool }

// strayBase plus a byte stands for that byte outside any UTF-8 sequence.
// The sum is a surrogate, which no valid text holds.
const strayBase = 0xDC00

func (cs charset) decode(text []byte) (r rune, size int) {
	if !cs.utf8 {
		return rune(text[0]), 1
	}
	if r, size = utf8.DecodeRune(text); r == utf8.RuneError && size == 1 {
		return strayBase + rune(text[0]), 1
	}
	return r, size
}

func (cs charset) encode(text []byte, r rune) []byte {
	if !cs.utf8 || !utf8.ValidRune(r) {
		return append(text, byte(r))
	}
	return utf8.AppendRune(text, r)
}

func (cs charset) isWord(r rune) bool {
	return syntax.IsWordChar(r) || cs.utf8 && unicode.In(r, unicode.L, unicode.Nl, unicode.Nd)
}

// required returns the longest run of plain characters that every match of tree contains.
func (cs charset) required(tree *syntax.Regexp) []byte {
	if tree.Op == syntax.OpRepeat && tree.Min > 0 {
		return cs.required(tree.Sub[0])
	}
	if tree.Op != syntax.OpConcat {
		return nil
	}
	var longest, run []byte
	for _, sub := range tree.Sub {
		var found []byte
		if sub.Op == syntax.OpLiteral {
			run = cs.encode(run, sub.Rune[0])
			found = run
		} else {
			run, found = nil, cs.required(sub)
		}
		if len(found) > len(longest) {
			longest = found
		}
	}
	return longest
}
