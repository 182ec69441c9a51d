package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// createOutputFile makes dir/1/rank.R/name, where scripts written for Open MPI 4 look:
// 1 numbers the job, and R has as many digits as the number of ranks.
func createOutputFile(dir string, rank, ranks int, name string) (*os.File, error) {
	dir = filepath.Join(dir, "1", fmt.Sprintf("rank.%0*d", len(strconv.Itoa(ranks)), rank))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return os.Create(filepath.Join(dir, name))
}
