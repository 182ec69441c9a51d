package hostlist

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func parse(text string) (List, error) { return ParseFile(strings.NewReader(text)) }

var alike = []string{
	"a slots=4\nb slots=2\n",
	"a:4\nb:2",
	"\uFEFF# caf\xe9\r\n\r\n  a\tSLOTS = 4  # first\r\nb : 2#second\r\n\r\n",
	"a\u00a0cpu=4\rb count=2\r",
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	for _, text := range alike {
		check.Equal(t, check.Must(parse(text)), List{{"a", 4, 0}, {"b", 2, 0}})
	}
	check.Equal(t, check.Must(parse("a\n2001:db8::5\nme@[2001:db8::5]:2\n192.0.2.1:3 user=me\nc max-slots=3\nd slots=0\n2001:db8:: slots=2")),
		List{{"a", 1, 0}, {"2001:db8::5", 1, 0}, {"me@2001:db8::5", 2, 0}, {"me@192.0.2.1", 3, 0}, {"c", 3, 3}, {"d", 0, 0}, {"2001:db8::", 2, 0}})
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                "no host with a slot",
		"a\nb 4":                     `line 2: unexpected "4" after the host b: write one host, as in "b slots=4" or "b:4"`,
		"a:four":                     `not "four"`,
		"a:":                         `not ""`,
		"a slots=-1":                 `not "-1"`,
		"a:2 slots=2":                "given twice",
		"a slots=4 max_slots=2":      "max_slots=2",
		"a port=22":                  `"port" is not supported`,
		"-oProxyCommand=x":           "not a host name",
		"me@-x":                      "not a host name",
		"a user=-x":                  "not a host name",
		"a;b":                        "not a host name",
		"a,b":                        "not a host name",
		"4":                          "not a host name",
		"\xff\xfea\x00":              "save the file as UTF-8",
		strings.Repeat("a\n", 1<<20): "at most 1 MiB",
	} {
		if _, err := parse(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestDeal(t *testing.T) {
	for _, c := range []struct {
		list           string
		ranks, perHost int
		singly         bool
		want           string
	}{
		{"a:2,b:3", 5, 0, false, "aabbb"},
		{"a:2, b:3,", 8, 0, false, "aabbbaab"},
		{"a,b,a", 4, 0, false, "abaa"},
		{"a,A,z:0,b:9", 5, 2, false, "aabba"},
		{"a:2,b:3", 7, 0, true, "ababbab"},
		{"a,a,b,b", 4, 0, true, "abab"},
		{"a:1 max_slots=2,b", 6, 0, false, "ababbb"},
		{"a max_slots=2", 3, 0, true, "max_slots leaves room for 2 ranks, not 3"},
	} {
		list := check.Must(ParseList(c.list))
		if c.perHost > 0 {
			list = list.WithSlots(c.perHost)
		}
		hosts, err := list.Deal(c.ranks, c.singly)
		if err != nil {
			hosts = []string{err.Error()}
		}
		check.Equal(t, strings.Join(hosts, ""), c.want)
	}
}

func TestUnify(t *testing.T) {
	own := check.Must(os.Hostname())
	check.Equal(t, check.Must(Unify([]string{"Far", "LocalHost", "far", own, "", "me@localhost", "Me@localhost"})),
		[]string{"Far", "", "Far", "", "", "me@localhost", "Me@localhost"})
	if _, err := Unify([]string{"-V"}); err == nil {
		t.Error("an option passed for a host")
	}
}

func FuzzParseFile(f *testing.F) {
	for _, text := range append(alike, "me@[::1]:2 max_slots=3\nfe80::1%eth0 user=x") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, err := parse(text)
		if err != nil {
			return
		}
		var clean string
		for _, e := range list {
			if strings.HasPrefix(e.Name, "-") || strings.Contains(e.Name, "@-") || strings.ContainsAny(e.Name, " \t\n;&|$`'\"\\<>()*?") {
				t.Fatalf("%q is not safe to give to ssh", e.Name)
			}
			if clean += fmt.Sprintf("\n%s slots=%d", e.Name, e.Slots); e.MaxSlots > 0 {
				clean += fmt.Sprint(" max_slots=", e.MaxSlots)
			}
		}
		if again, err := parse(clean); !slices.Equal(again, list) {
			t.Errorf("%v reads back as %v, %v", list, again, err)
		}
		ranks := min(list.Slots(), 100)
		check.Equal(t, len(check.Must(list.Deal(ranks, len(text)%2 == 0))), ranks)
	})
}
