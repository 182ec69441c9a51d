package main

import (
	"bytes"
	"testing"

	"github.com/shmpi/shmpi/examples/grep/internal/ere"
)

func TestEveryCutGivesTheSameLines(t *testing.T) {
	for _, test := range []struct{ pattern, text, want string }{
		{"", "", ""},
		{"", "\n\n", "1:\n2:\n"},
		{"^$", "a\n\nb\n", "2:\n"},
		{"ab", "x\ny\nab ab\nz\nlast ab", "3:ab ab\n5:last ab\n"},
		{"^ab", "cab\nab\r\n\x00ab\nab\xff\n", "2:ab\r\n4:ab\xff\n"},
		{"a|b", "a\n------------b\nc\n", "1:a\n2:------------b\n"},
		{"q", "a\nb", ""},
	} {
		pattern, err := ere.Compile(test.pattern, false)
		if err != nil {
			t.Fatal(err)
		}
		for ranks := 1; ranks <= len(test.text)+2; ranks++ {
			var got []byte
			text, linesBefore := []byte(test.text), 0
			for rank := range ranks {
				part := text[lineStart(text, len(text)*rank/ranks):lineStart(text, len(text)*(rank+1)/ranks)]
				got = append(got, search(pattern, part, linesBefore)...)
				linesBefore += bytes.Count(part, newline)
			}
			if string(got) != test.want {
				t.Errorf("%q in %q on %d ranks: got %q, want %q", test.pattern, test.text, ranks, got, test.want)
			}
		}
	}
}
