package machinetest

import (
	"fmt"
	"io/fs"
	"testing/fstest"
)

// Link makes a symbolic link. Its target is relative to the link's folder.
func (t Tree) Link(target, path string, args ...any) {
	t[fmt.Sprintf(path, args...)] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
}

// PCIFolder returns the folder of the device on a bus. Its parent is the folder of its slot.
func PCIFolder(bus int) string {
	return fmt.Sprintf("sys/devices/pci0000:00/0000:00:%02x.0/0000:%02[1]x:00.0", bus)
}

// putPCI adds a device and its slot, both with 16 lanes at 16 GT/s.
func (t Tree) putPCI(bus, numa int, class, vendor string) string {
	dir := PCIFolder(bus)
	slot := dir[:len(dir)-len("/0000:00:00.0")]
	for _, d := range []string{slot, dir} {
		t.Link("../../../"+d[len("sys/"):], "sys/bus/pci/devices/%s", d[len(d)-len("0000:00:00.0"):])
		t.Put(fmt.Sprint(numa), "%s/numa_node", d)
		for _, which := range []string{"current", "max"} {
			t.Put("16", "%s/%s_link_width", d, which)
			t.Put("16.0 GT/s PCIe", "%s/%s_link_speed", d, which)
		}
		t.Put("RxErr 0\nTOTAL_ERR_COR 0", "%s/aer_dev_correctable", d)
		t.Put("DLP 0\nTOTAL_ERR_FATAL 0", "%s/aer_dev_fatal", d)
	}
	t.Put("0x060400", "%s/class", slot)
	t.Put(class, "%s/class", dir)
	t.Put(vendor, "%s/vendor", dir)
	return dir
}

// putClass adds a device's entry to a class, and returns its folder.
func (t Tree) putClass(device, class, name string) string {
	dir := device + "/" + class + "/" + name
	t.Link("../../"+dir[len("sys/"):], "sys/class/%s/%s", class, name)
	t.Link("../..", "%s/device", dir)
	return dir
}

// PutEthernet adds a card with an active port of so many Mb/s, and returns the interface's folder.
func (t Tree) PutEthernet(name string, bus, numa, speed int) string {
	dir := t.putClass(t.putPCI(bus, numa, "0x020000", "0x14e4"), "net", name)
	for file, text := range map[string]string{
		"type": "1", "operstate": "up", "speed": fmt.Sprint(speed), "mtu": "1500", "address": "02:00:00:5e:c4:e7",
		"carrier_down_count": "1", "statistics/rx_crc_errors": "0",
	} {
		t.Put(text, "%s/%s", dir, file)
	}
	return dir
}

// PutInfiniBand adds the adapter mlx5_N with the interface ibN, active at 200 Gb/s, and returns its port's folder.
func (t Tree) PutInfiniBand(n, bus, numa int) string {
	device := t.putPCI(bus, numa, "0x020700", "0x15b3")
	net := t.putClass(device, "net", fmt.Sprint("ib", n))
	t.Put("32", "%s/type", net)
	t.Put("4092", "%s/mtu", net)
	dir := t.putClass(device, "infiniband", fmt.Sprint("mlx5_", n))
	for file, text := range map[string]string{
		"fw_ver": "20.39.1002", "node_guid": "0c42:a103:005e:c4e7", "ports/1/link_layer": "InfiniBand", "ports/1/state": "4: ACTIVE",
		"ports/1/rate": "200 Gb/sec (4X HDR)", "ports/1/counters/symbol_error": "7", "ports/1/counters/link_downed": "2",
		"ports/1/hw_counters/local_ack_timeout_err": "0",
	} {
		t.Put(text, "%s/%s", dir, file)
	}
	return dir + "/ports/1"
}

// PutGPU adds an idle GPU, and returns its folder.
func (t Tree) PutGPU(bus, numa int) string {
	dir := t.putPCI(bus, numa, "0x030200", "0x10de")
	t.Put("2.5 GT/s PCIe", "%s/current_link_speed", dir)
	t.Put("Model: \t\t NVIDIA A100-SXM4-80GB\nGPU UUID: \t GPU-5ec4e7\nVideo BIOS: \t 92.00.36.00.01", "proc/driver/nvidia/gpus/0000:%02x:00.0/information", bus)
	t.Put("550.54.15", "sys/module/nvidia/version")
	return dir
}

// Server is TwoSockets at 3 GHz with 256 GiB in 8 DIMMs. It has eno1 on bus 1, mlx5_0 and mlx5_1 on buses 2 and 3,
// and GPUs on buses 4 and 5. Every serial number and address in it has the digits c4e7 or c4:e7.
func Server() Tree {
	t := TwoSockets()
	t.Put("MemTotal: 268435456 kB\nMemAvailable: 260000000 kB\nHugetlb: 0 kB", "proc/meminfo")
	t.Put("6.1.0", "proc/sys/kernel/osrelease")
	t.Put("Tcp: OutSegs RetransSegs\nTcp: 900 3", "proc/net/snmp")
	t.Put("[always] madvise never", "sys/kernel/mm/transparent_hugepage/enabled")
	t.Put("X12DPT", "sys/class/dmi/id/board_name")
	t.Put("2.1", "sys/class/dmi/id/bios_version")
	t.Put("S5ec4e7", "sys/class/dmi/id/board_serial")
	t.Put("0xd0003a5", CPUFolder+"/cpu0/microcode/version")
	t.Put("0", CPUFolder+"/intel_pstate/no_turbo")
	for cpu := range 16 {
		for file, text := range map[string]string{
			"cpufreq/scaling_governor": "performance", "cpufreq/scaling_max_freq": "3000000", "cpufreq/cpuinfo_max_freq": "3000000",
			"thermal_throttle/core_throttle_count": "0", "thermal_throttle/package_throttle_count": "5",
		} {
			t.Put(text, "%s/cpu%d/%s", CPUFolder, cpu, file)
		}
	}
	t.PutEthernet("eno1", 1, 0, 1000)
	for node := range 2 {
		t.Put(fmt.Sprintf("Node %d MemTotal: 134217728 kB\nNode %[1]d MemFree: 130000000 kB", node), "%s/node%d/meminfo", NodeFolder, node)
		controller := fmt.Sprint("sys/devices/system/edac/mc/mc", node)
		t.Put("3", "%s/ce_count", controller)
		t.Put("0", "%s/ue_count", controller)
		for dimm := range 4 {
			t.Put("32768", "%s/dimm%d/size", controller, dimm)
			t.Put("Registered-DDR4", "%s/dimm%d/dimm_mem_type", controller, dimm)
		}
		t.PutInfiniBand(node, 2+node, node)
		t.PutGPU(4+node, node)
	}
	return t
}
