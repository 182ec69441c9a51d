package mapping

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/testing/check"
	"github.com/shmpi/shmpi/internal/testing/machinetest"
)

// Core N has the threads N and N+4.
var twoPackages = check.Must(affinity.Read(machinetest.Shape{Packages: 2, Cores: 2, Threads: 2}.FS()))

func placed(text string) (string, error) {
	f, err := ParseRankfile(strings.NewReader(text), "F", []string{"a", "b"}, 1024)
	if err != nil {
		return "", err
	}
	placements, err := (&Policy{Slots: f.Slots}).Place(twoPackages, len(f.Hosts), nil)
	return fmt.Sprint(f.Hosts, CPUsOf(placements)), err
}

func TestRankfileAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		"rank 0=a slot=1:0-1\nrank 1=b slot=0,2\nrank 2=a slot=*\n",
		"\uFEFF# plan\r\n\r\nRANK 2 = a\r\n\tRank\t1=+N1  SLOT = 0 , 2 # two\r\nrank 00=+n0 slots=1 : 0 - 1",
		"rank 0=a slot=1:*\rrank 1=b slot=0:0; 1:0\rrank 2=a slot=S0:C0-1;s1:c0-1",
	} {
		check.Equal(t, check.Must(placed(text)), "[a b a] [2-3,6-7 0,2,4,6 0-7]")
	}
}

func TestRankfileErrorsHaveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nrank 0 a":                         "F: line 2: want a line such as",
		"rank 0=a\nrank 0=b":                 "line 2: rank 0 is placed twice",
		"rank 1=a":                           "no line places rank 0",
		"rank 1024=a":                        "line 1: a job has no rank past 1023",
		"rank 0=-oProxyCommand=x":            "line 1: \"-oProxyCommand=x\" is not a host name",
		"rank 0=+n2":                         "none of the job's 2 hosts",
		"rank 0=a slot=0:1:0":                "line 1: \"0:1:0\" is no slot",
		"rank 0=a slot=3-1":                  "is no slot",
		"#\nrank 0=a slot=1:2":               "line 2: there is no core or thread 2",
		"":                                   "names no rank",
		"r\x00a\x00":                         "line 1: this is not UTF-8",
		strings.Repeat("# comment\n", 1<<17): "at most 1 MiB",
	} {
		if _, err := placed(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRankfile(f *testing.F) {
	f.Add("rank 1=+n0 slot=0:*;1:0\nrank 0=b slot=1-3")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := placed(text); err != nil && !strings.HasPrefix(err.Error(), "rankfile F: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

func TestBoundRanksAvoidTheCPUsOfOtherJobs(t *testing.T) {
	for bind, want := range map[affinity.Level]string{
		affinity.Core:    "[0-7 1,5 0,4 2,6 3,7 0,4]",
		affinity.Thread:  "[0-7 1,5 0 2 3 4]",
		affinity.Package: "[0-7 1,5 2-3,6-7 0-1,4-5 2-3,6-7 0-1,4-5]",
	} {
		taken, policy := []affinity.Set{twoPackages.CPUs(), {1, 5}}, Policy{Policy: affinity.Policy{Bind: bind}}
		for range 4 {
			taken = append(taken, CPUsOf(check.Must(policy.Place(twoPackages, 1, taken)))...)
		}
		check.Equal(t, fmt.Sprint(taken), want)
	}
}
