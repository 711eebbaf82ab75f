package cluster

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gobench/internal/base/fault"
	"gobench/internal/bench"
	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure"
	"gobench/internal/platform/job"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
	"gobench/internal/testkit/scripttest"
)

// The synthetic cluster has one host of each fault.
const (
	ranksPerHost                = 50
	slowNode, slowOnce, slowNIC = 7, 8, 11
	lostMemory                  = 13
	stallingHost, stallingLane  = 17, 5
)

var slowCable = verdict.Pair{20, 30}

// synthetic is rank 0 of a job whose other ranks are made up, with all that they would send it.
type synthetic struct {
	job.Lone
	hosts  int
	random *rand.Rand
	step   nodeStep // the last
}

func useSyntheticHosts(check *measure.Benchmark) {
	var hosts int
	if _, err := fmt.Sscan(os.Getenv("SYNTHETIC_HOSTS"), &hosts); err != nil {
		return
	}
	s := &synthetic{hosts: hosts, random: rand.New(rand.NewPCG(1, 2))}
	check.Join = func(job.Site, []bench.Args) (job.Job, error) { return s, nil }
	runTask = func(nodeTest, task) (probe.Result, error) { return probe.Result{}, nil }
	timeRound = func(*linkTimer, int) verdict.Reading { return verdict.Reading{} }
	retest = func(_ *linkTimer, l linkStep) (r verdict.Reading, otherWork [2]string) {
		p := l.Pair
		return verdict.Reading{Latency: s.around(1.5e-6), Bandwidth: [2]float64{s.bandwidth(p[0], p[1]), s.bandwidth(p[1], p[0])}}, otherWork
	}
	soakLink = func(*linkTimer, int, time.Duration, int) verdict.Soaked { return verdict.Soaked{} }
}

func (s *synthetic) Size() int { return s.hosts * ranksPerHost }

func (s *synthetic) around(value float64) float64 { return value * (0.97 + 0.06*s.random.Float64()) }

func (s *synthetic) bandwidth(from, to int) float64 {
	if from == slowNIC || to == slowNIC || (verdict.Pair{from, to}) == slowCable {
		return s.around(12e9)
	}
	return s.around(24e9)
}

func (s *synthetic) Broadcast(data []byte) error {
	var o step
	if bytes.HasPrefix(data, []byte(`{"Nodes":{`)) && json.Unmarshal(data, &o) == nil {
		s.step = *o.Nodes
	}
	return nil
}

// Gather tells from rank 0's part what is being asked.
func (s *synthetic) Gather(mine []byte) ([][]byte, error) {
	parts, ends := make([][]byte, s.Size()), chooseEnds(make([]seat, ranksPerHost), mostLanes)
	for rank := range parts {
		at, first := rank/ranksPerHost, rank%ranksPerHost == 0
		name := fmt.Sprintf("node%04d", at)
		switch is := func(prefix string) bool { return bytes.HasPrefix(mine, []byte(prefix)) }; {
		case is(`{"Host":`):
			parts[rank] = fmt.Appendf(nil, `{"Host":%q,"Mask":"%d"}`, name, rank%ranksPerHost)
		case is("\x00\x00") && first:
			parts[rank] = s.links(at, 0)
		case len(mine) == 0 && slices.Contains(ends, rank%ranksPerHost): // rank 0 is in no lane but the first
			parts[rank] = s.links(at, fewRounds)
		case is(`{"Lanes":`):
			parts[rank], _ = json.Marshal(s.endReport(at, slices.Index(ends, rank%ranksPerHost)))
		case is("\x00\x00"):
		case (is(`{"Name":`) || is(`{"Node":`) || is(`{"Risen":`) || is(`{"Figures":`) || is("null")) && !first:
			parts[rank] = []byte("null")
		case is(`{"Name":`):
			node, h := describeSynthetic(at)
			h.Name = name
			parts[rank], _ = json.Marshal(host{Inventory: verdict.NewInventory(node, h), Reached: ranksPerHost})
		case is(`{"Node":`):
			node, h := describeSynthetic(at)
			parts[rank], _ = json.Marshal(struct {
				Node       *record.Node
				Memory     int64
				NUMAMemory []int64
			}{node, h.Memory, h.NUMAMemory})
		case is(`{"Risen":`):
			parts[rank], _ = json.Marshal(s.observed(at))
		case is(`{"Figures":`) || is("null"):
			parts[rank], _ = json.Marshal(s.report(at))
		case is(`{"Code":`) && rank > 0:
			parts[rank] = []byte("{}")
		default:
			parts[rank] = bytes.Clone(mine)
		}
	}
	return parts, nil
}

// syntheticServer has 8 GPUs and 8 adapters.
var syntheticServer = sync.OnceValue(func() *machine.Machine {
	tree := machinetest.Server()
	for n := 2; n < 8; n++ {
		tree.PutInfiniBand(n, 8+n, n%2)
		tree.PutGPU(16+n, n%2)
	}
	m := machine.Read(tree.FS())
	m.Processor, m.Cores, m.CPUs, m.Inventory = "synthetic", ranksPerHost, ranksPerHost, m.ReadInventory()
	return m
})

// describeSynthetic gives every host its own amount of memory, as kernels do, and one of two BIOS versions.
func describeSynthetic(at int) (*record.Node, *record.Host) {
	node, inv, memory := syntheticServer().Node, *syntheticServer().Inventory, 512<<30-int64(at)<<12
	node.Inventory, inv.BIOS = &inv, fmt.Sprint("2.", at%2)
	switch at {
	case lostMemory:
		memory /= 2
	case slowNode:
		node.HugePages = "never"
	}
	return &node, &record.Host{Memory: memory, NUMAMemory: []int64{memory / 2, memory / 2}}
}

