package main

import (
	"os"
	"os/signal"
	"syscall"
)

// catchSignals returns the signals to pass on to the ranks, which a terminal does not reach itself.
func catchSignals() (signals <-chan os.Signal, stop func()) {
	// Ranks inherit this, so one that reads /dev/tty gets an error where it would stop unseen.
	signal.Ignore(syscall.SIGTTIN, syscall.SIGTTOU)
	caught := make(chan os.Signal, 16)
	signal.Notify(caught, syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTSTP, syscall.SIGCONT)
	return caught, func() { signal.Stop(caught) }
}
