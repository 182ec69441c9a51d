package simd

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

var copiers = map[string]func(dst, src []byte){"Copy": Copy, "Stream": Stream}

func TestCopiersMatchCopy(t *testing.T) {
	lengths := []int{0, 1, 63, 64, 65, 127, 128, 129, 1023, 1024, 1025, 8192, maxRun - 1, maxRun, 2*maxRun + 65}
	source := make([]byte, 2*maxRun+256)
	if _, err := rand.NewChaCha8([32]byte{}).Read(source); err != nil {
		t.Fatal(err)
	}
	for name, copier := range copiers {
		for _, n := range lengths {
			for _, offset := range []int{0, 1, 16, 33, 63} {
				for _, extra := range [][2]int{{0, 0}, {70, 0}, {0, 70}} {
					got, want := make([]byte, n+256), make([]byte, n+256)
					src := source[3 : 3+n+extra[1]]
					copier(got[offset:offset+n+extra[0]], src)
					copy(want[offset:offset+n+extra[0]], src)
					if !bytes.Equal(got, want) {
						t.Fatalf("%s of %d+%d bytes at offset %d differs from copy", name, n, extra, offset)
					}
				}
			}
		}
		copier(nil, nil)
	}
}

func TestHintsChangeNothing(t *testing.T) {
	b := bytes.Repeat([]byte{7}, 300)
	for _, n := range []int{-1, 0, 1, 64, 299} {
		PrefetchWrite(&b[1], n)
	}
	PrefetchWrite(nil, 64)
	PrefetchRead(nil, 64)
	if bytes.Count(b, []byte{7}) != len(b) {
		t.Error("a prefetch changed memory")
	}
}

func BenchmarkCopiers(b *testing.B) {
	for name, copier := range copiers {
		for _, n := range []int{1 << 10, 8 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				dst, src := make([]byte, n), bytes.Repeat([]byte{1}, n)
				b.SetBytes(int64(n))
				for b.Loop() {
					copier(dst, src)
				}
			})
		}
	}
}

func TestEveryWriterAndReaderMatchesCopy(t *testing.T) {
	source := make([]byte, maxRun+256)
	if _, err := rand.NewChaCha8([32]byte{}).Read(source); err != nil {
		t.Fatal(err)
	}
	for i, c := range slices.Concat(writers[:], readers[:]) {
		for _, n := range []int{leastTuned, leastTuned + 1, 2047, 2048, 2049, 2113, leastLong, maxRun, maxRun + 1, maxRun + 65} {
			for _, offset := range []int{0, 1, 33, 63} {
				got, want := make([]byte, n+128), make([]byte, n+128)
				c(got[offset:][:n], source[3:][:n])
				copy(want[offset:], source[3:][:n])
				if !bytes.Equal(got, want) {
					t.Fatalf("copier %d of %d bytes at offset %d differs from copy", i, n, offset)
				}
			}
		}
	}
}

func TestCopyWordsMatchesCopy(t *testing.T) {
	src := []byte("0123456789abcdefg")
	for n := range len(src) + 1 {
		if IsWords(n) != (8 <= n && n <= MostWords) {
			t.Fatalf("IsWords(%d) is %v", n, IsWords(n))
		}
		if got := make([]byte, n+1); IsWords(n) {
			if CopyWords(got, src[:n]); string(got) != string(src[:n])+"\x00" {
				t.Errorf("copied %q", got)
			}
		}
	}
}
