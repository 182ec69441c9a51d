package value

import (
	"bytes"
	"encoding/gob"
	"errors"
	"math"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shmpi/shmpi/internal/fault"
	"github.com/shmpi/shmpi/internal/testing/check"
)

type (
	point   struct{ X, Y int32 }
	flipped struct{ Y, X int64 }
	padded  struct {
		Flag bool
		At   [2]point
		Mass float64
	}
	secretive struct{ X, y int32 }
	label     string
	upper     string // with a coding of its own
	doubled   int32  // likewise
	task      struct {
		Name  string
		Sizes map[string][]int
		Due   time.Time
	}
	node struct {
		Next *node
		Kids []any
	}
)

func (u upper) GobEncode() ([]byte, error) { return []byte(strings.ToUpper(string(u))), nil }
func (u *upper) GobDecode(b []byte) error  { *u = upper(b); return nil }

func (d doubled) MarshalBinary() ([]byte, error) { return []byte{byte(2 * d)}, nil }
func (d *doubled) UnmarshalBinary(b []byte) error {
	if len(b) != 1 {
		return errors.New("not one byte")
	}
	*d = doubled(b[0])
	return nil
}

func init() {
	gob.Register(node{})
	gob.Register(point{})
	gob.Register(flipped{})
}

// A sample is one value, and its type as a receiver's. Each is there both for this package and for plain gob.
type sample struct {
	typ               reflect.Type
	encode, encodeGob func() ([]byte, error)
	decode, decodeGob func([]byte) (any, error)
}

func sampleOf[T any](v T) sample {
	return sample{
		typ:    reflect.TypeFor[T](),
		encode: func() ([]byte, error) { return Encode(v) },
		decode: func(data []byte) (any, error) { return Decode[T](data) },
		encodeGob: func() ([]byte, error) {
			var stream bytes.Buffer
			err := gob.NewEncoder(&stream).Encode(&v)
			return stream.Bytes(), err
		},
		decodeGob: func(data []byte) (any, error) {
			var got T
			if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&got); err != nil {
				return *new(T), err
			}
			return got, nil
		},
	}
}

var samples = []sample{
	sampleOf(""), sampleOf("text"), sampleOf(label("a")), sampleOf(upper("a")), sampleOf(new("text")),
	sampleOf([]byte(nil)), sampleOf([]byte{}), sampleOf([]byte{1, 200}), sampleOf([]int8{-1}), sampleOf([]bool{true, false}),
	sampleOf([]int{}), sampleOf([]int{1, -2}), sampleOf([]int32{3}), sampleOf([]int64{math.MaxInt64}), sampleOf([]uint16{7}),
	sampleOf([]float32{1.5}), sampleOf([]float64{math.MaxFloat64, 2}), sampleOf([]complex64{1i}), sampleOf([]doubled{4}),
	sampleOf(&[]int{5}), sampleOf([]*int{new(6)}), sampleOf([2]int{1, 2}), sampleOf([][2]int{{1, 2}}), sampleOf([][3]int{{1, 2, 3}}),
	sampleOf([][4]byte{{1, 2, 3, 4}}), sampleOf([][]int{{1}, nil}), sampleOf([]string{"a", ""}), sampleOf([]struct{}{{}}),
	sampleOf([]point{{1, 2}, {}}), sampleOf([]flipped{{3, 4}}), sampleOf([]secretive{{5, 6}}),
	sampleOf([]padded{{true, [2]point{{1, 2}, {3, 4}}, 5}}),
	sampleOf(7), sampleOf(point{1, 0}), sampleOf(point{0, 2}), sampleOf(flipped{}), sampleOf(map[string]int{"a": 1}),
	sampleOf(task{"a", map[string][]int{"b": {1}}, time.Unix(9, 0).UTC()}), sampleOf(&task{Name: "b"}),
	sampleOf[any](7), sampleOf[any]("text"), sampleOf[any]([]int{1}), sampleOf[any](point{1, 2}), sampleOf[any](flipped{1, 2}),
	sampleOf(node{}), sampleOf(node{Kids: []any{1, "a"}}), sampleOf(node{Next: &node{Kids: []any{point{1, 2}}}}),
	sampleOf(node{Kids: []any{node{Kids: []any{point{1, 2}}}}}), sampleOf(node{Kids: []any{node{Kids: []any{flipped{1, 2}}}}}),
}

