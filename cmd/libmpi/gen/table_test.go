package main

import (
	"strings"
	"testing"
)

func TestTableHasTheWholeABI(t *testing.T) {
	table, err := parse(abi)
	if err != nil {
		t.Fatal(err)
	}
	prototypes := map[string]string{}
	for _, fn := range append(table.functions, conversions()...) {
		if !fn.is("extra") {
			prototypes[fn.name] = fn.cPrototype("MPI_")
		}
	}
	if len(prototypes) != 664 {
		t.Errorf("%d functions, want 664", len(prototypes))
	}
	const want = "int MPI_Ibcast_c(void *buffer, MPI_Count count, MPI_Datatype datatype, int root, MPI_Comm comm, MPI_Request *request)"
	if got := prototypes["Ibcast_c"]; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"[A] collective\nB large: in buf,\n  >Status[] s = F(x)", "constants Op: A=0x20 B", "callback int F G: void", "A: > b", "A x:", ":"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table, err := parse(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), `"`) {
				t.Errorf("the error does not quote its line: %v", err)
			}
			return
		}
		for _, fn := range table.functions {
			if !strings.Contains(fn.cPrototype("MPI_"), "MPI_"+fn.name+"(") {
				t.Errorf("%s has the prototype %s", fn.name, fn.cPrototype("MPI_"))
			}
		}
	})
}
