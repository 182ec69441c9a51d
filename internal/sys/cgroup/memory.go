package cgroup

import (
	"io/fs"
	"strconv"
	"strings"
)

// Version 1 writes no limit as a number past noLimit, and version 2 as max.
const noLimit = 1 << 60

// A Memory knows the groups that limit the memory of this process.
type Memory struct {
	root fs.FS
	dirs []string
	v1   bool
}

// FindMemory looks the groups up once. Their limits and use are read at each call of Room.
func FindMemory(root fs.FS) *Memory {
	dirs, v1 := folders(root, "memory")
	return &Memory{root, dirs, v1}
}

// Room is how many more bytes this process can touch before the machine or a group runs out, and the kernel kills for it.
func (m *Memory) Room() int {
	info := readText(m.root, "/proc/meminfo")
	swap := field(info, "SwapFree:", 0) << 10
	room := min(field(info, "MemAvailable:", noLimit>>10)<<10+swap, noLimit)
	for _, dir := range m.dirs {
		room = min(room, m.roomIn(dir, swap))
	}
	return max(room, 0)
}

func (m *Memory) roomIn(dir string, freeSwap int) int {
	limitFile, useFile, total := "memory.max", "memory.current", ""
	if m.v1 {
		limitFile, useFile, total = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
	}
	number := func(file string, absent int) int { return field(readText(m.root, dir+"/"+file), "", absent) }
	limit := number(limitFile, noLimit)
	// Version 1 also states the least limit of all ancestors, of which a container cannot see the folders.
	if limit >= noLimit && (!m.v1 || dir != m.dirs[0]) {
		return noLimit
	}
	stat := readText(m.root, dir+"/memory.stat")
	if limit = min(limit, field(stat, "hierarchical_memory_limit ", noLimit)); limit >= noLimit || stat == "" {
		return noLimit
	}
	// The kernel can drop its caches, all but the code that is running. Shared memory is on neither list of files.
	droppable := field(stat, total+"active_file ", 0) + field(stat, total+"inactive_file ", 0) + field(stat, "slab_reclaimable ", 0)
	droppable -= min(limit/16, 16<<20)
	room := limit - number(useFile, 0) + droppable
	switch {
	case freeSwap == 0:
		return room
	case m.v1: // memsw counts memory and swap together
		return min(room+freeSwap, number("memory.memsw.limit_in_bytes", noLimit)-number("memory.memsw.usage_in_bytes", 0)+droppable)
	default:
		return room + min(freeSwap, number("memory.swap.max", noLimit)-number("memory.swap.current", 0))
	}
}

// field returns the number after a label that starts a line, or absent if there is none. It is at most noLimit.
func field(text, label string, absent int) int {
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, label); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			if n, err := strconv.ParseUint(word, 10, 64); err == nil {
				return int(min(n, noLimit))
			}
		}
	}
	return absent
}
