package pool

import "testing"

func FuzzAnswer(f *testing.F) {
	f.Add(answer(func(s string) (string, error) { return s, nil }, nil))
	f.Add([]byte("text\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if out, taskErr, err := decodeAnswer[string](data); out != "" && (taskErr != nil || err != nil) || taskErr != nil && err != nil {
			t.Errorf("got %q, %v and %v at once", out, taskErr, err)
		}
	})
}
