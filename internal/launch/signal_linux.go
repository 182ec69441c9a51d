package launch

import (
	"os"
	"os/signal"
	"syscall"
)

// CatchSignals returns the signals that the job acts on: a terminal does not reach the ranks itself.
func CatchSignals() (signals <-chan os.Signal, stop func()) {
	// Ranks inherit this, so one that reads /dev/tty gets an error where it would stop unseen.
	signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU)
	// A closed pipe is then an error from Write, and the job ends in good order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	caught := make(chan os.Signal, 16)
	signal.Notify(caught, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTSTP, syscall.SIGCONT)
	return caught, func() { signal.Stop(caught) }
}
