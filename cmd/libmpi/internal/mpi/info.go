package mpi

import (
	"slices"

	"github.com/shmpi/shmpi/info"
)

var environment = info.Env()

func init() { infos.define(MPI_INFO_ENV, environment) }

// hintsOf takes MPI_INFO_NULL too.
func hintsOf(h handle) *info.Info {
	if h == MPI_INFO_NULL {
		return nil
	}
	return infos.get(h)
}

// newInfo takes keys and values in turn.
func newInfo(pairs ...string) handle {
	i := info.New()
	for pair := range slices.Chunk(pairs, 2) {
		must(i.Set(pair[0], pair[1]))
	}
	return infos.add(i)
}

func InfoCreate() handle            { return newInfo() }
func InfoCreateEnv() handle         { return InfoDup(environment) }
func InfoDup(i *info.Info) handle   { return infos.add(i.Dup()) }
func InfoFree(variable array)       { infos.release(variable, MPI_INFO_NULL) }
func InfoGetNkeys(i *info.Info) int { return i.NKeys() }

func changeable(i *info.Info) *info.Info {
	if i == environment {
		raise(MPI_ERR_INFO, "MPI_INFO_ENV cannot be changed")
	}
	return i
}

func InfoSet(i *info.Info, key, value string) { must(changeable(i).Set(key, value)) }
func InfoDelete(i *info.Info, key string)     { must(changeable(i).Delete(key)) }

func InfoGetNthkey(i *info.Info, n int, to text) {
	key := got(i.NthKey(n))
	if stored := to.set(key); stored < len(key) {
		raise(MPI_ERR_UNKNOWN, "the key %q was cut to the variable's %d characters", key, stored)
	}
}

func lookUp(i *info.Info, key string) (value string, found bool) {
	if key == "" || len(key) > info.MaxKey {
		raise(MPI_ERR_INFO_KEY, "the key has %d bytes, and must have 1 to %d", len(key), info.MaxKey)
	}
	return i.Get(key)
}

func InfoGet(i *info.Info, key string, room int, to text) bool {
	requireNotNegative(MPI_ERR_ARG, "valuelen", room)
	value, found := lookUp(i, key)
	if found {
		to.set(cut(value, room))
	}
	return found
}

func InfoGetValuelen(i *info.Info, key string, length array) bool {
	value, found := lookUp(i, key)
	if found {
		length.set(len(value))
	}
	return found
}

func InfoGetString(i *info.Info, key string, room array, to text) bool {
	requireNotNegative(MPI_ERR_ARG, "buflen", room.get())
	value, found := lookUp(i, key)
	if found {
		to.setWithin(room, value)
	}
	return found
}
