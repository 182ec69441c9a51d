// Package cgroup reads the limits that control groups of either version put on this process.
// Its functions take the file system from "/". A limit that cannot be read is no limit.
package cgroup

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// folders returns that of this process's group under a controller, and those of its ancestors, whose limits bind too.
func folders(root fs.FS, controller string) (dirs []string, v1 bool) {
	group, v1, ok := ownGroup(readText(root, "/proc/self/cgroup"), controller)
	if !ok {
		return nil, false
	}
	for line := range strings.Lines(readText(root, "/proc/self/mountinfo")) {
		top, mountPoint, ok := mountOf(line, controller, v1)
		if !ok {
			continue
		}
		below, ok := strings.CutPrefix(group+"/", strings.TrimSuffix(top, "/")+"/")
		// A group outside the cgroup namespace shows as "/../name".
		if !ok || strings.HasPrefix(below, "../") {
			continue
		}
		for dir := path.Clean("/" + below); ; dir = path.Dir(dir) {
			if dirs = append(dirs, path.Join(mountPoint, dir)); dir == "/" {
				break
			}
		}
	}
	return dirs, v1
}

// ownGroup finds the group of a controller among lines of "id:controllers:path".
// Where both versions are mounted, the controller belongs to version 1 if that lists it.
func ownGroup(table, controller string) (group string, v1, ok bool) {
	for line := range strings.Lines(table) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		switch {
		case len(fields) < 3:
		case lists(fields[1], controller):
			return fields[2], true, true
		case fields[0] == "0":
			group, ok = fields[2], true
		}
	}
	return group, false, ok
}

var unescapeMount = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

// mountOf reads a line of mountinfo, "id parent device top mountPoint ... - type source options",
// and reports whether it mounts the controller's hierarchy, from the group top down.
func mountOf(line, controller string, v1 bool) (top, mountPoint string, ok bool) {
	before, after, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " - ")
	if !strings.HasPrefix(after, "cgroup") {
		return "", "", false
	}
	mount, super := strings.Split(before, " "), strings.Split(after, " ")
	if len(mount) < 5 || len(super) < 3 {
		return "", "", false
	}
	ok = super[0] == "cgroup2"
	if v1 {
		ok = super[0] == "cgroup" && lists(super[2], controller)
	}
	return unescapeMount.Replace(mount[3]), unescapeMount.Replace(mount[4]), ok
}

func lists(names, name string) bool { return slices.Contains(strings.Split(names, ","), name) }

// readText returns "" for a file that cannot be read.
func readText(root fs.FS, name string) string {
	text, err := fs.ReadFile(root, strings.TrimLeft(name, "/"))
	if err != nil {
		return ""
	}
	return string(text)
}
