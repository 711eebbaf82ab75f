package machine

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"gobench/internal/platform/machine/machinetest"
	"gobench/internal/results/record"
)

func TestInventory(t *testing.T) {
	link := func(address string, numa int, speed float64) record.PCIe {
		return record.PCIe{Address: address, NUMA: numa, Width: 16, MaxWidth: 16, Speed: speed, MaxSpeed: 16}
	}
	port := func(n, address string, numa int) record.Adapter {
		return record.Adapter{
			Name: "mlx5_" + n, Port: 1, Interface: "ib" + n, Layer: "InfiniBand", State: "active", Rate: 25e9, MTU: 4092,
			Firmware: "20.39.1002", PCIe: link(address, numa, 16),
		}
	}
	want := &record.Inventory{
		Board: "X12DPT", BIOS: "2.1", Microcode: "0xd0003a5", ClockLimit: 3e9, MaxClock: 3e9, Boost: "on", GPUDriver: "550.54.15",
		DIMMs: []record.DIMMs{{Count: 8, Bytes: 32 << 30, Type: "Registered-DDR4"}},
		Adapters: []record.Adapter{
			port("0", "0000:02:00.0", 0), port("1", "0000:03:00.0", 1),
			{Name: "eno1", Interface: "eno1", Layer: "Ethernet", State: "active", Rate: 125e6, MTU: 1500, PCIe: link("0000:01:00.0", 0, 16)},
		},
		GPUs: []record.GPU{
			{Model: "NVIDIA A100-SXM4-80GB", Firmware: "92.00.36.00.01", PCIe: link("0000:04:00.0", 0, 0)},
			{Model: "NVIDIA A100-SXM4-80GB", Firmware: "92.00.36.00.01", PCIe: link("0000:05:00.0", 1, 0)},
		},
	}
	m := Read(machinetest.Server().FS())
	got := m.ReadInventory()
	if !reflect.DeepEqual(got, want) || !slices.Equal(m.DomainMemory(), []int64{128 << 30, 128 << 30}) {
		t.Errorf("got %+v and %v,\nwant %+v", got, m.DomainMemory(), want)
	}
	if stored, _ := json.Marshal(got); strings.Contains(strings.ReplaceAll(string(stored), ":", ""), "c4e7") {
		t.Errorf("a serial number or an address is in %s", stored)
	}
	if got.GPUAt("00000000:05:00.0") != 1 || got.GPUAt("0000:0A:00.0") != -1 {
		t.Error("GPUs are not found by their addresses")
	}
}

func TestInventoryOfAnOddNode(t *testing.T) {
	tree := machinetest.Server()
	tree.Put("4", "%s/current_link_width", path.Dir(machinetest.PCIFolder(5)))
	tree.Put("1: DOWN", "%s/state", tree.PutInfiniBand(1, 3, 1))
	tree.Put("1200000", machinetest.CPUFolder+"/cpu3/cpufreq/scaling_max_freq")
	tree.Put("-1", "%s/speed", tree.PutEthernet("eno1", 1, 0, 0))
	tree.PutEthernet("vf0", 9, 0, 25000)
	tree.Put("", "%s/physfn/class", machinetest.PCIFolder(9))
	tree.Put("1", "sys/class/net/veth0/type")
	tree.Put("0x1a03", "%s/vendor", tree.PutGPU(10, 0)) // the BMC's display
	got := Read(tree.FS()).ReadInventory()
	if len(got.GPUs) != 2 || got.GPUs[1].PCIe.Width != 4 || got.GPUs[1].PCIe.MaxWidth != 16 || got.ClockLimit != 1.2e9 || got.LimitedCPUs != "3" ||
		len(got.Adapters) != 3 || got.Adapters[1].State != "down" || got.Adapters[1].Rate != 0 || got.Adapters[2].Rate != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestBondWithACableOut(t *testing.T) {
	tree := machinetest.Server()
	tree.Put("Ethernet", "%s/link_layer", tree.PutInfiniBand(0, 2, 0))
	tree.Put("down", "%s/net/ib0/operstate", machinetest.PCIFolder(2))
	tree.Put("down", "%s/net/ib1/operstate", machinetest.PCIFolder(3)) // InfiniBand needs no IP
	tree.Put("pf0vf3", "%s/phys_port_name", tree.PutEthernet("eth7", 9, 0, 25000))
	if got := Read(tree.FS()).ReadInventory().Adapters; len(got) != 3 || got[0].Active() || got[0].Rate != 0 || !got[1].Active() {
		t.Errorf("got %+v", got)
	}
}

// failingDevice gives an error for /dev/nvidia3.
type failingDevice struct {
	fs.FS
	err error
}

func (f failingDevice) Open(name string) (fs.File, error) {
	if name == "dev/nvidia3" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: f.err}
	}
	return f.FS.Open(name)
}

func TestHiddenGPUHasNotFailed(t *testing.T) {
	tree := machinetest.Tree{}
	tree.Put("Model: \t\t NVIDIA A100\nDevice Minor: \t 3", "proc/driver/nvidia/gpus/0000:04:00.0/information")
	for err, want := range map[error]bool{syscall.EIO: true, syscall.EPERM: false, syscall.ENOENT: false} {
		if m := Read(failingDevice{tree.FS(), err}); m.GPUFailsToStart("0000:04:00.0") != want || m.GPUFailsToStart("0000:05:00.0") {
			t.Errorf("%v: want %v", err, want)
		}
	}
}

func TestMissingOrSpoiltFilesAreUnknownFacts(t *testing.T) {
	if got := Read(machinetest.Tree{}.FS()).ReadInventory(); !reflect.DeepEqual(got, &record.Inventory{}) {
		t.Errorf("an empty tree has %+v", got)
	}
	whole := machinetest.Server()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(whole)), func(name string) bool { return !strings.Contains(name, "pci") })
	rapid.Check(t, func(t *rapid.T) {
		tree := machinetest.Tree{}
		for name, file := range whole {
			if !strings.HasPrefix(name, machinetest.CPUFolder) {
				tree[name] = file
			}
		}
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 1, 20).Draw(t, "files") {
			delete(tree, name)
			if text := rapid.SampledFrom([]string{"gone", "", "Unknown", "-1", "NaN", "+Inf"}).Draw(t, "text"); text != "gone" {
				tree.Put(text, "%s", name)
			}
		}
		inv := Read(tree.FS()).ReadInventory()
		if _, err := json.Marshal(inv); err != nil {
			t.Fatal(err)
		}
		for _, a := range inv.Adapters {
			if !slices.Contains([]float64{0, 125e6, 25e9}, a.Rate) || a.PCIe.Width%16 != 0 {
				t.Fatalf("read %+v", a)
			}
		}
	})
}
