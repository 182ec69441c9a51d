package elem

import (
	"errors"
	"testing"

	"github.com/shmpi/shmpi/internal/fault"
)

func TestTypesMatchByLayout(t *testing.T) {
	type celsius float64
	type padded struct {
		A int8
		B int32
	}
	classes := [][]*Type{
		{Of[int](), Of[int64](), Of[struct{ N int }](), Of[[1]int]()},
		{Of[uint](), Of[uint64]()},
		{Of[float64](), Of[celsius]()},
		{Of[[2]float64](), Of[struct{ X, Y celsius }]()},
		{Of[complex128]()},
		{Of[padded](), Of[[1]padded]()},
		{Of[struct {
			B int32
			A int8
		}]()},
		{Of[int8]()},
		{Of[bool]()},
	}
	for i, class := range classes {
		for j, other := range classes {
			for _, a := range class {
				if b := other[0]; a.Code.Matches(b.Code) != (i == j) || !a.Code.Matches(Byte.Code) || !Byte.Code.Matches(a.Code) {
					t.Errorf("%v against %v", a.Code, b.Code)
				}
			}
		}
	}
}

func TestPointersAndEmptyTypesAreRefused(t *testing.T) {
	for i, bad := range []*Type{Of[string](), Of[*int](), Of[[]byte](), Of[any](), Of[struct{}](), Of[[0]int](), Of[[3]struct{ F func() }]()} {
		if !errors.Is(bad.Err, fault.Type) {
			t.Errorf("type %d: %v", i, bad.Err)
		}
	}
}
