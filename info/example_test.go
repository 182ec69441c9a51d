package info_test

import (
	"fmt"
	"log"

	"github.com/shmpi/shmpi/info"
)

// A key that is set again keeps its place.
func ExampleInfo() {
	hints := info.New()
	for _, pair := range [][2]string{{"wdir", "/data"}, {"bind_to", "core"}, {"wdir", "/scratch"}} {
		if err := hints.Set(pair[0], pair[1]); err != nil {
			log.Fatal(err)
		}
	}
	for key, value := range hints.All() {
		fmt.Println(key, value)
	}
	// Output:
	// wdir /scratch
	// bind_to core
}

func ExampleEnv() {
	ranks, _ := info.Env().Get("maxprocs")
	fmt.Println("started as one of", ranks)
}
