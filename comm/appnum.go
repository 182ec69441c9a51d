package comm

import (
	"os"
	"strconv"

	"github.com/shmpi/shmpi/internal/join"
	"github.com/shmpi/shmpi/internal/launch"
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

// AppNum says which of the job's commands this rank runs: under `shmrun a : b`, it is
// 0 in a and 1 in b. It is 0 without a launcher. Under shmrun it may be called before [Init].
func AppNum() int { return appNum }
