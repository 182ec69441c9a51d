package cgroup

import (
	"maps"
	"testing"
	"testing/fstest"
)

func files(texts map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range texts {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func TestCPUQuota(t *testing.T) {
	const (
		v2 = "30 25 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n"
		v1 = "31 25 0:27 / /set rw - cgroup cgroup rw,cpuset\n32 25 0:28 /pod /cg\\040one rw - cgroup cgroup rw,cpu,cpuacct\n"
	)
	for _, test := range []struct {
		name, groups, mounts string
		limits               map[string]string
		want                 float64
	}{
		{"nothing mounted", "0::/\n", "", nil, 0},
		{"no limit", "0::/a\n", v2, map[string]string{"cg/a/cpu.max": "max 100000\n"}, 0},
		{"container", "0::/\n", v2, map[string]string{"cg/cpu.max": "150000 100000\n"}, 1.5},
		{"ancestor", "0::/a/b:c/d\n", v2, map[string]string{"cg/a/cpu.max": "200 100\n", "cg/a/b:c/d/cpu.max": "400 100\n"}, 2},
		{"outside the namespace", "0::/../a\n", v2, map[string]string{"cg/cpu.max": "200 100\n"}, 0},
		{"zero period", "0::/\n", v2, map[string]string{"cg/cpu.max": "200 0\n"}, 0},
		{"another subtree", "1:cpu:/podium\n", v1, map[string]string{"cg one/cpu.cfs_quota_us": "300\n", "cg one/cpu.cfs_period_us": "100\n"}, 0},
		{"version 1 beside 2", "0::/\n2:cpuset:/\n1:cpu,cpuacct:/pod/a\n", v2 + v1, map[string]string{
			"cg one/a/cpu.cfs_quota_us": "-1\n", "cg one/a/cpu.cfs_period_us": "100\n",
			"cg one/cpu.cfs_quota_us": "300\n", "cg one/cpu.cfs_period_us": "100\n",
		}, 3},
	} {
		root := files(test.limits)
		root["proc/self/cgroup"] = &fstest.MapFile{Data: []byte(test.groups)}
		root["proc/self/mountinfo"] = &fstest.MapFile{Data: []byte(test.mounts)}
		if got := CPUQuota(root); got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func FuzzCPUQuota(f *testing.F) {
	f.Add("0::/a\n", "30 25 0:26 / /cg rw - cgroup2 cgroup2 rw\n", "150000 100000\n")
	f.Fuzz(func(t *testing.T, groups, mounts, limit string) {
		quota := CPUQuota(files(map[string]string{"proc/self/cgroup": groups, "proc/self/mountinfo": mounts, "cg/cpu.max": limit}))
		if !(quota >= 0 && quota <= 1<<63) {
			t.Errorf("quota %v", quota)
		}
	})
}

func TestMemoryRoom(t *testing.T) {
	const stat2, stat1 = "inactive_file 20\nactive_file 10\nshmem 500\n", "active_file 999\ntotal_inactive_file 20\ntotal_active_file 10\n"
	common := map[string]string{
		"proc/meminfo":        "MemAvailable:  100 kB\nSwapFree: 0 kB\n",
		"proc/self/mountinfo": "30 25 0:26 / /v2 rw - cgroup2 cgroup2 rw\n31 25 0:27 / /v1 rw - cgroup cgroup rw,memory\n",
		"proc/self/cgroup":    "0::/a/b\n",
	}
	outer2 := map[string]string{"v2/a/b/memory.max": "max\n", "v2/a/memory.max": "1600\n", "v2/a/memory.current": "600\n", "v2/a/memory.stat": stat2}
	outer1 := map[string]string{
		"proc/self/cgroup": "4:memory:/a/b\n0::/\n", "v1/a/b/memory.limit_in_bytes": "9223372036854771712\n",
		"v1/a/memory.limit_in_bytes": "1600\n", "v1/a/memory.usage_in_bytes": "600\n", "v1/a/memory.stat": stat1,
	}
	swap := map[string]string{
		"proc/meminfo": "MemAvailable: 100 kB\nSwapFree: 1 kB\n", "v2/a/memory.swap.max": "50\n", "v2/a/memory.swap.current": "10\n",
		"v1/a/memory.memsw.limit_in_bytes": "1650\n", "v1/a/memory.memsw.usage_in_bytes": "610\n",
	}
	const left = 1600 - 600 + 30 - 1600/16
	for name, test := range map[string]struct {
		layers []map[string]string
		want   int
	}{
		"the machine alone":    {nil, 100 << 10},
		"an outer group":       {[]map[string]string{outer2}, left},
		"version 1":            {[]map[string]string{outer1}, left},
		"swap":                 {[]map[string]string{outer2, swap}, left + 40},
		"swap in version 1":    {[]map[string]string{outer1, swap}, left + 40},
		"past its limit":       {[]map[string]string{outer2, {"v2/a/memory.current": "9000\n"}}, 0},
		"no word of its cache": {[]map[string]string{outer2, {"v2/a/memory.stat": ""}}, 100 << 10},
		"an unseen ancestor": {[]map[string]string{{
			"proc/self/cgroup": "4:memory:/\n", "v1/memory.usage_in_bytes": "600\n", "v1/memory.stat": stat1 + "hierarchical_memory_limit 1600\n",
		}}, left},
	} {
		texts := maps.Clone(common)
		for _, layer := range test.layers {
			maps.Copy(texts, layer)
		}
		if got := FindMemory(files(texts)).Room(); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}

func FuzzMemoryRoom(f *testing.F) {
	f.Add("MemAvailable: 9 kB\nSwapFree: 1 kB\n", "100\n", "active_file 3\n")
	f.Fuzz(func(t *testing.T, info, number, stat string) {
		room := FindMemory(files(map[string]string{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": "30 25 0:26 / /cg rw - cgroup2 cgroup2 rw\n",
			"proc/meminfo": info, "cg/memory.max": number, "cg/memory.stat": stat,
		})).Room()
		if room < 0 || room > noLimit {
			t.Errorf("room %d", room)
		}
	})
}
