package pmi

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

const opening = "cmd=response_to_init rc=0 pmi_version=1\ncmd=my_kvsname kvsname=k\ncmd=appnum rc=0 appnum=-1\n"

const gathering = "cmd=put_result rc=0 msg=success\ncmd=barrier_out\ncmd=get_result value=5c\ncmd=get_result  rc=0 value=0a20\n"

func converse(answers string) (values [][]byte, requests string, err error) {
	var said bytes.Buffer
	c, err := newClient(struct {
		io.Reader
		io.Writer
	}{strings.NewReader(answers), &said}, 1, 2)
	if err == nil {
		values, err = c.Allgather("t", []byte("\n "))
	}
	return values, said.String(), err
}

func TestValuesTravelAsHex(t *testing.T) {
	values, requests, err := converse(opening + gathering)
	check.OK(t, err)
	check.Equal(t, values, [][]byte{[]byte(`\`), []byte("\n ")})
	check.Equal(t, strings.Split(requests, "\n")[3], "cmd=put kvsname=k key=shmpi-t-1 value=0a20")
}

func TestARefusalNamesTheRequestButNotItsValue(t *testing.T) {
	_, _, err := converse(opening + "cmd=put_result rc=-1 msg=full\n")
	check.Equal(t, err.Error(), "PMI cmd=put: the launcher answered cmd=put_result rc=-1 full")
}

func FuzzAnswers(f *testing.F) {
	f.Add(opening + gathering)
	f.Add(strings.Repeat("x", 2*longestLine))
	f.Fuzz(func(t *testing.T, answers string) {
		if values, _, err := converse(answers); err == nil && len(values) != 2 {
			t.Errorf("%d values", len(values))
		}
	})
}
