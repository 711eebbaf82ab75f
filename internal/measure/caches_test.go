package measure

import "testing"

func TestL3HasTheRoomOfL2Too(t *testing.T) {
	graviton4 := Caches{64 << 10, 2 << 20, 384 << 10} // for each of 96 threads
	for kibibytes, want := range map[int64]string{64: "L1", 65: "L2", 2048: "L2", 2049: "L3", 2432: "L3", 2433: "memory"} {
		if got := graviton4.Fit(kibibytes << 10); got != want {
			t.Errorf("%d KiB fit in %s, want %s", kibibytes, got, want)
		}
	}
}