// observed has every host send some packets again.
func (s *synthetic) observed(at int) verdict.Observed {
	risen := record.Counters{"mlx5_0": {record.Retries: 1 + s.random.Int64N(100)}}
	if at == slowNIC {
		risen.Add("mlx5_0", record.PortErrors, 70)
	}
	return verdict.Observed{Risen: risen}
}

// endReport gives each lane its own adapter. Few links have a stall, but those of one end many.
func (s *synthetic) endReport(at, lane int) *endReport {
	if lane < 0 {
		return nil
	}
	report, plan := &endReport{Lanes: make([]*laneReport, mostLanes)}, verdict.RoundRobin{Ends: s.hosts, Sample: leastSoakRounds}
	l := &laneReport{}
	report.Lanes[lane] = l
	l.Path, l.Bandwidth = measure.Path{Known: true, Over: []string{fmt.Sprint("mlx5_", lane)}, Rate: 25e9}, s.around(24e9)
	for round := range plan.Rounds() {
		link := verdict.Soaked{Pair: verdict.Pair{at, plan.Partner(round, at)}, Messages: 30000, Bytes: 2e9, Seconds: 0.15}
		if lane == stallingLane && slices.Contains(link.Pair[:], stallingHost) {
			link.Stalls, link.Longest = [verdict.SoakPeriods]int{1, 1, 1}, 0.02
		} else if s.random.IntN(20) == 0 {
			link.Stalls[s.random.IntN(verdict.SoakPeriods)], link.Longest = 1, 0.006
		}
		if link.Pair[1] > at {
			l.Soaked = append(l.Soaked, link)
		}
	}
	return report
}

func (s *synthetic) links(end, sample int) []byte {
	t := verdict.RoundRobin{Ends: s.hosts, Sample: sample}
	data := make([]byte, 16*t.Rounds())
	for round := range t.Rounds() {
		binary.LittleEndian.PutUint64(data[8*round:], math.Float64bits(s.around(1.5e-6)))
		binary.LittleEndian.PutUint64(data[8*(t.Rounds()+round):], math.Float64bits(s.bandwidth(end, t.Partner(round, end))))
	}
	return data
}

func (s *synthetic) report(at int) *nodeReport {
	if !slices.Contains(s.step.Hosts, at) {
		return nil
	}
	figures := map[string]float64{
		"memory_bandwidth": 4e11, "numa_bandwidth_0": 2e11, "numa_bandwidth_1": 2e11, "memory_latency": 1e-7, "flops": 4e12, "gather_bandwidth": 4e10,
	}
	for figure, value := range figures {
		figures[figure] = s.around(value)
	}
	if at == slowNode || at == slowOnce && !s.step.Again {
		figures["memory_bandwidth"] *= 0.8
	}
	return &nodeReport{Figures: figures}
}

// checkSynthetic runs the command, from the ranks' first messages to the stored record.
func checkSynthetic(t *testing.T, hosts int, flags ...string) (stdout string, recordBytes, memory int64) {
	t.Helper()
	dir := t.TempDir()
	cmd := exec.Command(scripttest.Program(), append([]string{"check", "--size", "8"}, flags...)...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(scripttest.Environment(dir), fmt.Sprint("SYNTHETIC_HOSTS=", hosts)), &stderr
	start := time.Now()
	out, _ := cmd.Output()
	stored, _ := filepath.Glob(filepath.Join(dir, "workspace", "runs", "*.json"))
	if cmd.ProcessState.ExitCode() != fault.Short || len(stored) != 1 {
		t.Fatalf("%v, with %d records\n%.2000s", cmd.ProcessState, len(stored), &stderr)
	}
	info, err := os.Stat(stored[0])
	if err != nil {
		t.Fatal(err)
	}
	memory = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	t.Logf("%d ranks on %d hosts %v: %.1f s, %d MB of memory, a record of %d MB",
		hosts*ranksPerHost, hosts, flags, time.Since(start).Seconds(), memory/1e6, info.Size()/1e6)
	return string(out), info.Size(), memory
}

func TestScale(t *testing.T) {
	out, _, memory := checkSynthetic(t, 2000)
	if memory > 1e9 {
		t.Errorf("rank 0 took %d bytes, which is over 1 GB", memory)
	}
	for want, count := range map[string]int{
		"; likely cause: mlx5_0 had 70 port errors, where healthy peers had none\n":    1,
		"; likely cause: transparent huge pages never, where 1994 healthy peers have ": 1,
		"\n--exclude=node[0007,0011,0013,0017]\n":                                      1, "  ok\n": 1994, "\nnode0013  differs: 256.0 GiB of memory, where 1999 peers have 512.0 ": 1, "\nnode0008  ok\n": 1,
		"\nnode0007  slow: memory_bandwidth ": 1, "\nnode0011  slow: 1999 of its 1999 links: ": 1, "\nnode0020  bad link: 1 of its 8 ends (rank 1000 on NUMA node 0, over mlx5_0 by RDMA): link with node0030: ": 1,
		"\nnode0017  slow: 1 of its 8 ends (rank 881 on NUMA node 0, over mlx5_5 by RDMA): 3 of its 3 soaked links: 9 stalls": 1,
	} {
		if got := strings.Count(out, want); got != count {
			t.Errorf("the table has %q %d times, want %d", want, got, count)
		}
	}
}

func TestRecordOfNodesGrowsLinearly(t *testing.T) {
	_, small, _ := checkSynthetic(t, 50, "--only", "nodes")
	if _, large, _ := checkSynthetic(t, 500, "--only", "nodes"); large > 11*small {
		t.Errorf("ten times the ranks took %d bytes, against %d", large, small)
	}
}