// Every value is received as every type, several times over and at once, so that coders are used again in any order.
func TestResultsAreThoseOfGob(t *testing.T) {
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			for _, from := range samples {
				plain := check.Must(from.encodeGob())
				for _, to := range samples {
					want, refusal := to.decodeGob(plain)
					for _, data := range [][]byte{check.Must(from.encode()), plain} {
						got, err := to.decode(data)
						if !reflect.DeepEqual(got, want) || (refusal != nil) != errors.Is(err, fault.Type) {
							t.Errorf("%v as %v: got %#v, %v; want %#v, %v", from.typ, to.typ, got, err, want, refusal)
						}
					}
				}
			}
		})
	}
	all.Wait()
}

func TestAMessageStandsAlone(t *testing.T) {
	for range 3 {
		for _, s := range samples {
			if data := check.Must(s.encode()); data[0] != rawMark {
				check.Equal(t, check.Must(s.decodeGob(data)), check.Must(s.decodeGob(check.Must(s.encodeGob()))))
			}
		}
	}
}

func TestPlainSlicesTravelRaw(t *testing.T) {
	data := check.Must(Encode([]point{{1, 2}, {3, 4}}))
	check.Equal(t, data[len(data)-16:], []byte{1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0, 4, 0, 0, 0})
	copied, adopted := check.Must(Decode[[]point](data)), check.Must(Adopt[[]point](data))
	askew := check.Must(Adopt[[]point](append([]byte{0}, data...)[1:]))
	clear(data)
	check.Equal(t, [][]point{copied, askew, adopted}, [][]point{{{1, 2}, {3, 4}}, {{1, 2}, {3, 4}}, {{}, {}}})
}

func list(length int) (first *node) {
	for range length {
		first = &node{Next: first}
	}
	return first
}

func TestCyclesAreRefused(t *testing.T) {
	type (
		ring    *ring
		nested  []nested
		mapping map[int]mapping
	)
	loop, slice, table, holder := list(3), nested{nil}, mapping{}, &node{Kids: []any{nil}}
	var pointer ring
	var self any
	loop.Next.Next.Next, slice[0], table[0], holder.Kids[0], pointer, self = loop, slice, table, *holder, &pointer, &self
	for _, s := range []sample{sampleOf(loop), sampleOf(slice), sampleOf(table), sampleOf(holder), sampleOf(pointer), sampleOf(self)} {
		check.Is(t, check.Err(s.encode()), fault.Type, "has a cycle")
	}

	shared := list(2 * innocentLevels) // met twice, but not within itself
	check.OK(t, check.Err(Encode([]*node{shared, shared})))
}

func TestTheDeepestValuesFitTheStack(t *testing.T) {
	const scale = 64 // at their full sizes, the stacks take many seconds to fill
	mostLevels /= scale
	defer func() { mostLevels *= scale }()
	defer debug.SetMaxStack(debug.SetMaxStack(512 << 20 / scale))
	check.Is(t, check.Err(Encode(list(mostLevels+1))), fault.Type, "too deep")
	length := 0
	for n := check.Must(Decode[*node](check.Must(Encode(list(mostLevels))))); n != nil; n = n.Next {
		length++
	}
	check.Equal(t, length, mostLevels)

	type mapping map[int]mapping
	var deep mapping
	for range mostLevels / 2 {
		deep = mapping{0: deep}
	}
	check.OK(t, check.Err(Decode[mapping](check.Must(Encode(deep)))))
	check.Is(t, check.Err(Encode(mapping{0: deep})), fault.Type, "too deep")
}

func FuzzDecode(f *testing.F) {
	for i, s := range samples {
		f.Add(check.Must(s.encode()), uint8(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, i uint8) {
		s := samples[int(i)%len(samples)]
		if _, err := s.decode(data); err != nil {
			check.Is(t, err, fault.Type)
		}
		// Whatever that has left in a decoder must not spoil a sound message.
		check.Equal(t, check.Must(s.decode(check.Must(s.encode()))), check.Must(s.decodeGob(check.Must(s.encodeGob()))))
	})
}
