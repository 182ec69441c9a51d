package profile

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/elem/value"
	"github.com/shmpi/shmpi/internal/observe"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestTable(t *testing.T) {
	const ms = time.Millisecond
	var table Table
	table.Add(0, &Batch{Totals: map[string]Total{"Send": {1, 1024, ms}, "Barrier": {1, 0, 50 * ms}}})
	table.Add(1, &Batch{Totals: map[string]Total{"Barrier": {1, 0, 10 * ms}}, Elapsed: 100 * ms})
	table.Add(0, &Batch{Totals: map[string]Total{"Send": {2, 512, ms}}, Elapsed: 100 * ms, Last: true})
	want := `Profile of 2 ranks, over 100.0 ms from Init:
  call       calls    bytes  mean time  of run  least (rank)  most (rank)
  Barrier        2      0 B    30.0 ms   30.0%   10.0 ms (1)  50.0 ms (0)
  Send           3  1.5 KiB     1.0 ms    1.0%      0 ns (1)   2.0 ms (0)
  all calls      5  1.5 KiB    31.0 ms   31.0%   10.0 ms (1)  52.0 ms (0)
Imbalance: rank 0 spent 42.0 ms more in calls than rank 1, which is 42.0% of the run.
The last calls of rank 1 may be missing, for want of Finalize.
`
	check.Equal(t, table.String(), want)
}

func TestImbalanceIsAShareOfTheWaitingRanksRun(t *testing.T) {
	var table Table
	table.Add(0, &Batch{Totals: map[string]Total{"Barrier": {1, 0, 90}}, Elapsed: 100, Last: true})
	table.Add(1, &Batch{Totals: map[string]Total{"Barrier": {1, 0, 0}}, Elapsed: 2, Last: true})
	if text := table.String(); !strings.Contains(text, "which is 90.0% of the run") {
		t.Error(text)
	}
}

func TestRecorderSendsEachCallOnceInBoundedBatches(t *testing.T) {
	const calls = 3*spansPerBatch + 1
	var spans, counted, longest int
	r := NewRecorder(true, func(b *Batch) {
		spans, counted, longest = spans+len(b.Spans), counted+int(b.Totals["Send"].Calls), max(longest, len(b.Spans))
	})
	for range calls {
		r.Record(observe.Event{Op: "Send", Start: time.Now()})
	}
	r.Close()
	r.Record(observe.Event{Op: "Send"})
	r.Flush()
	if spans != calls || counted != calls || longest > spansPerBatch {
		t.Errorf("%d calls gave %d spans and a count of %d, in batches of up to %d", calls, spans, counted, longest)
	}
}

func FuzzBatch(f *testing.F) {
	f.Add(check.Must(value.Encode(Batch{
		Totals: map[string]Total{"Send": {1, 8, 5}},
		Spans:  []Span{{"\"\\\n\xff%d", 1, 2, 8, 1234, 5}, {"Recv", -1, -2, -3, -4, -5}},
	})))
	f.Fuzz(func(t *testing.T, data []byte) {
		batch, err := value.Decode[Batch](data)
		if err != nil {
			return
		}
		var table Table
		var out bytes.Buffer
		trace := NewTrace(&out, time.Unix(0, 0))
		table.Add(0, &batch)
		trace.Add(0, &batch)
		if err := trace.Close(); err != nil || !json.Valid(out.Bytes()) || table.String() == "" {
			t.Errorf("%v: %s", err, &out)
		}
	})
}

func TestRegionsHaveRowsOfTheirOwn(t *testing.T) {
	const ms = time.Millisecond
	var table Table
	r := NewRecorder(false, func(b *Batch) {
		b.Elapsed = 100 * ms
		table.Add(0, b)
	})
	r.Record(observe.Event{Op: "Send", Duration: ms})
	r.Record(observe.Event{Op: "Send", Duration: 50 * ms, Region: true})
	r.Record(observe.Event{Op: "a\tb\x1b", Duration: 2 * ms, Region: true})
	r.Close()
	check.Equal(t, table.String(), `Profile of 1 rank, over 100.0 ms from Init:
  call       calls  bytes  mean time  of run  least (rank)  most (rank)
  Send           1    0 B     1.0 ms    1.0%    1.0 ms (0)   1.0 ms (0)
  all calls      1    0 B     1.0 ms    1.0%    1.0 ms (0)   1.0 ms (0)
  region      calls  bytes  mean time  of run  least (rank)  most (rank)
  Send            1    0 B    50.0 ms   50.0%   50.0 ms (0)  50.0 ms (0)
  "a\tb\x1b"      1    0 B     2.0 ms    2.0%    2.0 ms (0)   2.0 ms (0)
`)
}
