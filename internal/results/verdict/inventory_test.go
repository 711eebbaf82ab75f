package verdict

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gobench/internal/results/record"
)

// changes turn a healthy host into another, by a letter.
var changes = map[rune]func(*Inventory){
	'.': func(*Inventory) {},
	'c': func(h *Inventory) { h.Cores, h.CPUs = h.Cores-1, h.CPUs-2 },
	's': func(h *Inventory) { h.CPUs = h.Cores },
	'n': func(h *Inventory) { h.NUMANodes *= 4 },
	'l': func(h *Inventory) { h.Cache /= 2 },
	'i': func(h *Inventory) { h.Features = h.Features[:1] },
	'm': func(h *Inventory) { h.Memory -= h.Memory / 16 },
	'M': func(h *Inventory) { h.Memory *= 4 },
	'p': func(h *Inventory) { h.Processor, h.Cores, h.CPUs, h.Memory = "old", 16, 16, 64<<30 },
	'a': func(h *Inventory) { h.Adapters[1].State, h.Adapters[1].Rate = "down", 0 },
	'A': func(h *Inventory) { h.Adapters = h.Adapters[2:] },
	'r': func(h *Inventory) { h.Adapters[0].Rate /= 2 },
	'w': func(h *Inventory) { h.Adapters[1].PCIe.Width = 8 },
	'W': func(h *Inventory) { h.GPUs[1].PCIe.Width = 8 },
	'g': func(h *Inventory) { h.GPUs = h.GPUs[:1] },
	'G': func(h *Inventory) { h.GPUs, h.Adapters = []record.GPU{}, h.Adapters[1:] }, // a node built without GPUs
	'e': func(h *Inventory) {
		h.Adapters = append(h.Adapters, record.Adapter{Name: "eno2", Layer: record.Ethernet, State: "active", Rate: 125e6})
	},
	'E': func(h *Inventory) { h.Adapters[2].Rate *= 10 },
	'u': func(h *Inventory) { h.Adapters[2].State, h.Adapters[2].Rate = "down", 0 },
	'R': func(h *Inventory) { h.Adapters[0].Layer, h.Adapters[1].Layer = record.Ethernet, record.Ethernet }, // RoCE
	'1': func(h *Inventory) { h.Adapters = h.Adapters[1:]; h.Adapters[0].Layer = record.Ethernet },
	'0': func(h *Inventory) {
		h.Adapters = h.Adapters[1:]
		h.Adapters[0] = record.Adapter{Name: "ens1", Layer: record.Ethernet, State: "down"}
	},
	'+': func(h *Inventory) { // RoCE with a slow port, and a second one for management
		h.Adapters[0].Layer, h.Adapters[1].Layer, h.Adapters[0].Rate = record.Ethernet, record.Ethernet, 12.5e9
		h.Adapters = append(h.Adapters, h.Adapters[2])
	},
	'S': func(h *Inventory) { h.Adapters[2].Rate = 12.5e9 }, // Ethernet for storage
	'x': func(h *Inventory) { h.Adapters[2].Rate = 0 },
	'I': func(h *Inventory) { h.GPUs[1].PCIe.Width = 1; h.Observe(h.Observed) }, // narrow only while it is idle
	'5': func(h *Inventory) { h.Adapters[0].PCIe = record.PCIe{Width: 8, Speed: 32} },
	'o': func(h *Inventory) { h.Adapters[0], h.Adapters[2] = h.Adapters[2], h.Adapters[0] },
	'v': func(h *Inventory) {
		h.BIOS, h.Kernel, h.Microcode, h.GPUDriver, h.Adapters[0].Firmware = "1.0", "5.14", "0x1", "535", "20.1"
	},
	'-': func(h *Inventory) { h.Inventory = record.Inventory{} }, // as in an older record
	'?': func(h *Inventory) { *h = Inventory{Name: h.Name, Processor: h.Processor} },
}

