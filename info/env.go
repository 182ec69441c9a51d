package info

import (
	"cmp"
	"os"
	"strings"
)

// startDir is read before the program can change folder.
var startDir, _ = os.Getwd()

// Env returns a new Info that describes how this process was started:
//
//	command   the program's name
//	argv      its arguments, joined by blanks
//	maxprocs  the number of ranks that its job started with this command; 1 without a launcher
//	host      the name of this machine
//	wdir      the folder it started in
//
// A key is left out if its value is unknown, empty or longer than [MaxValue].
func Env() *Info {
	env := New()
	set := func(key, value string) {
		if value != "" {
			_ = env.Set(key, value) // too long: no value misleads less than part of one
		}
	}
	if len(os.Args) > 0 {
		set("command", os.Args[0])
		set("argv", strings.Join(os.Args[1:], " "))
	}
	set("maxprocs", cmp.Or(os.Getenv("SHMPI_APPSIZE"), os.Getenv("SHMPI_SIZE"), os.Getenv("PMI_SIZE"), "1"))
	host, _ := os.Hostname()
	set("host", host)
	set("wdir", startDir)
	return env
}
