package mpi

import (
	"errors"
	"io/fs"
	"strconv"
	"syscall"

	"github.com/shmpi/shmpi/info"
	"github.com/shmpi/shmpi/internal/construct"
	"github.com/shmpi/shmpi/internal/datatype"
	"github.com/shmpi/shmpi/internal/mpiio"
)

type file struct {
	object
	*mpiio.File
	group group

	// The view, as the program gave it.
	etype, filetype *dataType
	representation  *representation

	split *splitAccess // between a begin and its end
}

// nullFile has the error handler that new files get, and that applies where there is no file.
var nullFile = &file{object: object{handle: MPI_FILE_NULL, family: fileFamily, handler: errorsReturn}}

func fileOrNull(h handle) *file {
	if h == MPI_FILE_NULL {
		return nullFile
	}
	return files.get(h)
}

func FileGetErrhandler(h handle) handle         { return GetErrhandler(fileOrNull(h)) }
func FileSetErrhandler(h handle, e *errhandler) { SetErrhandler(fileOrNull(h), e) }
func FileCallErrhandler(h handle, code int)     { CallErrhandler(fileOrNull(h), code) }

func classOfErrno(e *mpiio.Error) int {
	errno, _ := errors.AsType[syscall.Errno](e.Err)
	switch errno {
	case syscall.ENOENT:
		return MPI_ERR_NO_SUCH_FILE
	case syscall.EEXIST:
		return MPI_ERR_FILE_EXISTS
	case syscall.ENAMETOOLONG, syscall.ENOTDIR, syscall.EISDIR, syscall.ELOOP:
		return MPI_ERR_BAD_FILE
	case syscall.EACCES, syscall.EPERM:
		return MPI_ERR_ACCESS
	case syscall.EROFS:
		return MPI_ERR_READ_ONLY
	case syscall.ENOSPC:
		return MPI_ERR_NO_SPACE
	case syscall.EDQUOT:
		return MPI_ERR_QUOTA
	case syscall.EBUSY, syscall.ETXTBSY:
		return MPI_ERR_FILE_IN_USE
	default:
		return MPI_ERR_IO
	}
}

func FileOpen(c *communicator, name text, mode int, hintsHandle handle) handle {
	f := &file{object: object{family: fileFamily, handler: nullFile.errhandler(), hints: info.New()}, group: c.group()}
	var (
		path        string
		permissions fs.FileMode
	)
	refusal := attempt(func() {
		hints := hintsOf(hintsHandle)
		path, permissions = name.String(), permissionsOf(hints)
		SetInfo(f, hints)
	})
	inner, err := mpiio.Open(c.engine(), path, mpiio.Mode(mode), permissions, refusal.asError())
	refusal.raise()
	f.File = got(inner, err)
	f.etype, f.filetype, f.representation = datatypes.get(MPI_BYTE), datatypes.get(MPI_BYTE), native
	_ = f.hints.Set("filename", path) // a long name is left out
	f.handle = files.add(f)
	return f.handle
}

func permissionsOf(hints *info.Info) fs.FileMode {
	value, given := hints.Get("file_perm")
	if !given {
		return 0o666
	}
	permissions, err := strconv.ParseUint(value, 8, 12)
	if err != nil {
		raise(MPI_ERR_INFO_VALUE, "file_perm is %q, and must be octal, such as 0644", value)
	}
	return fs.FileMode(permissions)
}

func FileClose(variable array) {
	f := files.release(variable, MPI_FILE_NULL)
	f.must(f.Close())
}

func FileDelete(name string, _ *info.Info) { must(mpiio.Delete(name)) }

func FileGetAmode(f *file) int              { return int(f.Mode()) }
func FileGetGroup(f *file) handle           { return f.group.derive(f.group.Group) }
func FileGetSize(f *file) int               { return got(f.Size()) }
func FileSetSize(f *file, size int)         { must(f.Resize(size)) }
func FilePreallocate(f *file, size int)     { must(f.Preallocate(size)) }
func FileSync(f *file)                      { must(f.Sync()) }
func FileGetAtomicity(f *file) bool         { return f.Atomic() }
func FileSetAtomicity(f *file, atomic bool) { must(f.SetAtomic(atomic)) }

func FileSeek(f *file, offset, whence int) {
	must(f.SeekOwn(offset, mpiio.Whence(whence-MPI_SEEK_CUR)))
}
func FileSeekShared(f *file, offset, whence int) {
	must(f.SeekShared(offset, mpiio.Whence(whence-MPI_SEEK_CUR)))
}
func FileGetPosition(f *file) int               { return got(f.Position()) }
func FileGetPositionShared(f *file) int         { return got(f.SharedPosition()) }
func FileGetByteOffset(f *file, offset int) int { return got(f.ByteOffset(offset)) }

func FileSetView(f *file, displacement int, etypeHandle, filetypeHandle handle, name text, hints handle) {
	var (
		etype, filetype *dataType
		r               *representation
		unit, tile      *datatype.Type
		digest          int
	)
	refusal := attempt(func() {
		etype, filetype, r = committedType(etypeHandle), committedType(filetypeHandle), representationNamed(name.String())
		unit, tile = r.layout(etype), r.layout(filetype)
		digest = int(construct.DigestOf(r.name))
		SetInfo(f, hintsOf(hints))
	})
	err := f.SetView(displacement, unit, tile, digest, refusal.asError())
	refusal.raise()
	must(err)
	f.etype, f.filetype, f.representation = etype, filetype, r
}

func committedType(h handle) *dataType {
	return data{datatype: h, address: anywhere, count: 1}.check().dataType
}

func FileGetView(f *file, name text) (displacement int, etype, filetype handle) {
	name.set(f.representation.name)
	return f.View().Displacement, f.etype.lend(), f.filetype.lend()
}

func FileGetTypeExtent(f *file, t *dataType) int {
	_, extent := f.representation.layout(t).Bounds()
	return extent
}
