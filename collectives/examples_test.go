package collectives_test

import (
	"testing"

	"github.com/shmpi/shmpi/internal/testing/exampletest"
)

func TestExamples(t *testing.T) {
	exampletest.Run(t, "PrefixSum", ExamplePrefixSum, 2, "[0 3 4] of 14", "[8 9] of 14")
	exampletest.Run(t, "AllreduceValue", ExampleAllreduceValue, 2, "[0 1 rank]", "[0 1 rank]")
	const cause = ": FirstError: on rank 1: stat missing: no such file or directory"
	exampletest.Run(t, "FirstError", ExampleFirstError, 2, "rank 0"+cause, "rank 1"+cause)
}
