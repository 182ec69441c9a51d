package worker

import (
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

// A worker that crashes may first write anything to the shared memory.
func FuzzStamp(f *testing.F) {
	for _, stamp := range []uint64{0, 1<<turnShift | 5, 1<<turnShift | morePieces, 1<<turnShift | (pieceSize + 1), 2 << turnShift} {
		f.Add(stamp)
	}
	f.Fuzz(func(t *testing.T, stamp uint64) {
		l, theirs, err := newLine()
		check.OK(t, err)
		defer l.close()
		for _, file := range theirs {
			check.OK(t, file.Close())
		}
		l.memory.stamp.Store(stamp)
		message, err := l.receive()
		sound := stamp>>turnShift == 1 && uint32(stamp) <= pieceSize
		if sound != (err == nil) || sound && len(message) != int(uint32(stamp)) {
			t.Errorf("the stamp %#x gave %d bytes and %v", stamp, len(message), err)
		}
	})
}
