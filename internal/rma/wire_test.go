package rma

import (
	"bytes"
	"testing"

	"github.com/shmpi/shmpi/internal/datatype"
)

func FuzzRequest(f *testing.F) {
	runs := []datatype.Run{{Start: 64, Len: 3}, {Start: 8, Len: 1}}
	for _, r := range []request{
		{kind: put, runs: runs, operand: []byte("abcd")}, {kind: get, tag: replyTag, runs: runs},
		{kind: compareAndSwap, runs: runs, operand: []byte("abcdefgh")}, {kind: accumulate, op: 7, runs: runs}, {kind: unlock},
	} {
		f.Add(r.encode())
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var r request
		length, err := r.decode(b)
		if err != nil {
			return
		}
		if !bytes.Equal(r.encode(), b) {
			t.Errorf("%+v encodes as other bytes", r)
		}
		if r.kind <= compareAndSwap && (length > pieceSize || len(r.operand) > 2*length) {
			t.Errorf("%+v would overrun a server's scratch", r)
		}
	})
}

func FuzzLockStep(f *testing.F) {
	f.Add(lockStep{granted, []int{1, 5}}.encode())
	f.Fuzz(func(t *testing.T, b []byte) {
		if s, err := decodeLockStep(b); err == nil && (s.blocker < contested || !bytes.Equal(s.encode()[4:], b[4:])) {
			t.Errorf("decoded %+v", s)
		}
	})
}
