package mpi

import (
	"github.com/shmpi/shmpi/cmd/libmpi/internal/front"
	"github.com/shmpi/shmpi/info"
)

// arguments reads the words of a front.Call. The generator picks the method by the parameter's kind.
type arguments struct {
	words *[16]uintptr
	form  uint8
}

func (a arguments) fortran() bool { return a.form&front.Fortran != 0 }

func (a arguments) int(i int) int         { return int(a.words[i]) }
func (a arguments) bool(i int) bool       { return a.words[i] != 0 }
func (a arguments) address(i int) uintptr { return a.words[i] }
func (a arguments) handle(i int) handle   { return handle(a.words[i]) }
func (a arguments) data(i int) data       { return data{a.address(i), a.int(i + 1), a.handle(i + 2)} }
func (a arguments) target(i int) target {
	return target{a.int(i), a.int(i + 1), a.int(i + 2), a.handle(i + 3)}
}

func (a arguments) comm(i int) *communicator {
	c := communicators.get(a.handle(i))
	if c.Comm == nil {
		raise(MPI_ERR_COMM, "the communicator's MPI_Comm_idup has not been completed")
	}
	return c
}

func (a arguments) pendingComm(i int) *communicator { return communicators.get(a.handle(i)) } //nolint:unparam // the generator calls all of these alike
func (a arguments) datatype(i int) *dataType        { return datatypes.get(a.handle(i)) }
func (a arguments) errhandler(i int) *errhandler    { return errhandlers.get(a.handle(i)) }
func (a arguments) file(i int) *file                { return files.get(a.handle(i)) } //nolint:unparam // likewise
func (a arguments) group(i int) group               { return *groups.get(a.handle(i)) }
func (a arguments) session(i int) *session          { return sessions.get(a.handle(i)) } //nolint:unparam // likewise
func (a arguments) info(i int) *info.Info           { return infos.get(a.handle(i)) }    //nolint:unparam // likewise
func (a arguments) hints(i int) *info.Info          { return hintsOf(a.handle(i)) }
func (a arguments) op(i int) *operator              { return operators.get(a.handle(i)) }
func (a arguments) request(i int) *request          { return requestOf(a.handle(i)) }
func (a arguments) win(i int) *window               { return windows.get(a.handle(i)) }

func (a arguments) callback(i int) callback { return callback{a.address(i), a.fortran()} }

func (a arguments) value(i int) value {
	if a.fortran() {
		return integerValue(a.int(i))
	}
	return value{word: a.int(i)}
}

func (a arguments) ints(i int, name string) array    { return a.array(i, name, 0, 0) }
func (a arguments) longs(i int, name string) array   { return a.array(i, name, long, long) }
func (a arguments) handles(i int, name string) array { return a.array(i, name, long, 0) }
func (a arguments) indices(i int, name string) array { return a.array(i, name, 0, fromOne) }

func (a arguments) array(i int, name string, c, fortran form) array {
	if a.form&front.F08 != 0 {
		fortran |= inF08
	}
	if a.fortran() {
		return array{a.address(i), name, fortran | inFortran}
	}
	return array{a.address(i), name, c}
}

func (a arguments) text(i int, name string) text {
	if !a.fortran() {
		return text{address: a.address(i), name: name}
	}
	pair := at[[2]uintptr](a.address(i))
	return text{address: pair[0], name: name, length: int(pair[1]), fortran: true}
}

func number(b bool) int {
	if b {
		return 1
	}
	return 0
}
