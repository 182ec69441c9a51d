package affinity

import (
	"slices"
	"strings"
	"testing"
)

func TestParseSet(t *testing.T) {
	for list, want := range map[string]string{
		"":               "",
		"\n":             "",
		"0-3,8\r\n":      "0-3,8",
		" 8, 1 ,0-1,2, ": "0-2,8", //nolint:gocritic // the blanks are the case
		"0-10:4":         "0,4,8",
		"007,65535":      "7,65535",
	} {
		if got, err := ParseSet(list); err != nil || got.String() != want {
			t.Errorf("ParseSet(%q) = %v, %v; want %s", list, got, err, want)
		}
	}
	for list, want := range map[string]string{
		"a":                            "not a number",
		"-1":                           "not a number",
		"+1":                           "not a number",
		"0 - 3":                        "not a number",
		"1-2-3":                        "not a number",
		"4:2":                          "not a number",
		"3-1":                          "backwards",
		"0-3:0":                        "stride of 0",
		"0-99999999999999999999":       "limit of 65535",
		strings.Repeat("0-65535,", 99): "more than",
	} {
		if _, err := ParseSet(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseSet(%.20q): got %v, want %q", list, err, want)
		}
	}
}

func FuzzParseSet(f *testing.F) {
	for _, list := range []string{"", "0-3,8", "9,0-65535:7", "3-1", "1 2\n"} {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		set, err := ParseSet(list)
		if err != nil {
			return
		}
		for i, n := range set {
			if n < 0 || n >= maxCPUs || i > 0 && n <= set[i-1] {
				t.Fatalf("%q gives %d at index %d", list, n, i)
			}
		}
		if again, err := ParseSet(set.String()); err != nil || !slices.Equal(again, set) {
			t.Fatalf("%v reads back as %v, %v", set, again, err)
		}
	})
}
