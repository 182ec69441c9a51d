package datatype

import (
	"encoding/hex"
	"runtime"
	"strings"
	"testing"
)

func unhex(t *testing.T, s string) []byte {
	b, err := hex.DecodeString(s)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// wide pads hexadecimal digits to 16 bytes.
func wide(s string) string { return s + strings.Repeat("0", 32-len(s)) }

func TestExternalBytes(t *testing.T) {
	one, minusTwo := wide("0000000000000080ff3f"), wide("000000000000008000c0")
	if runtime.GOARCH != "amd64" {
		one, minusTwo = "0000000000000000000000000000ff3f", "000000000000000000000000000000c0"
	}
	for _, c := range []struct {
		name             string
		typ              *Type
		native, external string
	}{
		{"raw", Basic(Raw, 2, 2), "0102", "0102"},
		{"int", integer, "04030281", "81020304"},
		{"long", long, "0403020100000000", "01020304"},
		{"negative long", long, "feffffffffffffff", "fffffffe"},
		{"unsigned long", Basic(Unsigned, 8, 4), "feffffff00000000", "fffffffe"},
		{"wchar", Basic(Unsigned, 4, 2), "fdff0000", "fffd"},
		{"widened", Basic(Signed, 2, 4), "0180", "ffff8001"},
		{"double", double, "000000000000f0bf", "bff0000000000000"},
		{"complex", Basic(Complex, 8, 8), "0000803f000000c0", "3f800000c0000000"},
		{"long double", Basic(LongDouble, 16, 16), one, wide("3fff")},
		{"long double complex", Basic(LongDoubleComplex, 32, 32), one + minusTwo, wide("3fff") + wide("c000")},
	} {
		t.Run(c.name, func(t *testing.T) {
			mem, base := mapped(t, c.typ.Size())
			copy(mem, unhex(t, c.native))
			external := make([]byte, c.typ.ExternalSize())
			if c.typ.PackExternal(external, base, 1); hex.EncodeToString(external) != c.external {
				t.Errorf("packed %x, want %s", external, c.external)
			}
			copy(mem, strings.Repeat("?", len(mem)))
			if c.typ.UnpackExternal(base, 1, unhex(t, c.external)); hex.EncodeToString(mem) != c.native {
				t.Errorf("unpacked %x, want %s", mem, c.native)
			}
		})
	}
}

func TestNarrowingKeepsTheSign(t *testing.T) {
	mem, base := mapped(t, 16)
	copy(mem, unhex(t, "0100008000000000"+"01000000ffffffff"))
	external := make([]byte, 8)
	if long.PackExternal(external, base, 2); hex.EncodeToString(external) != "00000001"+"80000001" {
		t.Errorf("packed %x", external)
	}
}

func TestX87(t *testing.T) {
	const both, toX87, fromX87 = 0, 1, 2
	for _, c := range []struct {
		name           string
		way            int
		x87, binary128 string
	}{
		{"minus zero", both, "00000000000000000080", "8000"},
		{"pi", both, "35c26821a2da0fc90040", "4000921fb54442d1846a"},
		{"least denormal", both, "01", "00000000000000000002"},
		{"infinity", both, "0000000000000080ff7f", "7fff"},
		{"NaN", both, "00000000000000c0ff7f", "7fff8"},
		{"pseudo-denormal", fromX87, "0000000000000080", "0001"},
		{"pi rounds up", toX87, "35c26821a2da0fc90040", "4000921fb54442d18469898cc51701b8"},
		{"tie down to even", toX87, "0000000000000080ff3f", "3fff0000000000000001"},
		{"tie up to even", toX87, "0200000000000080ff3f", "3fff0000000000000003"},
		{"denormal to normal", toX87, "00000000000000800100", "0000ffffffffffffffff"},
		{"overflow", toX87, "0000000000000080ff7f", "7ffeffffffffffffffff"},
		{"NaN with a low payload", toX87, "00000000000000c0ff7f", "7fff0000000000000000000000000001"},
	} {
		got := make([]byte, 16)
		if x87ToBinary128(got, unhex(t, wide(c.x87))); c.way != toX87 && hex.EncodeToString(got) != wide(c.binary128) {
			t.Errorf("%s: binary128 is %x, want %s", c.name, got, wide(c.binary128))
		}
		if binary128ToX87(got, unhex(t, wide(c.binary128))); c.way != fromX87 && hex.EncodeToString(got) != wide(c.x87) {
			t.Errorf("%s: x87 is %x, want %s", c.name, got, wide(c.x87))
		}
	}
}
