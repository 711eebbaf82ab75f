// Package nvml asks NVIDIA's management library about the GPUs. That needs no root, and starts no work on them.
// What a card or an old library does not tell is left out.
package nvml

/*
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include "api.h"

#define DEFINE(name, parameters, arguments) \
	static unsigned gb_##name parameters { \
		unsigned (*call) parameters = dlsym(RTLD_DEFAULT, #name); \
		return call ? call arguments : GB_NVML_ERROR_FUNCTION_NOT_FOUND; \
	}
GB_NVML_FUNCTIONS(DEFINE)
*/
import "C"

import (
	"fmt"
	"time"
	"unsafe"

	"gobench/cgo"
)

// Library is the loaded and started library. Like the driver, it must be called from the main thread.
type Library struct {
	Driver string // its version
	answer *answer
}

// answer is where the library writes. It is C's memory.
type answer struct {
	device    C.gb_nvml_device
	words     [4]C.uint
	count     C.ulonglong
	text      [96]C.char
	pci       C.gb_nvml_pci
	memory    C.gb_nvml_memory
	violation C.gb_nvml_violation
}

// Open loads and starts the library, libnvidia-ml.so.1.
func Open(name string) (*Library, error) {
	path, err := cgo.Open(name)
	if err != nil {
		return nil, err
	}
	var code C.uint
	cgo.KeepSignals(func() { code = C.gb_nvmlInit_v2() })
	if code != 0 {
		return nil, fmt.Errorf("%s does not start: NVML error %d", path, code)
	}
	a := (*answer)(C.calloc(1, C.size_t(unsafe.Sizeof(answer{}))))
	return &Library{a.textIf(C.gb_nvmlSystemGetDriverVersion(&a.text[0], C.uint(len(a.text)))), a}, nil
}

func (a *answer) textIf(code C.uint) string {
	if code != 0 {
		return ""
	}
	return C.GoString(&a.text[0])
}

func (a *answer) wordIf(code C.uint) float64 {
	if code != 0 {
		return 0
	}
	return float64(a.words[0])
}

// Addresses returns the PCI addresses of the GPUs that answer this process.
func (l *Library) Addresses() (all []string) {
	a := l.answer
	for i := range C.uint(a.wordIf(C.gb_nvmlDeviceGetCount_v2(&a.words[0]))) {
		if C.gb_nvmlDeviceGetHandleByIndex_v2(i, &a.device) == 0 &&
			C.gb_nvmlDeviceGetPciInfo_v3(a.device, (*C.struct_nvmlPciInfo_st)(unsafe.Pointer(&a.pci))) == 0 {
			all = append(all, C.GoString(&a.pci.busId[0]))
		}
	}
	return all
}

// find sets the device to that at a PCI address, and returns the error code.
func (a *answer) find(address string) C.uint {
	id := C.CString(address)
	defer C.free(unsafe.Pointer(id))
	return C.gb_nvmlDeviceGetHandleByPciBusId_v2(id, &a.device)
}

// Card describes a GPU.
type Card struct {
	Model, Firmware          string
	Memory                   int64
	MaxClock, MaxMemoryClock float64 // Hz
	PowerLimit               float64 // W
	ECC                      string  // on or off
	// Lost says that it has fallen off the bus, and RemapFailed that it could not replace a bad row of its memory.
	Lost, RemapFailed bool
}

// Card describes the GPU at a PCI address.
func (l *Library) Card(address string) (c Card) {
	a := l.answer
	if code := a.find(address); code != 0 {
		return Card{Lost: code == C.GB_NVML_ERROR_GPU_IS_LOST}
	}
	d, words := a.device, &a.words
	code := C.gb_nvmlDeviceGetMemoryInfo(d, (*C.struct_nvmlMemory_st)(unsafe.Pointer(&a.memory)))
	if code == 0 {
		c.Memory = int64(a.memory.total)
	}
	c.Lost = code == C.GB_NVML_ERROR_GPU_IS_LOST
	c.Model = a.textIf(C.gb_nvmlDeviceGetName(d, &a.text[0], C.uint(len(a.text))))
	c.Firmware = a.textIf(C.gb_nvmlDeviceGetVbiosVersion(d, &a.text[0], C.uint(len(a.text))))
	c.MaxClock = 1e6 * a.wordIf(C.gb_nvmlDeviceGetMaxClockInfo(d, C.GB_NVML_CLOCK_SM, &words[0]))
	c.MaxMemoryClock = 1e6 * a.wordIf(C.gb_nvmlDeviceGetMaxClockInfo(d, C.GB_NVML_CLOCK_MEM, &words[0]))
	c.PowerLimit = a.wordIf(C.gb_nvmlDeviceGetEnforcedPowerLimit(d, &words[0])) / 1e3
	if C.gb_nvmlDeviceGetEccMode(d, &words[0], &words[1]) == 0 {
		c.ECC = map[bool]string{true: "on", false: "off"}[words[0] != 0]
	}
	c.RemapFailed = C.gb_nvmlDeviceGetRemappedRows(d, &words[0], &words[1], &words[2], &words[3]) == 0 && words[3] != 0
	return c
}

// Counter is something that a GPU counts from when the driver was loaded.
type Counter int

// The counters. HotMilliseconds and CappedMilliseconds are the time for which heat or the power limit lowered the clock.
const (
	CorrectedErrors Counter = iota
	UncorrectedErrors
	PCIeReplays
	HotMilliseconds
	CappedMilliseconds
)

// Counters returns those that the GPU at a PCI address has.
func (l *Library) Counters(address string) map[Counter]int64 {
	a, all := l.answer, map[Counter]int64{}
	if a.find(address) != 0 {
		return nil
	}
	for counter, which := range map[Counter]C.uint{
		CorrectedErrors: C.GB_NVML_MEMORY_ERROR_TYPE_CORRECTED, UncorrectedErrors: C.GB_NVML_MEMORY_ERROR_TYPE_UNCORRECTED,
	} {
		if C.gb_nvmlDeviceGetTotalEccErrors(a.device, which, C.GB_NVML_VOLATILE_ECC, &a.count) == 0 {
			all[counter] = int64(a.count)
		}
	}
	if C.gb_nvmlDeviceGetPcieReplayCounter(a.device, &a.words[0]) == 0 {
		all[PCIeReplays] = int64(a.words[0])
	}
	for counter, which := range map[Counter]C.uint{HotMilliseconds: C.GB_NVML_PERF_POLICY_THERMAL, CappedMilliseconds: C.GB_NVML_PERF_POLICY_POWER} {
		if C.gb_nvmlDeviceGetViolationStatus(a.device, which, (*C.struct_nvmlViolationTime_st)(unsafe.Pointer(&a.violation))) == 0 {
			all[counter] = time.Duration(a.violation.violationTime).Milliseconds()
		}
	}
	return all
}
