package verdict

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gobench/internal/bench"
	"gobench/internal/results/record"
)

func figureOf(name, part string) Figure { return Figure{Metric: bench.Metric{Name: name}, Part: part} }

func risen(part string, e record.Event, n int64) func(*Inventory) {
	return func(h *Inventory) { h.Risen.Add(part, e, n) }
}

// plants are faults with a figure that each would slow, one that it would not, and the cause that must be given.
var plants = []struct {
	plant       func(*Inventory)
	slow, other Figure
	cause       string
}{
	{changes['W'], figureOf("host_to_device", "1"), figureOf("host_to_device", "0"), "GPU 1 has PCIe x8 at 16 GT/s"},
	{func(h *Inventory) { h.LoadedPCIe[0] = record.PCIe{Width: 16, Speed: 8} }, figureOf("device_to_host", "0"), figureOf("gpu_bandwidth", "0"), "GPU 0 has PCIe at 8 GT/s under load"},
	{func(h *Inventory) { h.GPUs[1].PowerLimit = 200 }, figureOf("gpu_bandwidth", "1"), figureOf("flops", ""), "GPU 1 has a power limit of 200 W"},
	{risen("GPU 0", record.HotTime, 900), figureOf("gpu_bandwidth", "0"), figureOf("gpu_bandwidth", "1"), "GPU 0 had 900 ms of thermal throttling"},
	{risen("GPU 1", record.OtherPCIe, 400), figureOf("host_to_device", "1"), figureOf("gpu_bandwidth", "1"), "GPU 1 had 40"},
	{changes['r'], LinkBandwidth, figureOf("memory_bandwidth", ""), "mlx5_0 has a rate of 100 Gb/s"},
	{changes['w'], LinkBandwidth, figureOf("host_to_device", "1"), "mlx5_1 has PCIe x8 at 16 GT/s"},
	{changes['a'], LinkBandwidth, figureOf("flops", ""), "1 active RDMA port (mlx5_1 is down)"},
	{func(h *Inventory) { h.Adapters[0].MTU = 2044 }, LinkBandwidth, figureOf("flops", ""), "mlx5_0 has MTU 2044"},
	{risen("mlx5_1", record.PortErrors, 300), LinkLatency, figureOf("memory_latency", ""), "mlx5_1 had 30"},
	{risen("mlx5_0", record.Retries, 90000), LinkBandwidth, figureOf("flops", ""), "mlx5_0 had 90"},
	{func(h *Inventory) { h.Governor = "powersave" }, figureOf("flops", ""), figureOf("gpu_bandwidth", "0"), "governor powersave"},
	{func(h *Inventory) { h.Boost = "off" }, figureOf("flops", ""), figureOf("host_to_device", "0"), "boost off"},
	{func(h *Inventory) { h.ClockLimit, h.LimitedCPUs = 1.2e9, "7" }, figureOf("core_flops", ""), figureOf("gpu_bandwidth", "0"), "a clock limit of 1.20 GHz on CPUs 7"},
	{risen(record.ProcessorPart, record.Throttles, 300), figureOf("flops", ""), LinkBandwidth, "processor had 300 thermal throttling events"},
	{func(h *Inventory) { h.HugePages = "never" }, figureOf("memory_latency", ""), figureOf("flops", ""), "transparent huge pages never"},
	{func(h *Inventory) { h.Domains[1].Bytes = 120 << 30 }, figureOf("numa_bandwidth", "1"), figureOf("numa_bandwidth", "0"), "NUMA node 1 has 120.0 GiB of memory"},
	{func(h *Inventory) { h.DIMMs[0].Count-- }, figureOf("memory_bandwidth", ""), figureOf("flops", ""), "31 DIMMs"},
	{risen(record.MemoryPart, record.CorrectedMemory, 500), figureOf("numa_bandwidth", "0"), figureOf("flops", ""), "memory had 50"},
	{func(h *Inventory) { h.Microcode = "0x1" }, figureOf("gather_bandwidth", ""), LinkBandwidth, "microcode 0x1"},
}

