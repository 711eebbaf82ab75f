package cluster

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gobench/internal/benchmarks/cluster/probe"
	"gobench/internal/measure/gpu"
	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
	"gobench/internal/results/record"
	"gobench/internal/results/verdict"
	"gobench/internal/testkit/scripttest"
)

func TestGPUs(t *testing.T) {
	scripttest.Run(t, "cluster/gpus", "LD_LIBRARY_PATH="+scripttest.CUDADriver(t))
}

// eightCores has no SMT, and the given files under sys/devices/system.
func eightCores(files map[string]string) hardware {
	tree := machinetest.Tree{}
	tree.Put("0-7", "sys/devices/system/cpu/online")
	for name, text := range files {
		tree.Put(text, "sys/devices/system/%s", name)
	}
	return hardware{Machine: machine.Read(fstest.MapFS(tree))}
}

func placesOf(tasks []task) (places []string) {
	for _, t := range tasks {
		place := fmt.Sprint(t.figure.Part, " on ", machine.FormatList(t.CPUs), ", ", t.Bytes)
		if t.MemNode != nil {
			place += fmt.Sprint(" in ", *t.MemNode)
		}
		places = append(places, place)
	}
	return places
}

// Node 2 has no memory, and the job has no core of node 3. Nodes 4 and 5 have no CPUs, and node 6 has nothing.
func TestEachMemoryGetsItsOwnCores(t *testing.T) {
	files := map[string]string{"node/online": "0-6", "node/has_memory": "0-1,3-5"}
	for id, distances := range []string{"10 21 21 21 13 23 80", "21 10 21 21 23 13 80", "21 21 10 21 23 23 80", "21 21 21 10 23 11 80"} {
		files[fmt.Sprintf("node/node%d/cpulist", id)], files[fmt.Sprintf("node/node%d/distance", id)] = fmt.Sprintf("%d-%d", 2*id, 2*id+1), distances
	}
	h, whole := eightCores(files), probe.Request{CPUs: []int{0, 1, 3, 4, 5}, Bytes: 1000}
	if got, want := placesOf(eachDomain(h, whole)), []string{"0 on 0-1, 500", "1 on 3, 500"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := placesOf(eachCPUlessDomain(h, whole)), []string{"4 on 0-1, 1000 in 4", "5 on 3, 1000 in 5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// judgeTasks judges a lone host whose tasks give these results.
func judgeTasks(t *testing.T, test nodeTest, h hardware, cpus []int, result func(task) probe.Result) string {
	honest := runTask
	t.Cleanup(func() { runTask = honest })
	runTask = func(_ nodeTest, t task) (probe.Result, error) { return result(t), nil }
	nodes := []verdict.Node{{Attempts: map[verdict.Figure][]float64{}, Parts: map[verdict.Figure]verdict.Part{}, OtherWork: map[verdict.Figure]string{}}}
	measure := func([]int, []verdict.Figure) {
		report := newNodeReport()
		for _, t := range test.tasks(h, probe.Request{CPUs: cpus, Bytes: 1000}) {
			report.run(test, t, nil)
		}
		report.addTo(&nodes[0], map[string][]string{})
	}
	measure(nil, nil)
	f := verdict.Rule{Tolerance: 0.1}.Nodes(nodes, measure)[0]
	if f.State == verdict.Slow {
		return strings.Join(f.Reasons, "; ")
	}
	return f.State.String()
}

func testOf(name string) nodeTest {
	return nodeTests[slices.IndexFunc(nodeTests, func(test nodeTest) bool { return test.Name == name })]
}

func TestOneSlowCore(t *testing.T) {
	lastFour := func(file, first, last string) map[string]string {
		files := map[string]string{}
		for cpu := range 8 {
			files[fmt.Sprintf("cpu/cpu%d/%s", cpu, file)] = []string{first, last}[cpu/4]
		}
		return files
	}
	byCache := lastFour("cache/index0/size", "48K", "32K")
	smt := map[string]string{}
	for cpu := range 8 {
		byCache[fmt.Sprintf("cpu/cpu%d/cache/index0/shared_cpu_list", cpu)] = fmt.Sprint(cpu)
		smt[fmt.Sprintf("cpu/cpu%d/topology/thread_siblings_list", cpu)] = fmt.Sprintf("%d,%d", cpu%4, cpu%4+4)
	}
	hybrid, oneSlow := []float64{100, 100, 100, 100, 40, 40, 40, 40}, []float64{100, 99, 50, 100, 101, 100, 98, 100}
	for name, c := range map[string]struct {
		files   map[string]string
		virtual bool
		rates   []float64
		want    string
	}{
		"healthy":                  {rates: []float64{100, 93, 100, 88, 101, 100, 98, 112}, want: "ok"},
		"one":                      {rates: oneSlow, want: "core_flops (CPU 2) 50.0% below the median of 8 cores alike"},
		"a socket":                 {rates: hybrid, want: "core_flops (CPU 4-7) 60.0% below the median of 8 cores alike"},
		"hybrid by caches":         {files: byCache, rates: hybrid, want: "ok"},
		"hybrid by clock":          {files: lastFour("cpufreq/cpuinfo_max_freq", "4900000", "3500000"), rates: hybrid, want: "ok"},
		"hybrid by base clock":     {files: lastFour("cpufreq/base_frequency", "2700000", "2100000"), rates: hybrid, want: "ok"},
		"hybrid by part":           {files: lastFour("regs/identification/midr_el1", "0xd85", "0xd87"), rates: hybrid, want: "ok"},
		"favoured cores":           {files: lastFour("cpufreq/cpuinfo_max_freq", "5800000", "5500000"), rates: oneSlow, want: "core_flops (CPU 2) 50.0% below the median of 8 cores alike"},
		"a big core of a hybrid":   {files: byCache, rates: []float64{100, 60, 100, 100, 40, 40, 40, 40}, want: "core_flops (CPU 1) 40.0% below the median of 4 cores alike"},
		"one thread for each core": {files: smt, rates: []float64{100, 100, 100, 70}, want: "core_flops (CPU 3) 30.0% below the median of 4 cores alike"},
		"a neighbour in the cloud": {virtual: true, rates: oneSlow, want: "ok"},
	} {
		h := eightCores(c.files)
		h.virtual = c.virtual
		if got := judgeTasks(t, testOf("core_flops"), h, []int{0, 1, 2, 3, 4, 5, 6, 7}, func(task) probe.Result { return probe.Result{ByThread: c.rates} }); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnotherSlowCoreInEachAttempt(t *testing.T) {
	c, h, attempt := &checker{}, eightCores(nil), 0
	test := testOf("core_flops")
	test.split = func(h hardware, whole probe.Request) []task { return []task{c.withEarlierCores(allCores(h, whole)[0])} }
	got := judgeTasks(t, test, h, []int{0, 1, 2, 3, 4, 5, 6, 7}, func(task) probe.Result {
		rates := slices.Repeat([]float64{100}, 8)
		rates[attempt%8] = 50
		attempt++
		return probe.Result{ByThread: rates}
	})
	if got != "ok" {
		t.Errorf("got %q", got)
	}
}

func TestClockAgainstItsBase(t *testing.T) {
	for _, c := range []struct {
		governor, driver, limit string
		hertz                   float64
		want                    string
	}{
		{"performance", "acpi-cpufreq", "3500000", 1.9e9, "ok"},
		{"performance", "acpi-cpufreq", "3500000", 4e8, "core_clock (CPU 0) 80.0% below the base clock"},
		{"powersave", "intel_pstate", "3500000", 8e8, "core_clock (CPU 0) 60.0% below the base clock"},
		{"performance", "acpi-cpufreq", "800000", 8e8, "ok"},
		{"userspace", "acpi-cpufreq", "3500000", 8e8, "no verdict"},
		{"powersave", "acpi-cpufreq", "3500000", 8e8, "no verdict"},
	} {
		h := eightCores(map[string]string{
			"cpu/cpu0/cpufreq/scaling_governor": c.governor, "cpu/cpu0/cpufreq/scaling_driver": c.driver,
			"cpu/cpu0/cpufreq/scaling_max_freq": c.limit, "cpu/cpu0/acpi_cppc/nominal_freq": "2000",
		})
		if got := judgeTasks(t, testOf("core_clock"), h, []int{0, 1}, func(task) probe.Result { return probe.Result{Value: c.hertz} }); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestNUMANodesAgainstEachOther(t *testing.T) {
	h := eightCores(map[string]string{"node/online": "0-1", "node/has_memory": "0-1", "node/node0/cpulist": "0-3", "node/node1/cpulist": "4-7"})
	all := []int{0, 1, 2, 3, 4, 5, 6, 7}
	for name, c := range map[string]struct {
		cpus   []int
		second probe.Result
		want   string
	}{
		"healthy":                 {all, probe.Result{Value: 90}, "ok"},
		"a lost channel":          {all, probe.Result{Value: 60}, "numa_bandwidth_1 40.0% below the others in this host"},
		"fewer cores in the mask": {all[:6], probe.Result{Value: 60}, "ok"},
		"more cores, and slower":  {all[2:], probe.Result{Value: 60}, "numa_bandwidth_1 40.0% below the others in this host"},
		"pages on the other node": {all, probe.Result{Value: 60, Remote: true}, "no verdict"},
	} {
		got := judgeTasks(t, testOf("numa_bandwidth"), h, c.cpus, func(t task) probe.Result {
			return map[string]probe.Result{"0": {Value: 100}, "1": c.second}[t.figure.Part]
		})
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestGPUsAgainstTheirSlots(t *testing.T) {
	for name, c := range map[string]struct {
		lanes string // of the second slot
		rates [2]float64
		want  string
	}{
		"healthy":            {"16", [2]float64{26e9, 24e9}, "ok"},
		"lanes lost":         {"16", [2]float64{26e9, 13e9}, "host_to_device_1 (GPU 1) 50.0% below the others in this host"},
		"narrow by design":   {"8", [2]float64{26e9, 13e9}, "ok"},
		"a weak host bridge": {"16", [2]float64{14e9, 14e9}, "ok"},
		"both at gen 1":      {"16", [2]float64{3e9, 3e9}, "host_to_device_0 (GPU 0) 90.5% below the rate of its PCIe slot; host_to_device_1 (GPU 1) 90.5% below the rate of its PCIe slot"},
	} {
		tree := machinetest.Server()
		tree.Put(c.lanes, "%s/max_link_width", machinetest.PCIFolder(5))
		m := machine.Read(fstest.MapFS(tree))
		// CUDA counts the fastest GPU first.
		h := hardware{Machine: m, gpus: numberCards([]gpu.Properties{{BusID: "0000:05:00.0", Name: "A100"}, {Ordinal: 1, BusID: "0000:04:00.0", Name: "A100"}}, m.ReadInventory())}
		all, _ := machine.ParseList("0-15")
		got := judgeTasks(t, testOf("host_to_device"), h, all, func(job task) probe.Result {
			number := 1 - job.GPU.Ordinal
			if !slices.Equal(job.CPUs, h.cpusOn(number, all)) {
				t.Errorf("GPU %d is fed by CPUs %v", number, job.CPUs)
			}
			return probe.Result{Value: c.rates[number]}
		})
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWarningsAreFoldedAndNameTheirHosts(t *testing.T) {
	got := foldWarnings([]string{"n1", "n2", "login", "n4"}, []map[string][]string{
		{"flops": {"noisy"}, "memory_latency": {"noisy", "40% on n1 (CPU 0-3) is remote"}},
		{"flops": {"noisy; seen on n2"}},
		{"memory_latency": {"7% on login (CPU 1) is remote"}},
		{},
	})
	noisy, remote := "on n[1-2] (flops, memory_latency): noisy", "on n1,login (memory_latency): 40% on n1 (CPU 0-3) is remote"
	if want := [][]string{{noisy, remote}, {noisy}, {remote}, nil}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestGPUsThatAreLeftOut(t *testing.T) {
	two, none := machine.Read(fstest.MapFS(machinetest.Server())).ReadInventory(), &record.Inventory{}
	for name, c := range map[string]struct {
		inventory   *record.Inventory
		usable      int
		whyNone     error
		warns, fail bool
	}{
		"all":                    {two, 2, nil, false, false},
		"one for each rank":      {two, 1, nil, true, false},
		"none in the job":        {two, 0, errors.New("no GPU"), true, false},
		"a broken driver":        {two, 0, gpu.ErrBroken, false, true},
		"a driver without cards": {none, 0, gpu.ErrBroken, false, false},
	} {
		if _, warning, err := findCards(c.inventory, make([]gpu.Properties, c.usable), c.whyNone); (warning != "") != c.warns || (err != nil) != c.fail {
			t.Errorf("%s: got %q and %v", name, warning, err)
		}
	}
	got := fmt.Sprint(uncheckedGPUs([]*preparation{{Fitted: 4, Usable: 4}, {Fitted: 4}, {Fitted: 8, Usable: 1}, {}, {Usable: 2}}, nil))
	for want, count := range map[string]int{"{no verdict [0 of its 4 GPUs checked, and 4 on another": 1, "{ok [1 of its 8 GPUs checked]": 1, "checked": 2} {
		if strings.Count(got, want) != count {
			t.Errorf("got %s, want %q %d times", got, want, count)
		}
	}
}
