package ere

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

var lines = []string{
	"", " ", "a", "b", "ab", "aab", "aaab", "ba", "a b", "b a_b", "ab\r", "a\x00b", "a.b", `a\b`, "a-b", "[a]", "^a$", "(a)", "a|b",
	"a{1", "a{,}", "{", "*a", "d", "n", "A1", "\t", "é", "aéb", "É a", "a→b", "世界", "a\u2003b", "\uFFFD", "\x80", "a\x80b", "a \xbf",
}

// agree compares one pattern with GNU grep in both kinds of locale.
func agree(t *testing.T, pattern string) {
	t.Helper()
	for _, locale := range []string{"C", "C.UTF-8"} {
		want, code := gnuGrep(t, locale, pattern, strings.Join(lines, "\n"))
		p, err := Compile(pattern, locale != "C")
		if (err != nil) != (code == 2) {
			t.Errorf("%#q in %s: error %v, but GNU grep exits with %d", pattern, locale, err, code)
		}
		if err != nil || code == 2 {
			continue
		}
		var got []byte
		for i, line := range lines {
			if p.Match([]byte(line)) && strings.Contains(line, string(p.Literal())) {
				got = fmt.Appendf(got, "%d:%s\n", i+1, line)
			}
		}
		if string(got) != want {
			t.Errorf("%#q in %s:\n got %q\nwant %q", pattern, locale, got, want)
		}
	}
}

func gnuGrep(t *testing.T, locale, pattern, text string) (out string, code int) {
	t.Helper()
	cmd := exec.Command("grep", "-anE", "-e", pattern)
	cmd.Env = append(os.Environ(), "LC_ALL="+locale)
	cmd.Stdin = strings.NewReader(text)
	output, err := cmd.Output()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

func needGNUGrep(t *testing.T) {
	t.Helper()
	if version, _ := exec.Command("grep", "--version").Output(); !bytes.Contains(version, []byte("(GNU grep)")) {
		t.Skip("GNU grep is not installed")
	}
	if _, code := gnuGrep(t, "C.UTF-8", "^.$", "é"); code != 0 {
		t.Skip("the C.UTF-8 locale is not installed")
	}
}

func TestAgreesWithGNUGrep(t *testing.T) {
	needGNUGrep(t)
	for _, pattern := range append(strings.Fields(`
		a ab|ba ^$ ^.$ ^..$ a.b b$ a^b (^a|b$) () (|a)b a| a) \(a\) \. \\ \d \n é é+ 世.
		*a +a ^*a a** a+? a{2} a{,1}b ^a{,}b a{2,} ^a{1,2}b a{0}b a{1 a{x} { a{1}{2} a{1001} {1}a
		\<a a\> \<b\> \<. .\> \>a \<\> \ba b\b \Ba a\B \B \w\W\w ^\w+$ \s \S\S\S a\'
		[ab] [^ab] []a] [^]a] [a-] [-a] [--a] [\] [\d] [a\]b [[] [[.-.]] [[=a=]] [[.a.]-c] [é] [^é] [::] [a:]
		[[:alpha:]] [^[:alnum:]_] [[:upper:]] [[:lower:]] [[:digit:]] [[:xdigit:]] [[:space:]] [[:blank:]]
		[[:punct:]] [[:cntrl:]] ^[[:print:]]+$ ^[[:graph:]]+$
		( (a a\ [ [] [^] [a [b-a] [a-c-e] [[:alpha:]-z] [a-[:alpha:]] [[:nope:]] [[:alpha] [:space:] [[.ab.]] a{} a{2,1} a{32768}
	`), "", "\\`a", "ab\nba", "ab\n", "(a\nb)", "\r$", "a\x80b") {
		agree(t, pattern)
	}
}

func TestRandomPatternsAgreeWithGNUGrep(t *testing.T) {
	needGNUGrep(t)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	var sequence func(depth int) string
	sequence = func(depth int) (pattern string) {
		for range 1 + random.IntN(3) {
			switch n := random.IntN(6); {
			case n == 0 && depth < 2:
				pattern += "(" + sequence(depth+1) + "|" + sequence(depth+1) + ")" + pick("", "?")
			case n == 1:
				pattern += pick(`\<`, `\>`, `\b`, `\B`)
			default:
				pattern += pick("a", "a", "b", " ", "é", ".", "[^a]", `\w`, `\W`) + pick("", "", "", "*", "+", "?", "{,2}", "{2}")
			}
		}
		return pattern
	}
	for range 150 {
		agree(t, pick("", "", "^")+sequence(0)+pick("", "", "$"))
	}
}

func TestWhereGNUGrepDiffers(t *testing.T) {
	for _, test := range []struct {
		pattern, line string
		want          bool
	}{
		{`a\<*b`, "ab", true}, // GNU grep agrees in the C locale only
		{"\x80", "a\x80", true},
		{"\x80", "\u2003", false}, // GNU grep finds the byte inside the character
	} {
		if p, err := Compile(test.pattern, true); err != nil || p.Match([]byte(test.line)) != test.want {
			t.Errorf("%q in %q: want %v; error %v", test.pattern, test.line, test.want, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for pattern, want := range map[string]string{`(a)\1`: "back-references", `((a{999}){999}){999}`: "larger than"} {
		if _, err := Compile(pattern, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}

func TestLiteral(t *testing.T) {
	for pattern, want := range map[string]string{`^func \w+Error\(`: "Error(", "abc?": "ab", "(abc)+d": "abc", "(abc)*d": "d", "ab|cd": ""} {
		if p, err := Compile(pattern, false); err != nil || string(p.Literal()) != want {
			t.Errorf("%s: want %q, got %+v, %v", pattern, want, p, err)
		}
	}
}

func TestMoreStatesThanTheLimit(t *testing.T) {
	const pattern = "a[ab]{14}$"
	p, err := Compile(pattern, false)
	if err != nil {
		t.Fatal(err)
	}
	oracle, random, line := regexp.MustCompile(pattern), rand.New(rand.NewPCG(1, 2)), make([]byte, 100)
	for range 200 {
		for i := range line {
			line[i] = "ab"[random.IntN(2)]
		}
		if got := p.Match(line); got != oracle.Match(line) || len(p.states) > maxStates {
			t.Fatalf("%s: got %v, with %d states", line, got, len(p.states))
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`\<(a|[^[:alpha:]b-d]){,2}é+$`, []byte("aé"), true)
	f.Fuzz(func(t *testing.T, pattern string, line []byte, isUTF8 bool) {
		if p, err := Compile(pattern, isUTF8); err == nil && p.Match(line) && !bytes.Contains(line, p.Literal()) {
			t.Errorf("%#q matches %q, which lacks the literal %q", pattern, line, p.Literal())
		}
	})
}
