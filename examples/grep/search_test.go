package main

import (
	"bytes"
	"strings"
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
			var got strings.Builder
			linesBefore, matched := 0, false
			for rank := range ranks {
				part := partOf([]byte(test.text), rank, ranks)
				found, err := search(&got, pattern, part, linesBefore)
				if err != nil {
					t.Fatal(err)
				}
				linesBefore += bytes.Count(part, newline)
				matched = matched || found
			}
			if got.String() != test.want || matched != (test.want != "") {
				t.Errorf("%q in %q on %d ranks: got %q, %v; want %q", test.pattern, test.text, ranks, &got, matched, test.want)
			}
		}
	}
}
