package comm_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/collectives"
	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/internal/testing/check"
)

var ruleOfSend = regexp.MustCompile(`Up to (\d+) KiB a Send does not wait for its receive, unless the receiver already holds (\d+) MiB of unmatched messages\. ` +
	`It may wait for room in the link, which the receiver makes in any call\. Past (\d+) KiB it always waits for its receive, and in between it may\.`)

// statedRule returns the three lengths of the rule, which the manual must state alike in each place.
func statedRule(t *testing.T) (short, budget, long int) {
	var rule []string
	for _, file := range []string{"message.go", "../docs/tutorial.md", "../docs/limits.md"} {
		text := strings.NewReplacer("//", "", "`", "").Replace(string(check.Must(os.ReadFile(file))))
		stated := ruleOfSend.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
		if stated == nil || rule != nil && stated[0] != rule[0] {
			t.Fatalf("%s does not say when a Send waits, or says otherwise", file)
		}
		rule = stated
	}
	number := func(i int) int { return check.Must(strconv.Atoi(rule[i])) }
	return number(1) << 10, number(2) << 20, number(3) << 10
}

func TestASendWaitsWhenTheManualSays(t *testing.T) {
	short, budget, long := statedRule(t)
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		// Each message counts for a little more than its payload, so fewer than these fill the budget.
		buf, fit, most := check.Must(comm.Alloc[byte](long+1)), budget/short*7/8, budget/short
		if world.Rank() == 1 {
			for range 3 {
				check.OK(t, collectives.Barrier(world))
			}
			for range 2 + most + 1 {
				check.Must(comm.Recv(world, buf, 0, comm.AnyTag))
			}
			return
		}
		waiting := []comm.Request{comm.Isend(world, make([]byte, long+1), 1, 0), comm.Isend(world, buf, 1, 0)}
		for range fit { // far more than the link holds, while the receiver is in a call that takes none
			check.OK(t, comm.Send(world, buf[:short], 1, 0))
		}
		check.OK(t, collectives.Barrier(world))
		var rest []comm.Request
		for range most - fit {
			rest = append(rest, comm.Isend(world, buf[:short], 1, 0))
		}
		waiting = append(waiting, comm.Isend(world, buf[:short], 1, 0))
		check.OK(t, collectives.Barrier(world))
		for i, r := range waiting {
			for range 10_000 {
				if _, done, _ := r.Test(); done {
					t.Fatalf("send %d has not waited for its receive", i)
				}
			}
		}
		check.OK(t, collectives.Barrier(world))
		check.OK(t, comm.WaitAll(append(waiting, rest...)...))
	})
}
