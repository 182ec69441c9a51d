package stall

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shmpi/shmpi/affinity"
	"github.com/shmpi/shmpi/internal/sentinel"
)

// A report shows this much of each, and counts the rest.
const mostCalls, mostNearMisses, mostSteps = 8, 3, 6

var states = map[State]string{
	Silent:    "no answer (stopped, in a debugger, or starved of CPU)",
	Running:   "outside any call",
	Busy:      "busy inside a call (a long copy, or an operator that has not returned)",
	NotJoined: "not yet in Init",
	Finalized: "past Finalize",
	Exited:    "exited",
}

// awaitedIn says what a call of the kind Meeting waits for.
func awaitedIn(op string) string {
	switch op {
	case "Accept":
		return "a client to connect"
	case "Connect":
		return "the server to accept"
	case "Spawn", "SpawnMultiple":
		return "the new ranks to call Init"
	case "Init":
		return "the ranks of other hosts, or the parent"
	case "Job.Wait":
		return "the spawned job to end"
	case "Grequest", "Pready":
		return "the program to complete it"
	case "Precv_init":
		return "its sender to be made"
	case "File_iread", "File_iwrite":
		return "the file"
	default:
		return "another job"
	}
}

type report struct {
	*job
	dir      string
	numbers  map[CommID]int // of the communicators that have no name
	legend   []string
	nearMiss map[int]bool // by rank
}

// Report describes a job, given the snapshot of each rank. Files under dir are named from there.
func Report(ranks []Snapshot, dir string) string {
	r := &report{job: newJob(ranks), dir: dir, numbers: map[CommID]int{}, nearMiss: map[int]bool{}}
	var texts []string
	alike := map[string][]int{}
	for rank := range ranks {
		text := strings.Join(r.describe(rank), "\n      ")
		if alike[text] == nil {
			texts = append(texts, text)
		}
		alike[text] = append(alike[text], rank)
	}
	var b []byte
	for _, text := range texts {
		b = fmt.Appendf(b, "  %s: %s\n", list(alike[text]), text)
	}
	for _, line := range append(r.legend, r.explain(r.cycle())...) {
		b = fmt.Appendf(b, "%s\n", line)
	}
	for rank, s := range ranks {
		if s.Stacks != "" {
			b = fmt.Appendf(b, "\nThe goroutines of rank %d:\n\n%s\n", rank, strings.TrimSpace(s.Stacks))
		}
	}
	return string(b)
}

// describe returns one line or more.
func (r *report) describe(rank int) []string {
	s := r.ranks[rank]
	var awaited, started [][]string
	for _, call := range s.Calls {
		lines := append([]string{r.call(rank, call)}, r.hints(rank, call)...)
		if call.Awaited {
			awaited = append(awaited, lines)
		} else {
			lines[0] = "has started " + lines[0]
			started = append(started, lines)
		}
	}
	// Sorted, so that the order in which goroutines came keeps no ranks apart.
	slices.SortFunc(awaited, slices.Compare)
	slices.SortFunc(started, slices.Compare)
	calls := slices.CompactFunc(append(awaited, started...), slices.Equal)
	calls = calls[:min(len(calls), mostCalls)]
	lines := slices.Concat(calls...)
	if len(awaited) == 0 {
		lines = slices.Insert(lines, 0, cmp.Or(states[s.State], states[Silent]))
	}
	if more := len(s.Calls) - len(calls) + s.MoreCalls; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return lines
}

func (r *report) call(rank int, call Call) string {
	text := call.Op
	if call.Site.Wait != "" && call.Kind != Meeting {
		text = call.Site.Wait + " for " + text
	}
	switch {
	case call.Kind == Meeting:
		text += ", waiting for " + awaitedIn(call.Op)
	case call.Kind == Lock:
		text += " of a mutex that is held by " + r.peer(rank, call.Comm, call.Peer)
	case call.Op == "Win_lock":
		text += " of a window's lock that is held, or wanted first, by " + r.peer(rank, call.Comm, call.Peer)
	case call.Internal && strings.HasPrefix(call.Op, "Win_"):
		text += ", waiting for " + r.peer(rank, call.Comm, call.Peer)
	case call.Kind == Send:
		text += " to " + r.envelope(rank, call.Comm, call.Peer, call.Tag)
	case call.Kind != Collective:
		text += " from " + r.envelope(rank, call.Comm, call.Peer, call.Tag)
	case call.Peer != sentinel.Undefined:
		text += " with its root at " + r.peer(rank, call.Comm, call.Peer) + ","
		fallthrough
	default:
		text += " on " + r.comm(rank, call.Comm)
	}
	if call.Site.File != "" {
		text += fmt.Sprintf(", at %s:%d", r.relative(call.Site.File), call.Site.Line)
	}
	return text
}

