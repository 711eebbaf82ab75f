package machine

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// cgroup is one that the process is in, or one above it.
type cgroup struct {
	name, dir string
	unified   bool // version 2
}

// cgroups walks from the process's cgroup to the root, since Slurm limits the job and not the task.
// In a container the inner folders are missing, and the root is the container's own.
func (m *Machine) cgroups(controller string) (all []cgroup) {
	for line := range strings.Lines(m.files.text("proc/self/cgroup")) {
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) != 3 {
			continue
		}
		mount, unified := "sys/fs/cgroup", parts[1] == ""
		if slices.Contains(strings.Split(parts[1], ","), controller) {
			mount += "/" + controller
		} else if !unified {
			continue
		}
		for group := path.Join("/", parts[2]); ; group = path.Dir(group) {
			all = append(all, cgroup{"cgroup " + group, path.Join(mount, group) + "/", unified})
			if group == "/" {
				break
			}
		}
	}
	return all
}

func (m *Machine) cgroupPools() (pools []Pool) {
	for _, g := range m.cgroups("memory") {
		limitFile, usageFile, statPrefix := "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
		if g.unified {
			limitFile, usageFile, statPrefix = "memory.max", "memory.current", ""
		}
		if limit := m.files.number(g.dir + limitFile); limit > 0 && limit < 1<<62 {
			free, stat := limit-m.files.number(g.dir+usageFile), m.files.text(g.dir+"memory.stat")
			for _, cache := range []string{"active_file ", "inactive_file "} {
				n, _ := strconv.ParseInt(field(stat, statPrefix+cache), 10, 64)
				free += n
			}
			pools = append(pools, Pool{Name: g.name, Free: max(0, free)})
		}
	}
	return pools
}

// Quota is the processor time that a cgroup allows its processes together, whatever their masks.
type Quota struct {
	Name string
	CPUs float64
}

// Quotas returns those that bind this process, as in a container started with --cpus.
func (m *Machine) Quotas() (quotas []Quota) {
	for _, g := range m.cgroups("cpu") {
		var allowed, period string
		if g.unified {
			allowed, period, _ = strings.Cut(m.files.text(g.dir+"cpu.max"), " ")
		} else {
			allowed, period = m.files.text(g.dir+"cpu.cfs_quota_us"), m.files.text(g.dir+"cpu.cfs_period_us")
		}
		a, _ := strconv.ParseFloat(allowed, 64) // "max" and -1 set none
		if p, _ := strconv.ParseFloat(period, 64); a > 0 && p > 0 {
			quotas = append(quotas, Quota{g.name, a / p})
		}
	}
	return quotas
}
