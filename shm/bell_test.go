package shm

import (
	"runtime"
	"strings"
	"testing"
)

func TestARingFinishesOneWhoseProcessDied(t *testing.T) {
	var b Bell
	woken := make(chan struct{})
	b.Arm()
	go func() {
		b.Sleep()
		close(woken)
	}()
	for stacks := make([]byte, 1<<16); !strings.Contains(string(stacks[:runtime.Stack(stacks, true)]), "shm.sleep("); {
		runtime.Gosched()
	}
	b.state.Store(ringing ^ 4) // the first half of another process's Ring
	b.Ring()
	if <-woken; b.state.Load() != quiet {
		t.Error("every later Ring would enter the kernel")
	}
}
