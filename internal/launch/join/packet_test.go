package join

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzDecode(f *testing.F) {
	f.Add(packet{kind: hello, value: 7}.encode())
	f.Add(packet{kind: fail, value: -1, text: "why"}.encode())
	f.Add([]byte("shmj\x01\x00"))
	f.Add([]byte("shmj\x02\x00\x01"))
	f.Fuzz(func(t *testing.T, b []byte) {
		if p, err := decode(b); err == nil && !bytes.Equal(p.encode(), b) {
			t.Errorf("%q decodes to %+v, which encodes to %q", b, p, p.encode())
		}
	})
}

func TestLongTextIsShortened(t *testing.T) {
	p, err := decode(packet{kind: fail, text: strings.Repeat("é", maxText)}.encode())
	if err != nil || !utf8.ValidString(p.text) || !strings.HasSuffix(p.text, "é...") {
		t.Errorf("got %d bytes, error %v", len(p.text), err)
	}
}

func FuzzAssignment(f *testing.F) {
	f.Add(Assignment{Local: 1, Size: 2}.encode())
	f.Add("0 5 2001:db8::1")
	f.Fuzz(func(t *testing.T, text string) {
		if assignment, err := decodeAssignment(text); err == nil && must(decodeAssignment(assignment.encode())) != assignment {
			t.Errorf("%q does not survive as %+v", text, assignment)
		}
	})
}