// server has two of each device, and a port for management.
func server(name string) Inventory {
	link := record.PCIe{Width: 16, MaxWidth: 16, Speed: 16, MaxSpeed: 16}
	port := record.Adapter{Name: "mlx5_0", Port: 1, Layer: "InfiniBand", State: "active", Rate: 25e9, MTU: 4092, Firmware: "20.39", PCIe: link}
	card := record.GPU{Model: "A100", Firmware: "92.00", PCIe: link, MaxMemoryClock: 1593e6, PowerLimit: 400, ECC: "on"}
	h := Inventory{
		Name: name, Processor: "new", Cores: 64, CPUs: 128, NUMANodes: 2, Cache: 32 << 20, Memory: 256 << 30, Features: []string{"avx2", "avx512f"},
		Domains: []Domain{{0, 128 << 30}, {1, 128 << 30}}, Kernel: "6.1", Governor: "performance", HugePages: "always",
		Inventory: record.Inventory{
			BIOS: "2.1", Microcode: "0xa5", ClockLimit: 3e9, MaxClock: 3e9, Boost: "on", DIMMs: []record.DIMMs{{Count: 32, Bytes: 8 << 30}},
			Adapters: []record.Adapter{port, port, {Name: "eno1", Layer: record.Ethernet, State: "active", Rate: 125e6, MTU: 1500}},
			GPUs:     []record.GPU{card, card}, GPUDriver: "550",
		},
		Observed: Observed{Risen: record.Counters{}, LoadedPCIe: map[int]record.PCIe{0: link, 1: link}},
	}
	h.Adapters[1].Name = "mlx5_1"
	return h
}

func fleet(letters string) (hosts []Inventory) {
	for i, letter := range letters {
		h := server(fmt.Sprint("n", i))
		changes[letter](&h)
		hosts = append(hosts, h)
	}
	return hosts
}

// marks writes D for a host that differs, ? for one in doubt, r for a remark, and a dot for any other.
func marks(findings []Finding) (text string) {
	for _, f := range findings {
		text += map[State]string{unseen: ".", OK: "r", Unjudged: "?", Differs: "D"}[f.State]
	}
	return text
}

