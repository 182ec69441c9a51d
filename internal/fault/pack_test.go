package fault

import (
	"bytes"
	"errors"
	"testing"
)

func FuzzUnpackUndoesPack(f *testing.F) {
	f.Add([]byte{})
	f.Add(Pack([]byte("data"), nil))
	f.Add(Pack(nil, New(Port, "closed")))
	f.Fuzz(func(t *testing.T, packed []byte) {
		data, err := Unpack(packed)
		if !errors.Is(err, Mismatch) && !bytes.Equal(Pack(data, err), packed) {
			t.Errorf("%q came back as %q, %v", packed, data, err)
		}
	})
}
