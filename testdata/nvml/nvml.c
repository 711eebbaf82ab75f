// A double of libnvidia-ml.so.1. It has $NVML_GPUS cards (2), on the buses from 4 on, and $NVML_FAULT gives the second a fault:
//   lost, hidden     it has fallen off the bus, or belongs to another job
//   remap, capped    it has no spare row of memory left, or a power limit of 200 W
//   ecc, hot, replay uncorrected errors, time of throttling or PCIe replays rise with each reading
//   stopped          the driver is not loaded
// Like an older library, it has no nvmlDeviceGetVbiosVersion.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/nvml/api.h"

enum { FIRST_BUS = 4, NO_PERMISSION = 4, NOT_FOUND = 6, DRIVER_NOT_LOADED = 9 };

static unsigned bus(gb_nvml_device d) { return (uintptr_t)d; }

static int planted(const char *fault) { return getenv("NVML_FAULT") && !strcmp(getenv("NVML_FAULT"), fault); }

static int has(gb_nvml_device d, const char *fault) { return bus(d) == FIRST_BUS + 1 && planted(fault); }

static unsigned count(void) { return getenv("NVML_GPUS") ? atoi(getenv("NVML_GPUS")) : 2; }

unsigned nvmlInit_v2(void) { return planted("stopped") ? DRIVER_NOT_LOADED : 0; }

unsigned nvmlSystemGetDriverVersion(char *text, unsigned room) { return snprintf(text, room, "550.54.15") < 0; }

unsigned nvmlDeviceGetCount_v2(unsigned *n) {
	*n = count();
	return 0;
}

unsigned nvmlDeviceGetHandleByIndex_v2(unsigned i, gb_nvml_device *d) {
	*d = (gb_nvml_device)(uintptr_t)(FIRST_BUS + i);
	return i >= count() ? NOT_FOUND : has(*d, "lost") ? GB_NVML_ERROR_GPU_IS_LOST : has(*d, "hidden") ? NO_PERMISSION : 0;
}

unsigned nvmlDeviceGetHandleByPciBusId_v2(const char *id, gb_nvml_device *d) {
	unsigned number;
	return sscanf(id, "%*x:%x:", &number) == 1 ? nvmlDeviceGetHandleByIndex_v2(number - FIRST_BUS, d) : NOT_FOUND;
}

unsigned nvmlDeviceGetPciInfo_v3(gb_nvml_device d, gb_nvml_pci *pci) { return sprintf(pci->busId, "00000000:%02X:00.0", bus(d)) < 0; }

unsigned nvmlDeviceGetName(gb_nvml_device d, char *text, unsigned room) { return snprintf(text, room, "NVIDIA A100-SXM4-80GB") < 0; }

unsigned nvmlDeviceGetMemoryInfo(gb_nvml_device d, gb_nvml_memory *memory) {
	*memory = (gb_nvml_memory){80ull << 30, 79ull << 30, 1ull << 30};
	return 0;
}

unsigned nvmlDeviceGetMaxClockInfo(gb_nvml_device d, unsigned which, unsigned *mhz) {
	*mhz = which == GB_NVML_CLOCK_MEM ? 1593 : 1410;
	return 0;
}

unsigned nvmlDeviceGetEnforcedPowerLimit(gb_nvml_device d, unsigned *mw) {
	*mw = has(d, "capped") ? 200000 : 400000;
	return 0;
}

unsigned nvmlDeviceGetEccMode(gb_nvml_device d, unsigned *now, unsigned *next) {
	*now = 1, *next = 0;
	return 0;
}

unsigned nvmlDeviceGetRemappedRows(gb_nvml_device d, unsigned *corrected, unsigned *uncorrected, unsigned *pending, unsigned *failed) {
	*corrected = *uncorrected = 1, *pending = 0, *failed = has(d, "remap");
	return 0;
}

// Every counter starts above 0, as on a card that has been in use.
unsigned nvmlDeviceGetTotalEccErrors(gb_nvml_device d, unsigned which, unsigned since, unsigned long long *n) {
	static unsigned readings;
	*n = 5 + (has(d, "ecc") && which == GB_NVML_MEMORY_ERROR_TYPE_UNCORRECTED ? 2 * readings++ : 0);
	return 0;
}

unsigned nvmlDeviceGetPcieReplayCounter(gb_nvml_device d, unsigned *n) {
	static unsigned readings;
	*n = 9 + (has(d, "replay") ? 40 * readings++ : 0);
	return 0;
}

unsigned nvmlDeviceGetViolationStatus(gb_nvml_device d, unsigned which, gb_nvml_violation *time) {
	static unsigned readings;
	*time = (gb_nvml_violation){1, 7000000000 + (has(d, "hot") && which == GB_NVML_PERF_POLICY_THERMAL ? 1500000000ull * readings++ : 0)};
	return 0;
}