const noCause = "no cause found in its inventory or error counters"

// judge returns each host's line, given the figures that fell short.
func judge(r Rule, hosts []Inventory, short map[int][]Figure) (lines []string) {
	findings := r.Inventories(hosts)
	for i := range hosts {
		findings[i].Add(OK)
		for _, figure := range short[i] {
			findings[i].Merge(Finding{State: Slow, Reasons: []string{figure.String()}, Short: []Figure{figure}})
		}
	}
	r.Errors(hosts, findings)
	r.Causes(hosts, findings)
	for _, f := range findings {
		lines = append(lines, strings.TrimSuffix(fmt.Sprint(f.State, ": ", strings.Join(f.Reasons, "; ")), ": "))
	}
	return lines
}

func TestOnlyFactsThatBearOnAFigureAreItsCause(t *testing.T) {
	for _, p := range plants {
		hosts := fleet("....")
		p.plant(&hosts[0])
		for name, judged := range map[string][]Inventory{"peers": hosts, "baseline": hosts[:1]} {
			var r Rule
			if name == "baseline" {
				r.Earlier = fleet(".")
			}
			usual := name == "baseline" && hosts[0].Risen["mlx5_0"][record.Retries] > 0 // which only peers can show to be many
			if line := judge(r, judged, map[int][]Figure{0: {p.slow}})[0]; strings.Contains(line, "; likely cause: "+p.cause) == usual {
				t.Errorf("with %s, want the cause %q in %q", name, p.cause, line)
			}
			if line := judge(r, judged, map[int][]Figure{0: {p.other}})[0]; !strings.HasSuffix(line, noCause) {
				t.Errorf("with %s, want no cause in %q", name, line)
			}
		}
	}
}

