// The part of NVIDIA's management library that gobench uses. A test compares it with nvml.h.
#include <stddef.h>

typedef struct nvmlDevice_st *gb_nvml_device;
struct nvmlPciInfo_st;
struct nvmlMemory_st;
struct nvmlViolationTime_st;

// These stand for the structs above.
typedef struct {
	char legacy[16];
	unsigned numbers[5];
	char busId[32];
} gb_nvml_pci;
typedef struct {
	unsigned long long total, free, used;
} gb_nvml_memory;
typedef struct {
	unsigned long long referenceTime, violationTime;
} gb_nvml_violation;

// F(name, parameters, arguments). All return an error code.
#define GB_NVML_FUNCTIONS(F) \
	F(nvmlInit_v2, (void), ()) \
	F(nvmlSystemGetDriverVersion, (char *text, unsigned room), (text, room)) \
	F(nvmlDeviceGetCount_v2, (unsigned *n), (n)) \
	F(nvmlDeviceGetHandleByIndex_v2, (unsigned i, gb_nvml_device *d), (i, d)) \
	F(nvmlDeviceGetHandleByPciBusId_v2, (const char *id, gb_nvml_device *d), (id, d)) \
	F(nvmlDeviceGetPciInfo_v3, (gb_nvml_device d, struct nvmlPciInfo_st *pci), (d, pci)) \
	F(nvmlDeviceGetName, (gb_nvml_device d, char *text, unsigned room), (d, text, room)) \
	F(nvmlDeviceGetVbiosVersion, (gb_nvml_device d, char *text, unsigned room), (d, text, room)) \
	F(nvmlDeviceGetMemoryInfo, (gb_nvml_device d, struct nvmlMemory_st *memory), (d, memory)) \
	F(nvmlDeviceGetMaxClockInfo, (gb_nvml_device d, unsigned which, unsigned *mhz), (d, which, mhz)) \
	F(nvmlDeviceGetEnforcedPowerLimit, (gb_nvml_device d, unsigned *mw), (d, mw)) \
	F(nvmlDeviceGetEccMode, (gb_nvml_device d, unsigned *now, unsigned *next), (d, now, next)) \
	F(nvmlDeviceGetRemappedRows, (gb_nvml_device d, unsigned *corrected, unsigned *uncorrected, unsigned *pending, unsigned *failed), \
		(d, corrected, uncorrected, pending, failed)) \
	F(nvmlDeviceGetTotalEccErrors, (gb_nvml_device d, unsigned which, unsigned since, unsigned long long *n), (d, which, since, n)) \
	F(nvmlDeviceGetPcieReplayCounter, (gb_nvml_device d, unsigned *n), (d, n)) \
	F(nvmlDeviceGetViolationStatus, (gb_nvml_device d, unsigned which, struct nvmlViolationTime_st *time), (d, which, time))

#define GB_NVML_CONSTANTS(K) \
	K(NVML_ERROR_FUNCTION_NOT_FOUND, 13) \
	K(NVML_ERROR_GPU_IS_LOST, 15) \
	K(NVML_CLOCK_SM, 1) \
	K(NVML_CLOCK_MEM, 2) \
	K(NVML_MEMORY_ERROR_TYPE_CORRECTED, 0) \
	K(NVML_MEMORY_ERROR_TYPE_UNCORRECTED, 1) \
	K(NVML_VOLATILE_ECC, 0) \
	K(NVML_PERF_POLICY_POWER, 0) \
	K(NVML_PERF_POLICY_THERMAL, 1)

#define GB_NVML_CONSTANT(name, value) GB_##name = value,
enum { GB_NVML_CONSTANTS(GB_NVML_CONSTANT) };
