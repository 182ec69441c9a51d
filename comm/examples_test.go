package comm_test

import (
	"testing"

	"github.com/shmpi/shmpi/internal/testing/exampletest"
)

func TestExamples(t *testing.T) {
	exampletest.Run(t, "RunN", ExampleRunN, 3, "rank 0 has 0 to 4", "rank 1 has 4 to 7", "rank 2 has 7 to 10")
	exampletest.Run(t, "IsendValue", ExampleIsendValue, 2, "rank 0 got map[rank:1]", "rank 1 got map[rank:0]")
	exampletest.Run(t, "Done", ExampleRequest_Done, 2, "[1 2 3]")
	exampletest.Run(t, "Mutex", ExampleMutex, 3, "30")
	exampletest.Run(t, "Job", ExampleJob, 1, "rank 0: killed by SIGTERM")
}
