// gobench's GPU kernels. scripts/generate-ptx turns this file into ../kernels.ptx.
//
// Every argument is one 64-bit word, and so is every index. The kernels keep to what C also has, and no
// thread waits for another, so that the tests can run this same source on a CPU. For that they define
// KERNEL, HELPER and add_up, and CUDA's own names, before they include it.
typedef unsigned long long u64;

#ifdef __CUDACC__
#define KERNEL extern "C" __global__ __launch_bounds__(1024) void
#define HELPER static __device__ __forceinline__

// add_up adds every thread's value to *sum, which is the same for a whole block. All must call it.
HELPER void add_up(u64 *sum, u64 value) {
	unsigned lane = threadIdx.x % 32;
	if (threadIdx.x - lane + 32 <= blockDim.x) { // a whole warp adds once
		for (int step = 16; step > 0; step /= 2)
			value += __shfl_down_sync(~0u, value, step);
		if (lane != 0)
			return;
	}
	atomicAdd(sum, value);
}
#endif

HELPER u64 thread_index(void) { return (u64)blockIdx.x * blockDim.x + threadIdx.x; }

HELPER u64 thread_count(void) { return (u64)gridDim.x * blockDim.x; }

// A kernel that only loads proves that it did by the sum of the words that it read. The sum is spread
// over this many cache lines, so that blocks do not queue for one.
enum { SUM_LINES = 256, SUM_LINE_WORDS = 16 };

HELPER void tally(u64 *sums, u64 value) { add_up(sums + blockIdx.x % SUM_LINES * SUM_LINE_WORDS, value); }

// hold keeps the device busy for some cycles.
KERNEL hold(u64 cycles) {
	for (long long start = clock64(); (u64)(clock64() - start) < cycles;) {
	}
}

// fill_words sets word k to a*k*k + b*k + c.
KERNEL fill_words(u64 *words, u64 n, u64 a, u64 b, u64 c) {
	for (u64 k = thread_index(); k < n; k += thread_count())
		words[k] = (a * k + b) * k + c;
}

#include "gather.cuh"
#include "spatter.cuh"
#include "stream.cuh"
