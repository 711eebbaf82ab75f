package job

import (
	"fmt"
	"strings"
	"testing"
)

func TestHeapSettings(t *testing.T) {
	const both = "map[SHMEM_SYMMETRIC_HEAP_SIZE:%d SHMEM_SYMMETRIC_SIZE:%[1]d]"
	for set, want := range map[string]string{
		"":                                 fmt.Sprintf(both, 11<<20),
		"SHMEM_SYMMETRIC_SIZE=1.5G":        fmt.Sprintf(both, 3<<29),
		"SHMEM_SYMMETRIC_SIZE=2GB":         fmt.Sprintf(both, 2<<30),
		"SHMEM_SYMMETRIC_SIZE=.5gigabytes": fmt.Sprintf(both, 1<<29),
		"SHMEM_SYMMETRIC_SIZE=20x":         "is not a size",
		"SHMEM_SYMMETRIC_SIZE=1e9":         fmt.Sprintf(both, int(1e9)),
		"SHMEM_SYMMETRIC_HEAP_SIZE=11MiB":  fmt.Sprintf(both, 11<<20),
		"SHMEM_SYMMETRIC_SIZE=20m SHMEM_SYMMETRIC_HEAP_SIZE=1k": fmt.Sprintf(both, 20<<20),
		"SMA_SYMMETRIC_SIZE=16M":                                "map[SMA_SYMMETRIC_SIZE:16777216]",
		"SMA_SYMMETRIC_SIZE=1 SHMEM_SYMMETRIC_SIZE=16M":         "map[SHMEM_SYMMETRIC_SIZE:16777216 SMA_SYMMETRIC_SIZE:16777216]",
		"SHMEM_SYMMETRIC_SIZE=10M":                              "too small a symmetric heap; set SHMEM_SYMMETRIC_SIZE=11M",
		"SMA_SYMMETRIC_SIZE=0":                                  "SMA_SYMMETRIC_SIZE=0 is too small",
		"SHMEM_SYMMETRIC_SIZE=-1G":                              "is not a size",
		"SHMEM_SYMMETRIC_SIZE=1.2.3":                            "is not a size",
		"SHMEM_SYMMETRIC_SIZE=1e30":                             "is not a size",
	} {
		env := map[string]string{}
		for pair := range strings.FieldsSeq(set) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		settings, err := heapSettings(func(name string) string { return env[name] }, 10<<20, true, "ask for less")
		if got := fmt.Sprint(settings, err); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", set, got, want)
		}
	}
}
