package mpi

import (
	"slices"
	"sync/atomic"

	"github.com/shmpi/shmpi/internal/tool"
)

// toolUsers counts the calls of MPI_T_init_thread that MPI_T_finalize has yet to undo.
var toolUsers atomic.Int32

func TInitThread(required int) (provided int) {
	if !slices.Contains(threadLevels[:], required) {
		raise(MPI_T_ERR_INVALID, "no such thread level as %d", required)
	}
	toolUsers.Add(1)
	return required
}

func TFinalize() { toolUsers.Add(-1) }

// maybe stores a result that the program need not ask for.
func (a array) maybe(v int) {
	if a.address != 0 {
		a.set(v)
	}
}

// offer stores a string as the tool interface does: as much as there is room for, and the room that all of it needs.
func (t text) offer(room array, s string) {
	if room.address == 0 {
		return
	}
	if t.address != 0 && room.get() > 0 {
		s = cut(s, room.get()-1)
		t.set(s)
	}
	room.set(len(s) + 1)
}

func indexed[T any](list []T, index int) *T {
	if uint(index) >= uint(len(list)) {
		raise(MPI_T_ERR_INVALID_INDEX, "no such index as %d", index)
	}
	return &list[index]
}

func named[T any](list []T, is func(T) bool) int {
	index := slices.IndexFunc(list, is)
	if index < 0 {
		raise(MPI_T_ERR_INVALID_NAME, "no such name")
	}
	return index
}

func describe(e *tool.Entry, name text, nameRoom array, description text, descriptionRoom array) {
	name.offer(nameRoom, e.Name)
	description.offer(descriptionRoom, e.Description)
}

func TCategoryGetNum() int  { return len(tool.Categories) }
func TCategoryChanged() int { return 0 }

func TCategoryGetIndex(name string) int {
	return named(tool.Categories, func(e tool.Entry) bool { return e.Name == name })
}

// members returns the indices of a category's variables.
func members(category int) (controls, meters []int) {
	indexed(tool.Categories, category)
	for i, c := range tool.Controls {
		if c.Category == category {
			controls = append(controls, i)
		}
	}
	for i, m := range tool.Meters {
		if m.Category == category {
			meters = append(meters, i)
		}
	}
	return controls, meters
}

func TCategoryGetInfo(index int, name text, nameRoom array, description text, descriptionRoom, controlCount, meterCount, categoryCount array) {
	controls, meters := members(index)
	describe(&tool.Categories[index], name, nameRoom, description, descriptionRoom)
	controlCount.maybe(len(controls))
	meterCount.maybe(len(meters))
	categoryCount.maybe(0)
}

func TCategoryGetCvars(index, room int, to array) {
	controls, _ := members(index)
	to.holding(room).write(controls[:min(room, len(controls))])
}

func TCategoryGetPvars(index, room int, to array) {
	_, meters := members(index)
	to.holding(room).write(meters[:min(room, len(meters))])
}

// No category has another inside it. And there are no enumerations, events or sources, so no index or handle of those is valid.

func TCategoryGetNone(index, _ int, _ array) { indexed(tool.Categories, index) }

func TCategoryGetNumEvents(index int) int {
	indexed(tool.Categories, index)
	return 0
}

func TNone() int                  { return 0 }
func TNoSuch(code int)            { raise(code, "there is none") }
func TEventGetIndex(n string) int { return named(nil, func(e tool.Entry) bool { return e.Name == n }) }
