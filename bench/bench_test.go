package main

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/comm/pool"
	"github.com/shmpi/shmpi/internal/elem"
	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/testing/check"
)

func TestMain(m *testing.M) {
	pool.Main()
	if os.Getenv(launch.ParentVariable) != "" || slices.Contains(os.Args, pipeWorkerArg) {
		main()
		return
	}
	m.Run()
}

// runBriefly runs each case that world can, once, and holds rank 0's output to a
// header of that many lines followed by one line for each case and size.
func runBriefly(t *testing.T, world *comm.Comm, format string, header int, pattern func(c *benchCase, bytes int) string) {
	shared, err := oneCPU(world)
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"-format", format, "-sizes", "0,8K", "-count", "1", "-time", "50us", "-sleep", "5ms"}
	var want []string
	for _, c := range cases {
		if c.ranks > world.Size() || c.name == "line" && shared {
			continue
		}
		args, want = append(args, c.name), append(want, pattern(c, 0))
		if c.buffers != nil {
			want = append(want, pattern(c, 8192))
		}
	}
	var out strings.Builder
	if err := run(world, args, &out); err != nil {
		t.Fatal(err)
	}
	if world.Rank() != 0 {
		if out.Len() > 0 {
			t.Errorf("rank %d printed %q", world.Rank(), &out)
		}
		return
	}
	whole := fmt.Sprintf(`^(.+\n){%d}%s\n$`, header, strings.Join(want, `\n`))
	if !regexp.MustCompile(whole).MatchString(out.String()) {
		t.Errorf("output:\n%s\ndoes not match:\n%s", &out, strings.Join(want, "\n"))
	}
}

func TestTable(t *testing.T) {
	commtest.Run(t, 2, func(t *testing.T, world *comm.Comm) {
		runBriefly(t, world, "table", 2, func(c *benchCase, bytes int) string {
			size, rate := "-", "-"
			if c.buffers != nil {
				size, rate = fmt.Sprint(bytes), `[\d.]+ `+c.rate.unit
			}
			figures := fmt.Sprintf(` +%s +[\d.]+ (ns|ms|%%CPU|allocs) +%s +(-|\d+/\d+ ns)`, size, rate)
			if c.baseline != nil {
				figures += `\n  baseline` + figures + `  [\d.]+ times as much`
			}
			return c.name + figures
		})
	})
}

func TestGoFormat(t *testing.T) {
	commtest.Run(t, 8, func(t *testing.T, world *comm.Comm) {
		runBriefly(t, world, "go", 4, func(c *benchCase, bytes int) string {
			name := "Benchmark" + strings.ToUpper(c.name[:1]) + c.name[1:] + "/ranks=8"
			if c.buffers != nil {
				name += fmt.Sprint("/bytes=", bytes)
			}
			return name + `\t[1-9]\d*(\t[\d.]+ \S+)+`
		})
	})
}

func TestAllocRunsEveryCaseThatHasBuffers(t *testing.T) {
	commtest.Run(t, 3, func(t *testing.T, world *comm.Comm) {
		args := []string{"-alloc", "-offset", "3", "-sizes", "0,13,65537", "-count", "1", "-time", "50us"}
		want := `^# ranks: 3, buffers: alloc, .*\ncase .*\n`
		for _, c := range cases {
			if c.buffers != nil {
				args, want = append(args, c.name), want+"("+c.name+` .*\n(  baseline .*\n)?){3}`
			}
		}
		var out strings.Builder
		check.OK(t, run(world, args, &out))
		if world.Rank() == 0 && !regexp.MustCompile(want+"$").MatchString(out.String()) {
			t.Errorf("output:\n%s\ndoes not match:\n%s", &out, want)
		}
	})
}

func TestAllocDecidesWhereBuffersLie(t *testing.T) {
	commtest.Run(t, 1, func(t *testing.T, _ *comm.Comm) {
		const bytes = 4 << 20
		for _, alloc := range []bool{false, true} {
			b := &bench{opts: &options{alloc: alloc}, n: bytes}
			before := check.SharedMemory(t)
			check.OK(t, b.makeBuffers(oneEach, 0))
			check.Equal(t, check.SharedMemory(t)-before >= 2*bytes, alloc)
			check.OK(t, b.freeBuffers())
		}
	})
}

func TestTableShowsTheMedianBatchWithItsOwnLines(t *testing.T) {
	c := &benchCase{name: "latency", buffers: oneEach, rate: byteRate}
	row := tableRow(result{benchCase: c, bytes: 1000, batches: []batch{{900, 280, 281}, {100, 60, 61}, {250, 65, 70}}})
	if got, want := strings.Join(strings.Fields(row), " "), "latency 1000 250.0 ns 4000.00 MB/s 65/70 ns"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOffsetAndOddSizes(t *testing.T) {
	b := &bench{opts: new(options), n: 13}
	check.OK(t, b.makeBuffers(oneEach, 3))
	check.Equal(t, len(b.src), 13)
	check.Equal(t, elem.Offset(elem.Bytes(b.blocks[0]), b.src), 3)
}

func TestSizes(t *testing.T) {
	got, err := parseSizes("0:32, 1k:5K,3:7,1G")
	if want := []int{0, 8, 16, 32, 1024, 2048, 4096, 3, 6, 1 << 30}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestRefusals(t *testing.T) {
	for args, want := range map[string]string{
		"crowd":           "shmrun -n 8 ./bench crowd",
		"pingpong":        `no case "pingpong"`,
		"scan -count 2":   "flags go before",
		"-offset -1":      "from 0 to 4095",
		"-sizes 2M match": "at most",
		"-sizes 2G":       "from 0 to 1G",
		"-sizes 8,":       "not a size",
		"-sizes 64:8":     "backwards",
		"-format json":    "table or go",
		"-count 0":        "positive",
		"-no-such-thing":  "not defined",
	} {
		if _, err := parseOptions(strings.Fields(args), 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("bench %s: got %v, want an error with %q", args, err, want)
		}
	}
}

func FuzzSizes(f *testing.F) {
	f.Add("8,64K,0:1g")
	f.Add("9007199254740992K")
	f.Fuzz(func(t *testing.T, list string) {
		sizes, _ := parseSizes(list)
		for _, size := range sizes {
			if size < 0 || size > maxSize {
				t.Errorf("%q gave the size %d", list, size)
			}
		}
	})
}
