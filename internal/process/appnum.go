package process

import (
	"os"
	"strconv"

	"github.com/shmpi/shmpi/internal/launch"
	"github.com/shmpi/shmpi/internal/launch/join"
)

// appNum is read before Init clears the socket's variable. A rank's own children
// lack that one, and so are not misled by the number that they inherit.
var appNum = func() int {
	n, err := strconv.Atoi(os.Getenv(launch.AppNumVariable))
	if err != nil || os.Getenv(join.SocketVariable) == "" {
		return 0
	}
	return n
}()

// AppNum is the index of this rank's command in its job.
func AppNum() int { return appNum }
