package info_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/shmpi/shmpi/comm"
	"github.com/shmpi/shmpi/comm/commtest"
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/testing/check"
)

type pair struct{ key, value string }

// holds checks every way of reading i.
func holds(t *testing.T, i *info.Info, want ...pair) {
	t.Helper()
	check.Equal(t, i.NKeys(), len(want))
	n := 0
	for key, value := range i.All() {
		check.Equal(t, pair{key, value}, want[n])
		check.Equal(t, check.Must(i.NthKey(n)), key)
		if got, set := i.Get(key); !set || got != value {
			t.Fatalf("Get(%q) = %q, %v, want %q", key, got, set, value)
		}
		n++
	}
	check.Equal(t, n, len(want))
	check.Is(t, check.Err(i.NthKey(n)), info.ErrIndex)
	check.Is(t, check.Err(i.NthKey(-1)), info.ErrIndex)
}

func TestRandomChangesKeepTheOrderOfAList(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	keys := []string{"host", "Host", " host", "host ", "wdir", "a=b", "\x00", "é"}
	var i info.Info
	var want []pair
	for step := range 2000 {
		before, wantBefore := i.Dup(), slices.Clone(want)
		p := pair{keys[random.IntN(len(keys))], strconv.Itoa(step)}
		at := slices.IndexFunc(want, func(q pair) bool { return q.key == p.key })
		switch deletes := random.IntN(3) == 0; {
		case deletes && at < 0:
			check.Is(t, i.Delete(p.key), info.ErrNoKey, strconv.Quote(p.key))
		case deletes:
			check.OK(t, i.Delete(p.key))
			want = slices.Delete(want, at, at+1)
		case at < 0:
			check.OK(t, i.Set(p.key, p.value))
			want = append(want, p)
		default:
			check.OK(t, i.Set(p.key, p.value))
			want[at] = p
		}
		holds(t, &i, want...)
		holds(t, before, wantBefore...)
	}
}

func TestAnEmptyValueIsNotAMissingOne(t *testing.T) {
	i := info.New()
	check.OK(t, i.Set("empty", ""))
	holds(t, i, pair{"empty", ""})
	_, set := i.Get("missing")
	check.Equal(t, set, false)
}

func TestLimits(t *testing.T) {
	i, key, value := info.New(), strings.Repeat("k", 255), strings.Repeat("v", 1024)
	check.OK(t, i.Set(key, value))
	check.Is(t, i.Set(key, value+"v"), info.ErrValue, "1025 bytes")
	for _, bad := range []string{"", key + "k", strings.Repeat("é", 128)} {
		check.Is(t, i.Set(bad, "v"), info.ErrKey)
		check.Is(t, i.Delete(bad), info.ErrKey)
	}
	holds(t, i, pair{key, value})
}

func TestNilReadsAsEmptyAndRefusesChanges(t *testing.T) {
	var i *info.Info
	holds(t, i)
	_, set := i.Get("k")
	check.Equal(t, set, false)
	check.Is(t, i.Set("k", "v"), info.ErrNil)
	check.Is(t, i.Delete("k"), info.ErrNil)
	check.OK(t, i.Dup().Set("k", "v"))
}

func TestALoopMayChangeTheInfoAndStop(t *testing.T) {
	i := info.New()
	for _, key := range []string{"a", "b", "c"} {
		check.OK(t, i.Set(key, key))
	}
	for key := range i.All() {
		if key == "c" {
			break
		}
		check.OK(t, i.Delete(key))
	}
	holds(t, i, pair{"c", "c"})
}

func TestManyGoroutines(t *testing.T) {
	var i info.Info
	var group sync.WaitGroup
	for g := range 8 {
		group.Go(func() {
			key := strconv.Itoa(g)
			for range 500 {
				set := i.Set(key, key)
				_, first := i.NthKey(0)
				value, _ := i.Dup().Get(key)
				if deleted := i.Delete(key); set != nil || first != nil || value != key || deleted != nil {
					t.Errorf("key %s: Set %v, NthKey %v, value %q, Delete %v", key, set, first, value, deleted)
				}
			}
		})
	}
	group.Wait()
	holds(t, &i)
}

func TestEnvWithoutALauncher(t *testing.T) {
	defer func(args []string) { os.Args = args }(os.Args)
	t.Setenv("SHMPI_SIZE", "")
	t.Setenv("PMI_SIZE", "")
	rest := []pair{{"maxprocs", "1"}, {"host", check.Must(os.Hostname())}, {"wdir", check.Must(os.Getwd())}}
	t.Chdir(t.TempDir())

	os.Args = []string{"solve", "-v", "mesh"}
	check.OK(t, info.Env().Set("command", "only this copy changes"))
	holds(t, info.Env(), append([]pair{{"command", "solve"}, {"argv", "-v mesh"}}, rest...)...)

	os.Args = []string{"solve", strings.Repeat("x", info.MaxValue+1)}
	holds(t, info.Env(), append([]pair{{"command", "solve"}}, rest...)...)
}

func TestEnvIsTheSameBeforeInitAndAfterInit(t *testing.T) {
	before, _ := info.Env().Get("maxprocs")
	commtest.Run(t, 3, func(t *testing.T, _ *comm.Comm) {
		after, _ := info.Env().Get("maxprocs")
		check.Equal(t, []string{before, after}, []string{"3", "3"})
	})
}
