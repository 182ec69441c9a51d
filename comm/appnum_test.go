package comm_test

import (
	"fmt"

	"github.com/shmpi/shmpi/comm"
)

// Under `shmrun -n 4 ./model : -n 2 ./model`, the last two ranks take the other role.
func ExampleAppNum() {
	roles := []string{"ocean", "atmosphere"}
	fmt.Println(roles[comm.AppNum()])
	// Output: ocean
}
