package mpi

import (
	"github.com/shmpi/shmpi/internal/mpiio"
)

// A way is what tells the calls that read and write a file apart, besides their arguments.
type way uint8

const (
	reading way = 0
	writing way = 1 << (iota - 1)
	together
	atOffset
	atShared
)

// A fileAccess is a read or a write, from the program's arguments to its status.
type fileAccess struct {
	mpiio.Access
	file    *file
	moved   func(bytes int) int // see representation.convert
	refusal *problem            // of an argument; the access is then empty
}

func (f *file) prepare(w way, offset int, d data) fileAccess {
	a := fileAccess{Access: mpiio.Access{Writes: w&writing != 0, Collective: w&together != 0, Offset: offset}, file: f}
	if w&atOffset != 0 {
		a.Pointer = mpiio.Explicit
	} else if w&atShared != 0 {
		a.Pointer = mpiio.Shared
	}
	a.refusal = attempt(func() { a.Data, a.moved = f.representation.convert(d.check(), a.Writes) })
	return a
}

func (a *fileAccess) finish(n int, err error) (o outcome, p *problem) {
	if o, p = emptyOutcome, a.refusal; p == nil {
		p = attempt(func() { o.Count = a.moved(n); must(err) })
	}
	if p != nil {
		p.on = &a.file.object
	}
	return o, p
}

func (f *file) access(w way, offset int, d data) (outcome, *problem) {
	a := f.prepare(w, offset, d)
	return a.finish(f.Do(a.Access))
}

func FileAccess(w way, f *file, d data, to statuses) { FileAccessAt(w, f, 0, d, to) }

// FileAccessAt fills the status after a failure too, with what was done before it.
func FileAccessAt(w way, f *file, offset int, d data, to statuses) {
	o, p := f.access(w, offset, d)
	to.set(o)
	p.raise()
}

func FileStart(w way, f *file, d data) handle { return FileStartAt(w, f, 0, d) }

func FileStartAt(w way, f *file, offset int, d data) handle {
	a := f.prepare(w, offset, d)
	started, result, err := f.Start(a.Access)
	if a.refusal != nil && err == nil {
		orphans.add(&request{comm: self, main: started})
	}
	a.refusal.raise()
	must(err)
	r := &request{comm: self, main: started}
	r.extras = &extras{conclude: func() { r.outcome, r.problem = a.finish(result()) }}
	return r.issue()
}

// A splitAccess has been done by its begin call, as the standard allows.
type splitAccess struct {
	way     way
	outcome outcome
	problem *problem
}

func FileBegin(w way, f *file, d data) { FileBeginAt(w, f, 0, d) }

func FileBeginAt(w way, f *file, offset int, d data) {
	if f.split != nil {
		f.access(w, 0, data{datatype: MPI_BYTE}) // the other ranks may not have made the mistake
		raise(MPI_ERR_IO, "the file has a split collective that has not ended")
	}
	o, p := f.access(w, offset, d)
	f.split = &splitAccess{w, o, p}
}

func FileEnd(w way, f *file, _ uintptr, to statuses) {
	s := f.split
	if s == nil || s.way != w {
		raise(MPI_ERR_IO, "no split collective of this kind has begun on the file")
	}
	f.split = nil
	to.set(s.outcome)
	s.problem.raise()
}