func TestInventories(t *testing.T) {
	for _, c := range []struct{ name, baseline, now, want, reason string }{
		{"a core offline", "", "c...", "D...", "63 cores, where 3 peers have 64 cores"},
		{"SMT off", "", "s..", "D..", "no SMT, where 2 peers have 2 threads per core"},
		{"SMT on", "", ".ss", "D..", "2 threads per core, where 2 peers have no SMT"},
		{"another NUMA layout", "", "n...", "D...", "8 NUMA nodes, where 3 peers have 2 NUMA nodes"},
		{"a DIMM of 16", "", "m...", "D...", "240.0 GiB of memory, where 3 peers have 256.0 GiB of memory"},
		{"one of each fault", "", "csnlim", "DDDDDD", ""},
		{"more memory", "", "M...", "....", ""},
		{"two against two", "", "cc..", "??..", "63 cores, where 2 peers have 64 cores (if that is meant, give --allow cores or --baseline)"},
		{"two settings, twice each", "", "ss..", "????", ""},
		{"most have fewer cores", "", "cccc...", "????...", ""},
		{"another model", "", "p...", "....", ""},
		{"two models", "", "ppp..c", ".....D", ""},
		{"unknown facts", "", "?...", "....", ""},
		{"all changed", "...", "ccc", "DDD", "63 cores, where the baseline has 64 cores"},
		{"a lone host changed", ".", "m", "D", ""},
		{"known differences", "csm...", "csm...", "......", ""},
		{"repairs", "csm...", "......", "......", ""},
		{"a large host shrank", "M...", "....", "D...", ""},
		{"new hosts", "..", "...sm", "...DD", ""},
		{"a port is down", "", "a...", "D...", "1 active RDMA port (mlx5_1 is down), where 3 peers have 2 active RDMA ports"},
		{"the adapters are gone", "", "A..", "D..", "0 active RDMA ports, where 2 peers have 2 active RDMA ports"},
		{"a slow port", "", "r...", "D...", "mlx5_0 has a rate of 100 Gb/s, where 3 peers have a rate of 200 Gb/s"},
		{"a narrow adapter", "", "w...", "D...", "mlx5_1 has PCIe x8 at 16 GT/s, where 3 peers have PCIe x16 at 16 GT/s"},
		{"a narrow GPU", "", "W...", "D...", "GPU 1 has PCIe x8 at 16 GT/s, where 3 peers have PCIe x16 at 16 GT/s"},
		{"a GPU is gone", "", "g...", "D...", "1 GPU, where 3 peers have 2 GPUs"},
		{"all GPUs are gone", "", "G...", "D...", "no GPU, where 3 peers have 2 GPUs"},
		{"a few GPU nodes among others", "", "gGGGGG..", "D.......", ""},
		{"most ports are slow", "", "rrr.", "???.", ""},
		{"most ports are down", "", "aaa.", "???.", ""},
		{"a few have InfiniBand", "", "AAA.", "....", ""},
		{"harmless differences", "", "eE5ov......", "...........", ""},
		{"a second management port is unplugged", "", ".eee", "r...", "1 active management port, where 3 peers have 2 active management ports"},
		{"a slower management port", "", ".EEE", "r...", "eno1 has a rate of 1 Gb/s, where 3 peers have a rate of 10 Gb/s"},
		{"one was unplugged since", "..", "u.", "r.", "0 active management ports (eno1 is down), where the baseline has 1 active management port"},
		{"fast Ethernet beside InfiniBand is down", "", "uSSS", "D...", "0 active Ethernet ports (eno1 is down), where 3 peers have 1 active Ethernet port"},
		{"its rate is unknown", "", "xSSS", "....", ""},
		{"the only RoCE port is down", "", "0111", "D...", "eno1 has a rate of 1 Gb/s (ens1 is down), where 3 peers have a rate of 200 Gb/s"},
		{"a spare port hides no slow one", "", "+RRR", "D...", "mlx5_0 has a rate of 100 Gb/s, where 3 peers have a rate of 200 Gb/s"},
		{"an idle GPU gives up lanes", "", "I...", "....", ""},
		{"all ports slowed", "...", "rrr", "DDD", "mlx5_0 has a rate of 100 Gb/s, where the baseline has a rate of 200 Gb/s"},
		{"a lone host lost its GPUs", ".", "G", "D", ""},
		{"known devices", "agrwWG......", "agrwWG......", "............", ""},
		{"a baseline without devices", "---", "r..", "D..", "mlx5_0 has a rate of 100 Gb/s, where 2 peers have a rate of 200 Gb/s"},
		{"a model that the baseline lacks", "ppp", "...c", "...D", ""},
	} {
		findings := Rule{Earlier: fleet(c.baseline)}.Inventories(fleet(c.now))
		if marks(findings) != c.want || c.reason != "" && !slices.Equal(findings[0].Reasons, []string{c.reason}) {
			t.Errorf("%s: got %v, want %s and %q", c.name, findings, c.want, c.reason)
		}
	}
	if got := marks(Rule{Allowed: []string{"memory", "smt"}}.Inventories(fleet("msc.."))); got != "..D.." {
		t.Errorf("with memory and smt allowed: got %s", got)
	}
}

func TestOddHostsAreNamedAndNoOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var healthy, falseAlarms, planted, misses int
	for range 300 {
		letters := slices.Repeat([]rune{'.'}, 3+random.IntN(30))
		for range random.IntN((len(letters) + 1) / 2) {
			letters[random.IntN(len(letters))] = rune("csnlimMarwWg"[random.IntN(12)])
		}
		letters = append(letters, slices.Repeat([]rune{'p'}, random.IntN(5))...)
		hosts := fleet(string(letters))
		for i := range hosts {
			hosts[i].Memory -= random.Int64N(hosts[i].Memory / 100)
		}
		var rule Rule
		if random.IntN(2) == 0 {
			rule.Earlier = fleet("......")
		}
		for i, f := range rule.Inventories(hosts) {
			if slices.Contains([]rune(".Mp"), letters[i]) {
				healthy++
				if f.State != unseen {
					falseAlarms++
				}
			} else {
				planted++
				if f.State != Differs {
					misses++
				}
			}
		}
	}
	t.Logf("%d false alarms on %d healthy hosts; %d misses of %d faults", falseAlarms, healthy, misses, planted)
	if falseAlarms+misses > 0 {
		t.Fail()
	}
}
