package affinity

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// cpuQuota returns how many CPUs' worth of time the cgroups of this process allow, or 0
// for no limit. root is the file system from "/". A limit that cannot be read is no limit.
func cpuQuota(root fs.FS) float64 {
	group, v1, ok := cpuCgroup(readText(root, "/proc/self/cgroup"))
	if !ok {
		return 0
	}
	var quota float64
	for line := range strings.Lines(readText(root, "/proc/self/mountinfo")) {
		top, mountPoint, ok := cpuMount(line, v1)
		if !ok {
			continue
		}
		below, ok := strings.CutPrefix(group+"/", strings.TrimSuffix(top, "/")+"/")
		// A group outside the cgroup namespace shows as "/../name".
		if !ok || strings.HasPrefix(below, "../") {
			continue
		}
		// The limit of each ancestor binds too.
		for dir := path.Clean("/" + below); ; dir = path.Dir(dir) {
			if limit := readLimit(root, path.Join(mountPoint, dir), v1); limit > 0 && (quota == 0 || limit < quota) {
				quota = limit
			}
			if dir == "/" {
				break
			}
		}
	}
	return quota
}

// cpuCgroup finds the group that controls CPU time among lines of "id:controllers:path".
// Where both versions are mounted, the controller belongs to version 1 if that lists it.
func cpuCgroup(table string) (group string, v1, ok bool) {
	for line := range strings.Lines(table) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		switch {
		case len(fields) < 3:
		case listsCPU(fields[1]):
			return fields[2], true, true
		case fields[0] == "0":
			group, ok = fields[2], true
		}
	}
	return group, false, ok
}

var unescapeMount = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

// cpuMount reads a line of mountinfo, "id parent device top mountPoint ... - type source options",
// and reports whether it mounts the CPU controller's hierarchy, from the group top down.
func cpuMount(line string, v1 bool) (top, mountPoint string, ok bool) {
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
		ok = super[0] == "cgroup" && listsCPU(super[2])
	}
	return unescapeMount.Replace(mount[3]), unescapeMount.Replace(mount[4]), ok
}

func listsCPU(names string) bool { return slices.Contains(strings.Split(names, ","), "cpu") }

// readLimit returns the limit of one group, or 0 for none, which version 1 writes as -1 and version 2 as max.
func readLimit(root fs.FS, dir string, v1 bool) float64 {
	var text string
	if v1 {
		text = readText(root, dir+"/cpu.cfs_quota_us") + " " + readText(root, dir+"/cpu.cfs_period_us")
	} else {
		text = readText(root, dir+"/cpu.max")
	}
	fields := strings.Fields(text)
	if len(fields) != 2 {
		return 0
	}
	runtime, err1 := strconv.ParseUint(fields[0], 10, 63)
	period, err2 := strconv.ParseUint(fields[1], 10, 63)
	if err1 != nil || err2 != nil || period == 0 {
		return 0
	}
	return float64(runtime) / float64(period)
}

// readText returns "" for a file that cannot be read.
func readText(root fs.FS, name string) string {
	text, err := fs.ReadFile(root, strings.TrimLeft(name, "/"))
	if err != nil {
		return ""
	}
	return string(text)
}
