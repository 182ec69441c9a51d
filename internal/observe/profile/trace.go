package profile

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"
)

// A Trace writes batches, as they come, in Chrome's trace event format. The job is one process there, and each rank a thread.
type Trace struct {
	w     *bufio.Writer // keeps its first error for Close
	epoch int64
	named map[int]bool
	line  []byte
}

// NewTrace starts a timeline whose time 0 is start.
func NewTrace(w io.Writer, start time.Time) *Trace {
	t := &Trace{w: bufio.NewWriterSize(w, 64<<10), epoch: start.UnixNano(), named: map[int]bool{}}
	t.printf(`{"displayTimeUnit":"ns","traceEvents":[` + "\n" + `{"ph":"M","pid":1,"name":"process_name","args":{"name":"job"}}`)
	return t
}

// Add writes a rank's next batch.
func (t *Trace) Add(rank int, b *Batch) {
	thread := rank + 1 // viewers take thread 0 for the idle task
	if !t.named[rank] {
		t.named[rank] = true
		t.printf(",\n"+`{"ph":"M","pid":1,"tid":%d,"name":"thread_name","args":{"name":"rank %d"}}`, thread, rank)
		t.printf(",\n"+`{"ph":"M","pid":1,"tid":%d,"name":"thread_sort_index","args":{"sort_index":%d}}`, thread, rank)
	}
	names := map[string][]byte{}
	for _, s := range b.Spans {
		if names[s.Op] == nil {
			names[s.Op], _ = json.Marshal(s.Op) // any string will do
		}
		start, length := max(s.Start-t.epoch, 0), max(int64(s.Duration), 0)
		t.printf(",\n"+`{"ph":"X","pid":1,"tid":%d,"name":%s,"ts":%d.%03d,"dur":%d.%03d,"args":{"bytes":%d`,
			thread, names[s.Op], start/1000, start%1000, length/1000, length%1000, s.Bytes)
		if s.Peer >= 0 {
			t.printf(`,"peer":%d`, s.Peer)
		}
		if s.Tag >= 0 {
			t.printf(`,"tag":%d`, s.Tag)
		}
		t.printf("}}")
	}
}

// Close ends the JSON, and returns the first error of any write.
func (t *Trace) Close() error {
	t.printf("\n]}\n")
	return t.w.Flush()
}

func (t *Trace) printf(format string, args ...any) {
	t.line = fmt.Appendf(t.line[:0], format, args...)
	_, _ = t.w.Write(t.line)
}
