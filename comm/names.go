package comm

import (
	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/dynamic/names"
	"github.com/shmpi/shmpi/internal/process"
)

// PublishName makes a port known under a name, until [UnpublishName] or the end of this process.
// A name that is taken is [ErrService]. No hint has a meaning yet.
//
// Names are seen by one user on one host or, if the variable SHMPI_NAMES names a folder, on all hosts that share it.
func PublishName(service, port string, hints *info.Info) error {
	err := process.Engine.Running()
	if err == nil {
		err = names.Publish(service, port)
	}
	return localError("PublishName", err)
}

// UnpublishName withdraws a name that this process has published with that port. Any other is [ErrService].
func UnpublishName(service, port string, hints *info.Info) error {
	return localError("UnpublishName", names.Unpublish(service, port))
}

// LookupName returns the port of a published name, or [ErrName].
func LookupName(service string, hints *info.Info) (string, error) {
	port, err := names.Lookup(service)
	return port, localError("LookupName", err)
}
