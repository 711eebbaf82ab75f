package cluster

import (
	"maps"
	"strings"
	"testing"
)

func TestContractFile(t *testing.T) {
	want := contract{memoryBandwidth: 200e9, barrierLatency: 2}
	for _, text := range []string{
		"memory_bandwidth=200GB/s\nbarrier_latency=2s",
		"\ufeff# The contract\r\n\r\n Memory-Bandwidth = 200 GB/s # a=b\r\n\tbarrier_latency:\t2\u00a0s\r\n",
		"barrier_latency: 2s\rmemory_bandwidth: 2e11\r",
	} {
		got := contract{}
		if err := addContract(got, strings.NewReader(text)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"":                                 "holds no line",
		"# flops=1Tflop/s":                 "holds no line",
		"\nflop = 1 Tflop/s":               "line 2: there is no metric \"flop\" (did you mean flops?)",
		"flops 1 Tflop/s":                  "line 1: \"flops 1 Tflop/s\" is not metric=value",
		"flops = 2,5 Tflop/s":              "is not a figure",
		"link_latency = 2":                 "write its unit",
		"flops=1Tflop/s\nflops=1Gflop/s":   "line 2: flops is given twice",
		strings.Repeat("#", 1<<20) + "\n.": "larger than the limit",
	} {
		if err := addContract(contract{}, strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestWhatNamesAFile(t *testing.T) {
	for item, want := range map[string]bool{
		"contract.txt": true, "contract": true, "./flops": true, "/site/gen=2/contract": true,
		"flops": false, "": false, "flop=1Gflop/s": false, "link_bandwidth=1GB/s": false,
	} {
		if namesFile(item) != want {
			t.Errorf("%q: want %v", item, want)
		}
	}
}