func (r *report) relative(file string) string {
	if inside, ok := strings.CutPrefix(file, r.dir+"/"); ok && r.dir != "" {
		return inside
	}
	return file
}

// hints say what a call is missing.
func (r *report) hints(rank int, call Call) (lines []string) {
	if call.Kind == Collective {
		if absent, _ := r.absent(rank, call); absent != nil {
			lines = append(lines, "  still to come: "+list(absent))
		}
		return lines
	}
	for _, m := range r.ranks[rank].Messages {
		differs := difference(call, m)
		if differs == "" {
			continue
		}
		if len(lines) == mostNearMisses {
			return append(lines, "  more messages nearly fit")
		}
		r.nearMiss[rank] = r.nearMiss[rank] || differs != "source" // it is usual for other ranks to send ahead
		line := fmt.Sprintf("  only the %s differs in an unreceived message of %s from %s", differs, m.Amount, r.envelope(rank, m.Comm, m.Source, m.Tag))
		if m.Count > 1 {
			line += fmt.Sprintf(" (the first of %d)", m.Count)
		}
		lines = append(lines, line)
	}
	return lines
}

func (r *report) envelope(rank int, id CommID, peer, tag int) string {
	tagText := fmt.Sprintf("tag %d", tag)
	if tag == sentinel.AnyTag {
		tagText = "any tag"
	}
	return fmt.Sprintf("%s, %s, on %s", r.peer(rank, id, peer), tagText, r.comm(rank, id))
}

// peer also gives the number that the program used, where that is another.
func (r *report) peer(rank int, id CommID, peer int) string {
	if peer == sentinel.AnySource {
		return "any rank"
	}
	_, inJob := split(peer)
	if there := slices.Index(r.comms[rank][id].peers(), peer); there >= 0 && there != inJob {
		return fmt.Sprintf("%s (%d in the communicator)", list([]int{peer}), there)
	}
	return list([]int{peer})
}

func (r *report) comm(rank int, id CommID) string {
	c, known := r.comms[rank][id]
	if !known {
		return "a freed communicator"
	}
	if c.Name != "" {
		return c.Name
	}
	if r.numbers[id] == 0 {
		r.numbers[id] = len(r.numbers) + 1
		members := list(c.Local)
		if c.Remote != nil {
			members += " on one side and " + list(c.Remote) + " on the other"
		}
		r.legend = append(r.legend, fmt.Sprintf("Communicator %d has %s.", r.numbers[id], members))
	}
	return fmt.Sprintf("communicator %d", r.numbers[id])
}

// explain spells a cycle out, with the usual cure for its kind.
func (r *report) explain(cycle []step) []string {
	if cycle == nil {
		return nil
	}
	text := fmt.Sprintf("The cycle: rank %d waits for", cycle[0].rank)
	kinds, nearMiss := map[Kind]bool{}, false
	for i, s := range cycle {
		kinds[s.call.Kind], nearMiss = true, nearMiss || r.nearMiss[s.rank]
		switch {
		case len(cycle) == 1:
			text += " itself."
		case i == len(cycle)-1:
			text += fmt.Sprintf(" rank %d.", s.peer)
		case i < mostSteps-1 || len(cycle) <= mostSteps+1:
			text += fmt.Sprintf(" rank %d, which waits for", s.peer)
		case i == mostSteps-1:
			text += fmt.Sprintf(" a chain of %d more, which ends at", len(cycle)-mostSteps)
		}
	}
	switch {
	case nearMiss:
		return []string{text, "A receive takes a message only if the source, the tag and the communicator all fit."}
	case kinds[Collective]:
		return []string{text, "Every rank of a communicator must call its collectives, and in the same order."}
	case len(cycle) == 1 || len(kinds) > 1:
		return []string{text}
	case strings.HasPrefix(cycle[0].call.Op, "Win_"):
		return []string{text, "Let all ranks take the locks of windows in the same order, and call Win_post before Win_start."}
	case kinds[Lock]:
		return []string{text, "Each holds a mutex that the next wants. Let all ranks take them in the same order."}
	case kinds[Receive]:
		return []string{text, "Each receives before it sends. Let one send first, or use Sendrecv."}
	default:
		return []string{text, "Each sends before it receives, and a send may wait for its receive. Let one receive first, or use Sendrecv."}
	}
}

// list names the ranks of this job first.
func list(processes []int) string {
	jobs := map[int]affinity.Set{}
	for _, process := range slices.Sorted(slices.Values(processes)) {
		job, rank := split(process)
		jobs[job] = append(jobs[job], rank)
	}
	var parts []string
	for _, job := range slices.Sorted(maps.Keys(jobs)) {
		part := fmt.Sprintf("ranks %v", jobs[job])
		if len(jobs[job]) == 1 {
			part = fmt.Sprintf("rank %v", jobs[job])
		}
		if job != 0 {
			part += " of another job"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " and ")
}
