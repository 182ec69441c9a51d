package pmi

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// drainOutput waits a moment for the launcher to read this rank's pipes. Hydra drops what is unread when it hears of an abort.
func drainOutput() {
	deadline := time.Now().Add(time.Second)
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := file.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
			continue
		}
		for time.Now().Before(deadline) {
			if unread, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCINQ); err != nil || unread == 0 {
				break
			}
			time.Sleep(time.Millisecond)
		}
	}
}
