package measure

import (
	"fmt"
	"testing"

	"gobench/internal/platform/machine"
	"gobench/internal/platform/machine/machinetest"
)

func TestPath(t *testing.T) {
	const sent = 1 << 20
	type moved = map[string]int
	for name, c := range map[string]struct {
		local bool
		tcp   uint64
		moved moved
		want  string
	}{
		"a fall back to TCP":   {false, sent, moved{"eno1": sent}, "over eno1 by TCP, at 80% of 1 Gb/s; mlx5_0, mlx5_1, eth1, eth2 were idle"},
		"a bond":               {false, sent, moved{"bond0": sent, "eth1": sent / 2, "eth2": sent / 2}, "over eth1 and eth2 by TCP, at 4% of 20 Gb/s; mlx5_0, mlx5_1 were idle"},
		"IP over InfiniBand":   {false, sent, moved{"ib0": sent, "mlx5_0": sent}, "over ib0 by TCP; mlx5_1 was idle"},
		"one of two adapters":  {false, 900, moved{"mlx5_1": sent, "mlx5_0": 4000, "eno1": 9 * sent}, "over mlx5_1 by RDMA, at 0% of 200 Gb/s; mlx5_0 was idle"},
		"two rails":            {false, 0, moved{"mlx5_0": sent / 2, "mlx5_1": sent / 2}, "over mlx5_0 and mlx5_1 by RDMA, at 0% of 400 Gb/s"},
		"only packets counted": {false, 0, moved{"packets": sent / 4096}, "over mlx5_0 by RDMA, at 0% of 200 Gb/s; mlx5_1 was idle"},
		"an unseen adapter":    {false, 0, nil, "not by TCP, and over no adapter that counts its traffic; mlx5_0, mlx5_1 were idle"},
		"shared memory":        {true, 900, moved{"lo": 9 * sent, "mlx5_0": 4000}, "within the host, and not by TCP"},
		"loopback":             {true, sent, moved{"lo": 2 * sent, "eno1": 9 * sent}, "over lo by TCP"},
	} {
		tree := machinetest.Server()
		ports := map[string]string{
			"mlx5_0": tree.PutInfiniBand(0, 2, 0), "mlx5_1": tree.PutInfiniBand(1, 3, 1), "ib0": machinetest.PCIFolder(2) + "/net/ib0",
			"eno1": tree.PutEthernet("eno1", 1, 0, 1000), "eth1": tree.PutEthernet("eth1", 6, 0, 10000), "eth2": tree.PutEthernet("eth2", 7, 0, 10000),
			"lo": "sys/class/net/lo", "bond0": "sys/class/net/bond0",
		}
		tree.Link("../eth1", "sys/class/net/bond0/lower_eth1")
		count := func(m moved) {
			for port, dir := range ports {
				tree.Put("up", "%s/operstate", dir)
				tree.Put(fmt.Sprint(7000+m[port]), "%s/statistics/rx_bytes", dir)
				tree.Put(fmt.Sprint(7000+m[port]/4), "%s/counters/port_xmit_data", dir)
			}
			tree.Put(fmt.Sprint(m["packets"]), "%s/hw_counters/sent_pkts", ports["mlx5_0"])
		}
		count(nil)
		tcp := uint64(5 * sent)
		w := watchPath(machine.Read(tree.FS()), c.local, func() uint64 { return tcp })
		count(c.moved)
		tcp += c.tcp
		if w.Count(2, 1024); w.Path().Known {
			t.Errorf("%s: 2 KiB show a path", name)
		}
		w.Count(1022, 1024)
		if got := w.Path().Describe(1e8); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
