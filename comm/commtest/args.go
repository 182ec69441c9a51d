package commtest

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// sharedFlags are the testing package's flags that mean the same in a rank. The others
// would repeat work there, or overwrite the parent's files. test.fuzztime refuses its own default, and is idle without test.fuzz.
var sharedFlags = []string{"test.fullpath", "test.fuzztime", "test.gocoverdir", "test.parallel", "test.short", "test.skip"}

// rankArgs returns this process's command line, changed to run t alone and once.
func rankArgs(t *testing.T) []string {
	args := slices.Clone(os.Args[:len(os.Args)-flag.NArg()])
	if args[len(args)-1] == "--" {
		args = args[:len(args)-1]
	}
	// The last setting of a flag wins.
	flag.Visit(func(f *flag.Flag) {
		if strings.HasPrefix(f.Name, "test.") && !slices.Contains(sharedFlags, f.Name) {
			args = append(args, "-"+f.Name+"="+f.DefValue)
		}
	})
	// With -test.v a rank logs at once, so nothing is lost if it is killed.
	args = append(args, "-test.v=true", "-test.run="+exactly(t.Name()))
	if deadline, ok := t.Deadline(); ok {
		// Ranks time out first, so that their goroutines are the ones shown.
		left := time.Until(deadline)
		args = append(args, "-test.timeout="+max(left-min(left/4, 5*time.Second), time.Millisecond).String())
	}
	if flag.NArg() > 0 {
		args = append(append(args, "--"), flag.Args()...)
	}
	return args
}

// exactly returns the -run pattern for one test and its subtests.
func exactly(name string) string {
	return "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
}
