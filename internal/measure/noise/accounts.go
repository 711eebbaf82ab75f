package noise

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"gobench/internal/base/text"
)

const procFolder = "/proc"

// accounts are the kernel's totals so far. What the system hides is left out.
type accounts struct {
	proc       procfs.FS
	at         time.Time
	threads    map[threadID]float64 // seconds on a CPU
	cpus       map[int64]procfs.CPUStat
	interrupts map[interruptOn]int64
}

type threadID struct{ process, thread int }

type interruptOn struct {
	name string
	cpu  int
}

func readAccounts(folder string) accounts {
	a := accounts{at: time.Now(), threads: map[threadID]float64{}}
	var err error
	if a.proc, err = procfs.NewFS(folder); err != nil {
		return a
	}
	table, _ := os.ReadFile(folder + "/interrupts")
	stat, _ := a.proc.Stat()
	a.interrupts, a.cpus = parseInterrupts(string(table)), stat.CPU
	processes, _ := a.proc.AllProcs()
	for _, p := range processes {
		threads, _ := a.proc.AllThreads(p.PID)
		for _, t := range threads {
			if s, err := t.Schedstat(); err == nil {
				a.threads[threadID{p.PID, t.PID}] = float64(s.RunningNanoseconds) / 1e9
			} else if s, err := t.Stat(); err == nil { // in ticks of 10 ms
				a.threads[threadID{p.PID, t.PID}] = s.CPUTime()
			}
		}
	}
	return a
}

// parseInterrupts reads /proc/interrupts. Its heading names the CPUs, of which some may be offline; procfs drops that.
func parseInterrupts(table string) map[interruptOn]int64 {
	heading, rows, _ := strings.Cut(table, "\n")
	var cpus []int
	for word := range strings.FieldsSeq(heading) {
		cpu, err := strconv.Atoi(strings.TrimPrefix(word, "CPU"))
		if err != nil {
			return nil
		}
		cpus = append(cpus, cpu)
	}
	counts := map[interruptOn]int64{}
	for row := range strings.Lines(rows) {
		words := strings.Fields(row)
		if len(words) <= len(cpus)+1 { // a total of the whole host, such as ERR
			continue
		}
		label, about := strings.TrimSuffix(words[0], ":"), words[len(cpus)+1:]
		if _, err := strconv.Atoi(label); err == nil { // the device follows the controller and the trigger
			about = about[len(about)-1:]
		}
		name := text.Line(label + " (" + strings.Join(about, " ") + ")")
		for i, cpu := range cpus {
			if n, _ := strconv.ParseInt(words[i+1], 10, 64); n > 0 {
				counts[interruptOn{name, cpu}] = n
			}
		}
	}
	return counts
}

// activity is what else happened on a host during a watch.
type activity struct {
	Tasks []task
	// Stolen is the share of each CPU that the hypervisor took.
	Stolen map[int]float64 `json:",omitempty"`
	// Interrupts are the most frequent of each CPU, in that order.
	Interrupts map[int][]interrupt
}

// task is the threads of one process that last ran on one CPU.
type task struct {
	Name     string
	PID, CPU int
	Share    float64 // of a CPU's time
	// Bound says that they may run on no other CPU.
	Bound bool `json:",omitempty"`
}

type interrupt struct {
	Name string
	Rate float64 // in a second
}

// since leaves out the processes with the caller's command line, which are ranks of its job.
func (a accounts) since(before accounts) *activity {
	const (
		leastShare, mostInterrupts = 1e-5, 3
		leastStolen                = 0.02 // seconds: one tick of the account may be its rounding
	)
	seconds := a.at.Sub(before.at).Seconds()
	act := &activity{Stolen: map[int]float64{}, Interrupts: map[int][]interrupt{}}
	for cpu, now := range a.cpus {
		if stolen := now.Steal - before.cpus[cpu].Steal; stolen > leastStolen-1e-3 {
			act.Stolen[int(cpu)] = stolen / seconds
		}
	}
	for on, count := range a.interrupts {
		if more := count - before.interrupts[on]; more > 0 {
			all := append(act.Interrupts[on.cpu], interrupt{on.name, float64(more) / seconds})
			slices.SortFunc(all, func(a, b interrupt) int { return cmp.Or(cmp.Compare(b.Rate, a.Rate), cmp.Compare(a.Name, b.Name)) })
			act.Interrupts[on.cpu] = all[:min(len(all), mostInterrupts)]
		}
	}
	places := map[[2]int]int{} // in Tasks, by process and CPU
	for id, now := range a.threads {
		share := (now - before.threads[id]) / seconds
		if share < leastShare {
			continue
		}
		t, ok := a.describe(id)
		if !ok {
			continue
		}
		at, known := places[[2]int{t.PID, t.CPU}]
		if !known {
			at = len(act.Tasks)
			places[[2]int{t.PID, t.CPU}], act.Tasks = at, append(act.Tasks, t)
		}
		act.Tasks[at].Share += share
		act.Tasks[at].Bound = act.Tasks[at].Bound && t.Bound
	}
	slices.SortFunc(act.Tasks, func(a, b task) int { return cmp.Or(cmp.Compare(b.Share, a.Share), a.PID-b.PID, a.CPU-b.CPU) })
	return act
}

// describe fails for a thread of the job, and for one that has ended.
func (a accounts) describe(id threadID) (_ task, ok bool) {
	p, err := a.proc.Proc(id.process)
	if err != nil {
		return task{}, false
	}
	if command, _ := p.CmdLine(); slices.Equal(command, os.Args) {
		return task{}, false
	}
	thread, err := p.Thread(id.thread)
	if err != nil {
		return task{}, false
	}
	name, _ := p.Comm()
	stat, err := thread.Stat()
	status, _ := thread.NewStatus()
	return task{Name: text.Line(name), PID: id.process, CPU: int(stat.Processor), Bound: len(status.CpusAllowedList) == 1}, err == nil
}
