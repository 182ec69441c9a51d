package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// An Output says what becomes of the ranks' streams, beyond being shown as they are.
type Output struct {
	Prefix Pattern // starts each line
	Merge  bool    // stderr is stdout
	// Redirect has the files that take a stream in place of the launcher's own, by the stream's name. Ranks may share one.
	Redirect map[string]Pattern
	// Copy has those that get a stream with no prefix, one for each rank. Spawned jobs have none.
	Copy map[string]Pattern
	// OnlyCopy shows nothing of a stream that is copied.
	OnlyCopy bool
}

// A Pattern is text in which these stand for something of a rank:
//
//	%r  its rank                     %g  its job: 0, or the number of a spawned one
//	%R  the same, padded with zeros  %j  its rank, after "JOB." if the job was spawned
//	%h  its host                     %p  that host's number
//	%t  seconds since the start      %T  the date and time
//	%%  a percent sign
type Pattern string

// Literal is the pattern of a text.
func Literal(text string) Pattern { return Pattern(strings.ReplaceAll(text, "%", "%%")) }

var launched = time.Now()

// expander returns a function that gives the pattern's text for a rank at that moment.
func (r *run) expander(p Pattern, rank int) func() string {
	job, hosts := 0, r.job.Layout.hosts
	qualified := strconv.Itoa(rank)
	if o := r.job.spawned; o != nil {
		job, qualified = o.number, fmt.Sprintf("%d.%d", o.number, rank)
	}
	pairs := []string{"%%", "%", "%r", strconv.Itoa(rank), "%g", strconv.Itoa(job), "%j", qualified,
		"%R", fmt.Sprintf("%0*d", len(strconv.Itoa(len(hosts))), rank)}
	if strings.Contains(string(p), "%h") || strings.Contains(string(p), "%p") {
		here, _ := os.Hostname()
		before := slices.Compact(slices.Sorted(slices.Values(hosts[:slices.Index(hosts, hosts[rank])])))
		pairs = append(pairs, "%h", cmp.Or(hosts[rank], here), "%p", strconv.Itoa(len(before)))
	}
	expand := func() string {
		now := time.Now()
		times := []string{"%t", fmt.Sprintf("%.6f", now.Sub(launched).Seconds()), "%T", now.Format(time.ANSIC)}
		return strings.NewReplacer(slices.Concat(pairs, times)...).Replace(string(p))
	}
	if strings.Contains(strings.ToLower(string(p)), "%t") {
		return expand
	}
	return sync.OnceValue(expand)
}

// streams names the pipes that each rank needs.
func (r *run) streams() []string {
	if o := &r.job.Output; !r.spawned.quiet && (o.Merge || r.stderr == r.stdout && o.Copy == nil && o.Redirect == nil) {
		return []string{"stdout"}
	}
	return []string{"stdout", "stderr"}
}

func (r *run) openStream(rank int, name string) (*stream, int, error) {
	o, to := &r.job.Output, r.stdout
	if name == "stderr" {
		to = r.stderr
	}
	var file *os.File
	var err error
	if p := o.Redirect[name]; o.OnlyCopy && p == "" || r.spawned.quiet && name == "stderr" {
		to = &sink{w: io.Discard, broken: to.broken}
	} else if p != "" {
		to, err = r.spawned.files.sink(r.expander(p, rank)(), to.broken)
	}
	if p := o.Copy[name]; p != "" && err == nil {
		file, err = createFile(r.expander(p, rank)())
	}
	if err != nil {
		return nil, -1, &Failure{CodeFailure, fmt.Sprintf("cannot save the output of rank %d: %v", rank, err)}
	}
	s, writeEnd, err := newStream(to)
	if err != nil {
		_ = file.Close() // a nil file only gives an error
		return nil, -1, err
	}
	if s.file = file; o.Prefix != "" {
		s.prefix = r.expander(o.Prefix, rank)
	}
	if streams := r.streams(); r.job.spawned != nil && name == streams[len(streams)-1] {
		s.tail = &r.job.spawned.tails[rank]
	}
	r.forwarding.Go(s.forward)
	return s, writeEnd, nil
}

func createFile(name string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, err
	}
	return os.Create(name)
}

// redirections are the files of Output.Redirect, which a job shares with those that it spawns.
type redirections struct {
	mu    sync.Mutex
	sinks map[string]*sink
	files []*os.File
}

func (d *redirections) sink(name string, broken func(error)) (*sink, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if name = filepath.Clean(name); d.sinks[name] == nil {
		file, err := createFile(name)
		if err != nil {
			return nil, err
		}
		d.sinks[name], d.files = &sink{w: file, broken: broken}, append(d.files, file)
	}
	return d.sinks[name], nil
}

func (d *redirections) close() (err error) {
	for _, file := range d.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
