package join

import (
	"runtime/debug"
	"strings"
)

// Release is the version of the main module, and of the Go that built it.
func Release() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return strings.TrimSpace(build.Main.Version + " " + build.GoVersion)
	}
	return "(unknown)"
}
