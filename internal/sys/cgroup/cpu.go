package cgroup

import (
	"io/fs"
	"strconv"
	"strings"
)

// CPUQuota returns how many CPUs' worth of time this process may use, or 0 for no limit.
func CPUQuota(root fs.FS) (quota float64) {
	dirs, v1 := folders(root, "cpu")
	for _, dir := range dirs {
		if limit := cpuLimit(root, dir, v1); limit > 0 && (quota == 0 || limit < quota) {
			quota = limit
		}
	}
	return quota
}

// cpuLimit returns the limit of one group, or 0 for none, which version 1 writes as -1 and version 2 as max.
func cpuLimit(root fs.FS, dir string, v1 bool) float64 {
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
