package ere

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
)

// classes gives what each named class holds beyond ASCII in UTF-8 text. Unicode's categories
// stand in for the C library's tables, which differ on rare characters such as combining marks.
var classes = map[string]string{
	"alpha":  `\pL\p{Nl}`,
	"alnum":  `\pL\p{Nl}\p{Nd}`,
	"upper":  `\p{Lu}\p{Lt}`,
	"lower":  `\p{Ll}ªº`,
	"digit":  ``,
	"xdigit": ``,
	"blank":  blanks,
	"space":  blanks + `\p{Zl}\p{Zp}`,
	"cntrl":  `\p{Cc}\p{Zl}\p{Zp}`,
	"punct":  marks,
	"graph":  marks + `\pL\pN`,
	"print":  marks + `\pL\pN\p{Zs}`,
}

const (
	blanks = `\x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{205F}\x{3000}`
	marks  = `\pP\pS\pM\p{No}\p{Cf}\p{Co}\x{A0}\x{2007}\x{202F}`
)

var (
	errUnmatchedBracket = errors.New("unmatched [")
	errRange            = errors.New("invalid range in brackets")
	bareClass           = regexp.MustCompile(`^:[^]\[-]*[^]\[:-][^]\[-]*:\]`)
)

// bracket reads from after a "[", and spells the members as package regexp does.
func (p *parser) bracket() (*syntax.Regexp, error) {
	negated := p.take("^")
	if bareClass.Match(p.rest) {
		return nil, errors.New("a class is written [[:space:]], not [:space:]")
	}
	var members []byte
	for first := true; first || !p.take("]"); first = false {
		member, err := p.member()
		if err != nil {
			return nil, err
		}
		if p.atRangeDash() {
			return nil, errRange
		}
		members = append(members, member...)
	}
	if negated {
		return noneOf(string(members))
	}
	return syntax.Parse("["+string(members)+"]", syntax.Perl)
}

// noneOf matches any other character. A stray byte in UTF-8 text is no character.
func noneOf(members string) (*syntax.Regexp, error) {
	return syntax.Parse(`[^\x{DC80}-\x{DCFF}`+members+`]`, syntax.Perl)
}

func (p *parser) atRangeDash() bool { return p.at("-") && !p.at("-]") }

// member reads a class, a range or one character.
func (p *parser) member() (string, error) {
	if p.take("[:") {
		name, err := p.until(":]")
		if err != nil {
			return "", err
		}
		beyondASCII, ok := classes[string(name)]
		if !ok {
			return "", fmt.Errorf("unknown character class %.20q", name)
		}
		if !p.utf8 {
			beyondASCII = ""
		}
		return "[:" + string(name) + ":]" + beyondASCII, nil
	}
	low, err := p.element()
	high := low
	if err == nil && p.atRangeDash() && p.take("-") {
		if p.at("[:") {
			return "", errRange
		}
		high, err = p.element()
	}
	if err == nil && high < low {
		err = errRange
	}
	return fmt.Sprintf(`\x{%X}-\x{%X}`, low, high), err
}

// element reads one character, bare or as [.c.] or [=c=]. A backslash is a plain character here.
func (p *parser) element() (rune, error) {
	for _, mark := range []string{".", "="} {
		if !p.take("[" + mark) {
			continue
		}
		name, err := p.until(mark + "]")
		if err != nil {
			return 0, err
		}
		if len(name) > 0 {
			if r, size := p.decode(name); size == len(name) {
				return r, nil
			}
		}
		return 0, fmt.Errorf("unknown collating element %.20q", name)
	}
	if len(p.rest) == 0 {
		return 0, errUnmatchedBracket
	}
	return p.char(), nil
}

func (p *parser) until(end string) ([]byte, error) {
	before, after, found := bytes.Cut(p.rest, []byte(end))
	if !found {
		return nil, errUnmatchedBracket
	}
	p.rest = after
	return before, nil
}
