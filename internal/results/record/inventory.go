package record

import (
	"fmt"
	"slices"
	"strings"
)

// Inventory is what a node has beside its processor, and how it is set up. A zero is an unknown fact, and so is
// a nil list; an empty list means that there are none. It holds nothing that tells one node from another like
// it, such as a serial number or a network address.
type Inventory struct {
	Board     string `json:"board,omitempty"`
	BIOS      string `json:"bios,omitempty"`
	Microcode string `json:"microcode,omitempty"`
	// ClockLimit is the lowest limit that is set on any CPU, in Hz. LimitedCPUs lists the CPUs that have it, if
	// others may run much faster. MaxClock is what the fastest CPU could do.
	ClockLimit  float64 `json:"clock_limit,omitempty"`
	LimitedCPUs string  `json:"limited_cpus,omitempty"`
	MaxClock    float64 `json:"max_clock,omitempty"`
	Boost       string  `json:"boost,omitempty"` // on or off
	// ReservedHugeBytes are set aside as huge pages, and are of no use to other programs.
	ReservedHugeBytes int64     `json:"reserved_huge_bytes,omitempty"`
	DIMMs             []DIMMs   `json:"dimms,omitempty"`
	Adapters          []Adapter `json:"adapters,omitzero"`
	// GPUs are in the order of their PCI addresses, as nvidia-smi numbers them. They include those that the job may not use.
	GPUs      []GPU  `json:"gpus,omitzero"`
	GPUDriver string `json:"gpu_driver,omitempty"`
}

// DIMMs are Count memory modules of one size and type. Some drivers list each rank of a module.
type DIMMs struct {
	Count int    `json:"count"`
	Bytes int64  `json:"bytes"`
	Type  string `json:"type,omitempty"`
}

// PCIe is a device's way to the processor. Widths are lanes and speeds are GT/s, each of the weakest link on that way.
type PCIe struct {
	Address string `json:"address,omitempty"` // such as 0000:3b:00.0
	NUMA    int    `json:"numa"`              // -1 if unknown
	Width   int    `json:"width,omitempty"`
	// Speed is left out for a GPU, which lowers it while it is idle.
	Speed float64 `json:"speed,omitempty"`
	// MaxWidth and MaxSpeed are what both the device and its slot allow.
	MaxWidth int     `json:"max_width,omitempty"`
	MaxSpeed float64 `json:"max_speed,omitempty"`
}

// Ethernet is the Layer of plain network cards and of RoCE.
const Ethernet = "Ethernet"

// Adapter is one port of a network card.
type Adapter struct {
	// Name is that of the RDMA device, such as mlx5_0, or else of the interface.
	Name      string `json:"name"`
	Port      int    `json:"port,omitempty"`      // of an RDMA device, from 1
	Interface string `json:"interface,omitempty"` // such as ib0
	Layer     string `json:"layer"`               // InfiniBand, Ethernet or RDMA
	State     string `json:"state,omitempty"`     // active, down, init or armed
	// Rate is in B/s, and only known while the port is active.
	Rate     float64 `json:"rate,omitempty"`
	MTU      int     `json:"mtu,omitempty"` // of the interface
	Firmware string  `json:"firmware,omitempty"`
	PCIe     PCIe    `json:"pcie"`
}

// Active reports whether the port can carry data.
func (a Adapter) Active() bool { return a.State == "active" }

// Label names the port for people: mlx5_0, or mlx4_0:2 for a device's second port.
func (a Adapter) Label() string {
	if a.Port > 1 {
		return fmt.Sprint(a.Name, ":", a.Port)
	}
	return a.Name
}

// GPU is one card. All from Memory on comes from NVML, which only check and doctor ask.
type GPU struct {
	Model    string `json:"model,omitempty"`
	Firmware string `json:"firmware,omitempty"`
	PCIe     PCIe   `json:"pcie"`
	Memory   int64  `json:"memory,omitempty"`
	// MaxClock and MaxMemoryClock are in Hz, and PowerLimit in W.
	MaxClock       float64 `json:"max_clock,omitempty"`
	MaxMemoryClock float64 `json:"max_memory_clock,omitempty"`
	PowerLimit     float64 `json:"power_limit,omitempty"`
	ECC            string  `json:"ecc,omitempty"` // on or off
	// Fault says why the GPU is not fit for use, after its name: "has fallen off the bus".
	Fault string `json:"fault,omitempty"`
}

// GPUAt returns the number of the GPU with a PCI address, as CUDA or NVML write it, or -1.
func (inv *Inventory) GPUAt(address string) int {
	return slices.IndexFunc(inv.GPUs, func(g GPU) bool { return g.PCIe.Address == PCIAddress(address) })
}

// PCIAddress writes an address as Linux does: 00000000:3B:00.0 becomes 0000:3b:00.0.
func PCIAddress(text string) string {
	domain, rest, found := strings.Cut(strings.ToLower(text), ":")
	if !found {
		return text
	}
	return fmt.Sprintf("%04s:%s", strings.TrimLeft(domain, "0"), rest)
}

// GPUName names the GPU at a place in Inventory.GPUs.
func GPUName(number int) string { return fmt.Sprint("GPU ", number) }