func TestCauses(t *testing.T) {
	flops, powersave := figureOf("flops", ""), func(h *Inventory) { h.Governor = "powersave" }
	both := func(a, b func(*Inventory)) func(*Inventory) { return func(h *Inventory) { a(h); b(h) } }
	none := changes['.']
	for name, c := range map[string]struct {
		hosts         int
		first, second func(*Inventory)
		short         []Figure
		want          string
	}{
		"a setting": {4, powersave, none, []Figure{flops}, "slow: flops; likely cause: governor powersave, where 3 healthy peers have governor performance"},
		"a difference": {4, changes['W'], none, []Figure{figureOf("host_to_device", "1"), figureOf("device_to_host", "1")}, "differs: GPU 1 has PCIe x8 at 16 GT/s, " +
			"where 3 peers have PCIe x16 at 16 GT/s; host_to_device_1; device_to_host_1; likely cause: GPU 1 has PCIe x8 at 16 GT/s"},
		"a healthy peer has it too": {4, powersave, powersave, []Figure{flops}, "slow: flops; " + noCause},
		"or has worse":              {4, func(h *Inventory) { h.ClockLimit = 2.5e9 }, func(h *Inventory) { h.ClockLimit = 2e9 }, []Figure{flops}, "slow: flops; " + noCause},
		"or has as many errors":     {4, risen("TCP", record.Retries, 900), risen("TCP", record.Retries, 200), []Figure{LinkBandwidth}, "slow: link_bandwidth; " + noCause},
		"versions come last":        {3, both(powersave, changes['v']), none, []Figure{flops}, "slow: flops; likely cause: governor powersave, where 2 healthy peers have governor performance"},
		"one of two figures": {2, powersave, none, []Figure{flops, figureOf("gpu_bandwidth", "0")},
			"slow: flops; gpu_bandwidth_0; likely cause: governor powersave, where 1 healthy peer has governor performance; no cause found for gpu_bandwidth_0"},
		"the port for management": {4, both(func(h *Inventory) { h.Adapters[2].MTU = 900 }, risen("eno1", record.PortErrors, 50)), none, []Figure{LinkBandwidth}, "slow: link_bandwidth; " + noCause},
		"alone, by its other GPU": {1, changes['W'], none, []Figure{figureOf("host_to_device", "1")},
			"slow: host_to_device_1; likely cause: GPU 1 has PCIe x8 at 16 GT/s, where GPU 0 has PCIe x16 at 16 GT/s"},
		"alone, by its slot": {1, both(changes['W'], func(h *Inventory) { h.GPUs[0].PCIe.Width = 8 }), none, []Figure{figureOf("host_to_device", "1")},
			"slow: host_to_device_1; likely cause: GPU 1 has PCIe x8 at 16 GT/s, where card and slot allow PCIe x16 at 16 GT/s"},
		"alone, by its processor": {1, func(h *Inventory) { h.ClockLimit = 1e9 }, none, []Figure{flops}, "slow: flops; likely cause: a clock limit of 1.00 GHz, where the processor allows 3.00 GHz"},
	} {
		hosts := fleet(strings.Repeat(".", max(2, c.hosts)))
		c.first(&hosts[0])
		c.second(&hosts[1])
		if got := judge(Rule{}, hosts[:c.hosts], map[int][]Figure{0: c.short})[0]; got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestWhatTheBaselineHadIsNoCause(t *testing.T) {
	byDesign := func(name string) []Inventory {
		h := server(name)
		h.ClockLimit, h.Domains[0].Bytes, h.GPUs[1].PCIe.Width, h.Adapters[0].PCIe.Width = 2e9, 96<<30, 8, 8
		return []Inventory{h}
	}
	for _, earlier := range []string{"itself", "a peer"} {
		for _, figure := range []Figure{figureOf("flops", ""), figureOf("numa_bandwidth", "0"), figureOf("host_to_device", "1"), LinkBandwidth} {
			hosts, r, short := byDesign("itself"), Rule{Earlier: byDesign(earlier)}, map[int][]Figure{0: {figure}}
			if line := judge(r, hosts, short)[0]; !strings.HasSuffix(line, noCause) {
				t.Errorf("with a baseline of %s: %s", earlier, line)
			}
			hosts[0].BIOS = "3.0"
			if line := judge(r, hosts, short)[0]; !strings.HasSuffix(line, "; likely cause: BIOS 3.0, where the baseline has BIOS 2.1") {
				t.Errorf("with a baseline of %s: %s", earlier, line)
			}
		}
	}
}

func TestFastEthernetBesideInfiniBand(t *testing.T) {
	hosts, overIt := fleet("SSSS"), Figure{Metric: LinkBandwidth.Metric, Part: "eno1"}
	hosts[1].Adapters[2].MTU = 900
	for figure, isCause := range map[Figure]bool{LinkBandwidth: false, overIt: true} {
		if line := judge(Rule{}, hosts, map[int][]Figure{1: {figure}})[1]; strings.Contains(line, "MTU 900") != isCause {
			t.Error(line)
		}
	}
	hosts[0].Risen.Add("eno1", record.LinkDowns, 1)
	if line := judge(Rule{}, hosts, nil)[0]; line != "errors: eno1 had 1 link failure during the tests" {
		t.Error(line)
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		plant     func(*Inventory)
		one, most string
	}{
		{risen("memory", record.UncorrectedMemory, 1), "errors: memory had 1 uncorrected ECC error during the tests", "errors"},
		{risen("memory", record.CorrectedMemory, 3), "ok: memory had 3 corrected ECC errors during the tests", "ok"},
		{risen("memory", record.CorrectedMemory, 5000), "errors: memory had 5000 corrected ECC errors during the tests", "ok"},
		{risen("mlx5_1", record.LinkDowns, 1), "errors: mlx5_1 had 1 link failure during the tests", "bad link"},
		{risen("eno1", record.LinkDowns, 1), "ok: eno1 had 1 link failure during the tests", "ok"},
		{risen("GPU 0", record.FatalPCIe, 1), "errors: GPU 0 had 1 fatal PCIe error during the tests", "errors"},
		{risen("GPU 0", record.HotTime, 9000), "ok: GPU 0 had 9000 ms of thermal throttling during the tests", "ok"},
		{risen("GPU 0", record.CappedTime, 9000), "ok", "ok"},
		{risen("TCP", record.Retries, 1e6), "ok", "ok"},
		{func(h *Inventory) { h.GPUs[1].Fault = "has fallen off the bus" }, "errors: GPU 1 has fallen off the bus", "errors"},
	} {
		hosts := fleet("....")
		c.plant(&hosts[0])
		for _, n := range []int{1, 2, 4} {
			if lines := judge(Rule{}, hosts[:n], nil); lines[0] != c.one || n > 1 && lines[1] != "ok" {
				t.Errorf("got %q, want %q first", lines, c.one)
			}
		}
		if line := judge(Rule{Allowed: []string{"errors"}}, hosts, nil)[0]; line != strings.Replace(c.one, "errors:", "ok:", 1) {
			t.Errorf("with errors allowed: got %q", line)
		}
		c.plant(&hosts[1])
		c.plant(&hosts[2])
		if state, _, _ := strings.Cut(judge(Rule{}, hosts, nil)[0], ":"); state != c.most {
			t.Errorf("%q on most hosts gives %q, want %q", c.one, state, c.most)
		}
	}
}

// usedServer has all that differs between healthy hosts.
func usedServer(name string, random *rand.Rand) Inventory {
	h := server(name)
	for i := range h.Domains {
		reserved := random.Int64N(1 << 30)
		h.Domains[i].Bytes, h.Memory = h.Domains[i].Bytes-reserved, h.Memory-reserved
	}
	h.ClockLimit -= 25e6 * float64(random.IntN(4))
	h.BIOS, h.Kernel = fmt.Sprint("2.", random.IntN(2)), fmt.Sprint("6.", random.IntN(2))
	h.Risen.Add(record.TCPPart, record.Retries, 1+random.Int64N(50))
	h.Risen.Add("mlx5_0", record.Retries, 1+random.Int64N(400))
	h.Risen.Add("GPU 0", record.CappedTime, 1+random.Int64N(800))
	for _, rare := range []func(*Inventory){
		changes['e'], changes['E'], changes['M'], risen("memory", record.CorrectedMemory, 2), risen("GPU 1", record.OtherPCIe, 3), risen("eno1", record.LinkDowns, 1),
	} {
		if random.IntN(100) == 0 {
			rare(&h)
		}
	}
	return h
}

func TestCausesInLargeFleets(t *testing.T) {
	for seed := range uint64(2) {
		random, short := rand.New(rand.NewPCG(seed, 7)), map[int][]Figure{}
		hosts := make([]Inventory, 2000)
		for i := range hosts {
			hosts[i] = usedServer(fmt.Sprint("n", i), random)
		}
		for i, p := range plants {
			hosts[i], hosts[100+i] = server(hosts[i].Name), usedServer(hosts[100+i].Name, random)
			p.plant(&hosts[i])
			short[i], short[100+i] = []Figure{p.slow}, []Figure{p.slow}
		}
		for i, line := range judge(Rule{}, hosts, short) {
			switch {
			case i < len(plants) && !strings.Contains(line, "; likely cause: "+plants[i].cause):
				t.Errorf("want the cause %q in %q", plants[i].cause, line)
			case i >= len(plants) && short[i] != nil && !strings.HasSuffix(line, noCause):
				t.Errorf("a cause was made up: %q", line)
			case short[i] == nil && !strings.HasPrefix(line, "ok"):
				t.Errorf("a healthy host is %q", line)
			}
		}
	}
}
