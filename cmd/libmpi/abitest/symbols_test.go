package abitest

import (
	"debug/elf"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const functionsInABI = 664

// extra are the names that old programs use, and the standard ABI lacks.
var extra = regexp.MustCompile(`MPI_(Address|Errhandler_(create|get|set)|Type_(extent|hindexed|hvector|lb|struct|ub)|\w+_(c2f|f2c)|Status_\w*f08\w*|F08_\w+|Handler_function|LB|UB|COMBINER_(HVECTOR|HINDEXED|STRUCT)_INTEGER)\b`)

// symbols returns what a library defines for others, and the names that the loader resolves for it.
func symbols(t *testing.T, path string) (exported map[string]elf.Symbol, referenced []string) {
	t.Helper()
	library, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer library.Close() //nolint:errcheck // it is only read
	all, err := library.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	exported = map[string]elf.Symbol{}
	for _, s := range all {
		if s.Section != elf.SHN_UNDEF {
			exported[s.Name] = s
		}
	}
	for _, section := range library.Sections {
		if section.Type != elf.SHT_RELA { //nolint:misspell // relocations with addends
			continue
		}
		relocations := make([]elf.Rela64, section.Size/section.Entsize)
		if err := binary.Read(section.Open(), library.ByteOrder, relocations); err != nil {
			t.Fatal(err)
		}
		for _, r := range relocations {
			if i := elf.R_SYM64(r.Info); i > 0 {
				referenced = append(referenced, all[i-1].Name) // DynamicSymbols leaves out the null symbol
			}
		}
	}
	return exported, referenced
}

// cFunctions returns the C library's functions that start with MPI_.
func cFunctions(t *testing.T) (names []string) {
	t.Helper()
	exported, _ := symbols(t, installed(t, "lib/libmpi_abi.so.1"))
	for name, s := range exported {
		if strings.HasPrefix(name, "MPI_") && elf.ST_TYPE(s.Info) == elf.STT_FUNC {
			names = append(names, name)
		}
	}
	return names
}

func checkTwins(t *testing.T, exported map[string]elf.Symbol, name, twin string) {
	t.Helper()
	if s := exported[name]; s.Info != elf.ST_INFO(elf.STB_WEAK, elf.STT_FUNC) {
		t.Errorf("%s is missing, or is not a weak function", name)
	}
	if elf.ST_TYPE(exported[twin].Info) != elf.STT_FUNC {
		t.Errorf("%s has no twin %s", name, twin)
	}
}

// A use of an MPI_ name inside a library would reach a profiler, and would need a relocation to do so.
func checkNoOwnCalls(t *testing.T, referenced []string) {
	t.Helper()
	for _, name := range referenced {
		onlyAnAddress := strings.HasPrefix(name, "MPI_F_STATUS") || strings.HasPrefix(name, "mpi_conversion_fn_null")
		if strings.HasPrefix(strings.ToUpper(name), "MPI_") && !onlyAnAddress {
			t.Errorf("the library itself uses %s", name)
		}
	}
}

func TestCSymbols(t *testing.T) {
	exported, referenced := symbols(t, installed(t, "lib/libmpi_abi.so.1"))
	names := cFunctions(t)
	if standard := slices.DeleteFunc(slices.Clone(names), extra.MatchString); len(standard) != functionsInABI {
		t.Errorf("%d functions of the standard ABI, want %d", len(standard), functionsInABI)
	}
	for _, name := range names {
		checkTwins(t, exported, name, "P"+name)
		delete(exported, name)
		delete(exported, "P"+name)
	}
	for name := range exported {
		if !strings.HasPrefix(name, "shmpi_") && !strings.HasPrefix(name, "MPI_F_STATUS") {
			t.Errorf("%s is exported, and could clash with a name of the program's", name)
		}
	}
	checkNoOwnCalls(t, referenced)
}

// The standard gives mpif.h no large-count forms, no tool interface and no conversion of handles.
var onlyInC = regexp.MustCompile(`^MPI_T_|_(c|toint|fromint|c2f|f2c)$|f08`)

func TestFortranSymbols(t *testing.T) {
	need(t, "gfortran")
	exported, referenced := symbols(t, installed(t, "lib/libmpifort_abi.so"))
	for _, name := range slices.DeleteFunc(cFunctions(t), onlyInC.MatchString) {
		lower, upper := strings.ToLower(name), strings.ToUpper(name)
		for spelling, p := range map[string]string{lower: "p", lower + "_": "p", lower + "__": "p", upper: "P"} {
			checkTwins(t, exported, spelling, p+spelling)
			if exported[spelling].Value != exported["p"+lower+"_"].Value {
				t.Errorf("%s is not the same function as p%s_", spelling, lower)
			}
		}
	}
	checkNoOwnCalls(t, referenced)
}
