// gobench's kernels, compiled for the CPU. The driver runs their threads one after another.
#include <string.h>

#include "threads.h"

struct index threadIdx, blockIdx, blockDim, gridDim;

#define KERNEL __attribute__((visibility("default"))) void
#define HELPER static inline

typedef struct { double x, y; } double2;

HELPER void add_up(unsigned long long *sum, unsigned long long value) { *sum += value; }

HELPER void atomicExch(unsigned long long *to, unsigned long long value) { *to = value; }

HELPER long long clock64(void) {
	static long long now;
	return now += 1 << 20;
}

HELPER double __longlong_as_double(long long bits) {
	double value;
	memcpy(&value, &bits, sizeof value);
	return value;
}

#include "cuda/kernels/kernels.cu"
