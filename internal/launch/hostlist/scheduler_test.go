package hostlist

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestSlurmLists(t *testing.T) {
	for _, c := range [][3]string{
		{"n[08-10,3],big", "2(x3),1,8", "n08:2 n09:2 n10:2 n3:1 big:8"},
		{"r[1-2]c[1-2]-ib", "", "r1c1-ib:1 r1c2-ib:1 r2c1-ib:1 r2c2-ib:1"},
		{"n[1-2", "", "lacks a ]"},
		{"n[2-1]", "", "is no range"},
		{"n[0-4000000000]", "", "is no range"},
		{"n[0-999][0-999]", "", "more than 65536 hosts"},
		{"a,b", "1(x3)", "do not fit 2 hosts"},
		{"-x", "1", "is not a host name"},
	} {
		list, err := parseSlurm(c[0], c[1])
		got := fmt.Sprint(err)
		for _, e := range list {
			got += fmt.Sprintf(" %s:%d", e.Name, e.Slots)
		}
		if !strings.Contains(got, c[2]) {
			t.Errorf("%q with %q: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func FuzzSchedulerLists(f *testing.F) {
	f.Add("n[01-03,7]x[1-2],a", "2(x8),1")
	f.Add("a 4 b 2", "")
	f.Fuzz(func(t *testing.T, nodes, slots string) {
		slurm, _ := parseSlurm(nodes, slots)
		if lsf, err := parseLSF(nodes); err == nil {
			slurm = append(slurm, lsf...)
		}
		for _, e := range slurm {
			check.OK(t, CheckName(e.Name))
		}
	})
}
