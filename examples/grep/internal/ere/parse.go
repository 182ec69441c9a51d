package ere

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
)

const (
	maxRepeat = 32767   // as in GNU grep
	maxSize   = 1 << 20 // nodes, once repeats are written out
)

// anchors are the escapes that match no text. Lines are matched one by one,
// which leaves the assertions for the ends of the text free to mean the ends of a word.
var anchors = map[rune]syntax.Op{
	'`': syntax.OpBeginLine, '\'': syntax.OpEndLine,
	'<': syntax.OpBeginText, '>': syntax.OpEndText,
	'b': syntax.OpWordBoundary, 'B': syntax.OpNoWordBoundary,
}

// shorthands are the escapes that stand for a bracket expression, given from after its "[".
var shorthands = map[rune]string{'w': "_[:alnum:]]", 'W': "^_[:alnum:]]", 's': "[:space:]]", 'S': "^[:space:]]"}

type parser struct {
	charset
	rest  []byte
	depth int // of open parentheses
}

func parse(pattern string, cs charset) (*syntax.Regexp, error) {
	var lines []*syntax.Regexp
	for line := range strings.SplitSeq(pattern, "\n") {
		tree, err := (&parser{charset: cs, rest: []byte(line)}).alternatives()
		if err != nil {
			return nil, fmt.Errorf("pattern %.60q: %w", line, err)
		}
		lines = append(lines, tree)
	}
	tree := anyOf(lines)
	if size(tree) > maxSize {
		return nil, fmt.Errorf("pattern %.60q: its repeats make it larger than %d items", pattern, maxSize)
	}
	return tree, nil
}

func anyOf(trees []*syntax.Regexp) *syntax.Regexp {
	if len(trees) == 1 {
		return trees[0]
	}
	return &syntax.Regexp{Op: syntax.OpAlternate, Sub: trees}
}

// size stops counting past maxSize, so that it cannot overflow.
func size(tree *syntax.Regexp) int {
	n := 1
	for _, sub := range tree.Sub {
		n += size(sub) * max(1, tree.Min, tree.Max)
	}
	return min(n, maxSize+1)
}

func (p *parser) at(prefix string) bool { return bytes.HasPrefix(p.rest, []byte(prefix)) }

func (p *parser) take(prefix string) (found bool) {
	p.rest, found = bytes.CutPrefix(p.rest, []byte(prefix))
	return found
}

func (p *parser) char() rune {
	r, size := p.decode(p.rest)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) alternatives() (*syntax.Regexp, error) {
	var branches []*syntax.Regexp
	for more := true; more; more = p.take("|") {
		branch, err := p.sequence()
		if err != nil {
			return nil, err
		}
		branches = append(branches, branch)
	}
	return anyOf(branches), nil
}

func (p *parser) sequence() (*syntax.Regexp, error) {
	// A repeat with nothing before it repeats this first, empty item.
	items := []*syntax.Regexp{{Op: syntax.OpEmptyMatch}}
	for len(p.rest) > 0 && !p.at("|") && (p.depth == 0 || !p.at(")")) {
		item, err := p.repeat()
		if item != nil {
			item.Sub = []*syntax.Regexp{items[len(items)-1]}
			items = items[:len(items)-1]
		} else if err == nil {
			item, err = p.atom()
		}
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return &syntax.Regexp{Op: syntax.OpConcat, Sub: items}, nil
}

var interval = regexp.MustCompile(`^\{(\d*)(,?)(\d*)\}`)

// repeat returns nil if none comes next. A "{" that starts no interval is a plain character.
func (p *parser) repeat() (*syntax.Regexp, error) {
	const unbounded = -1
	times := func(least, most int) (*syntax.Regexp, error) {
		return &syntax.Regexp{Op: syntax.OpRepeat, Min: least, Max: most}, nil
	}
	switch {
	case p.take("*"):
		return times(0, unbounded)
	case p.take("+"):
		return times(1, unbounded)
	case p.take("?"):
		return times(0, 1)
	}
	parts := interval.FindSubmatch(p.rest)
	if parts == nil {
		return nil, nil
	}
	p.rest = p.rest[len(parts[0]):]
	// Atoi gives 0 for no digits, and its largest value for too many.
	least, _ := strconv.Atoi(string(parts[1]))
	most, _ := strconv.Atoi(string(parts[3]))
	if len(parts[2]) == 0 {
		most = least
	} else if len(parts[3]) == 0 {
		most = unbounded
	}
	if max(least, most) > maxRepeat {
		return nil, fmt.Errorf("%s repeats more than %d times", parts[0], maxRepeat)
	}
	if string(parts[0]) == "{}" || most != unbounded && most < least {
		return nil, fmt.Errorf("%s is not a valid number of repeats", parts[0])
	}
	return times(least, most)
}

func (p *parser) atom() (*syntax.Regexp, error) {
	switch r := p.char(); r {
	case '^':
		return &syntax.Regexp{Op: syntax.OpBeginLine}, nil
	case '$':
		return &syntax.Regexp{Op: syntax.OpEndLine}, nil
	case '.':
		return noneOf("")
	case '[':
		return p.bracket()
	case '\\':
		return p.escape()
	case '(':
		p.depth++
		group, err := p.alternatives()
		if err == nil && !p.take(")") {
			return nil, errors.New("unmatched (")
		}
		p.depth--
		return group, err
	default:
		return literal(r), nil
	}
}

func (p *parser) escape() (*syntax.Regexp, error) {
	if len(p.rest) == 0 {
		return nil, errors.New("trailing backslash")
	}
	r := p.char()
	if op, ok := anchors[r]; ok {
		return &syntax.Regexp{Op: op}, nil
	}
	if bracket, ok := shorthands[r]; ok {
		return (&parser{charset: p.charset, rest: []byte(bracket)}).bracket()
	}
	if '1' <= r && r <= '9' {
		return nil, fmt.Errorf(`back-references such as \%c are not supported`, r)
	}
	return literal(r), nil
}

func literal(r rune) *syntax.Regexp { return &syntax.Regexp{Op: syntax.OpLiteral, Rune: []rune{r}} }
