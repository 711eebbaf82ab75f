package machine

import (
	"path"
	"reflect"
	"testing"

	"gobench/internal/platform/machine/machinetest"
	"gobench/internal/results/record"
)

func TestCounters(t *testing.T) {
	tree := machinetest.Server()
	port, spare, net := tree.PutInfiniBand(0, 2, 0), tree.PutInfiniBand(1, 3, 1), tree.PutEthernet("eno1", 1, 0, 1000)
	tree.Put("1: DOWN", "%s/state", spare)
	tree.Put("", "%s/mc1/ue_count", edacFolder)
	tree.Put("N/A (no PMA)", "%s/counters/port_rcv_errors", port)
	m := Read(tree.FS())
	inv := m.ReadInventory()
	before := m.ReadCounters(inv)
	if risen := m.ReadCounters(inv).Since(before); len(risen) > 0 {
		t.Errorf("counts from before the tests show as %v", risen)
	}
	for file, text := range map[string]string{
		port + "/counters/symbol_error": "19", port + "/hw_counters/local_ack_timeout_err": "4", net + "/carrier_down_count": "2",
		edacFolder + "/mc1/ce_count": "8", "proc/net/snmp": "Tcp: OutSegs RetransSegs\nTcp: 5000 9\nUdp: A B\nUdp: 1 2",
		path.Dir(machinetest.PCIFolder(5)) + "/aer_dev_correctable": "RxErr 6\nTOTAL_ERR_COR 6",
		cpuFolder + "/cpu1/thermal_throttle/package_throttle_count": "7", cpuFolder + "/cpu3/thermal_throttle/package_throttle_count": "7",
		// These are no rise: a port that was not in use, a counter that was reset, and one that could not be read before.
		spare + "/counters/link_downed": "9", port + "/counters/link_downed": "0", edacFolder + "/mc1/ue_count": "4",
	} {
		tree.Put(text, "%s", file)
	}
	want := record.Counters{
		"mlx5_0": {record.PortErrors: 12, record.Retries: 4}, "eno1": {record.LinkDowns: 1}, "memory": {record.CorrectedMemory: 5},
		"TCP": {record.Retries: 6}, "GPU 1": {record.OtherPCIe: 6}, "processor": {record.Throttles: 2},
	}
	if got := m.ReadCounters(inv).Since(before); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
