package cma

import (
	"testing"

	"github.com/shmpi/shmpi/internal/testing/check"
)

var (
	lease Lease
	text  = []byte("cross-memory attach")
)

func TestAHandleReadsOnlyWhileItsLeaseHolds(t *testing.T) {
	first, got := lease.Grant(text), make([]byte, 6)
	if !first.Read(got, 6) {
		t.Skip("the kernel refuses process_vm_readv")
	}
	check.Equal(t, string(got), "memory")
	lease.End()
	check.Equal(t, first.Read(got, 0), false)

	second := lease.Grant(text)
	check.Equal(t, []bool{first.Read(got, 0), second.Read(got, 0), Handle{}.Read(got, 0)}, []bool{false, true, false})
	second.buffer = 0
	check.Equal(t, second.Read(got, 0), false)
}
