// A libcuda.so.1 for tests. It has two small GPUs, runs gobench's kernels on the CPU, and refuses what
// a real driver would. Its clock is made up, so that tests can tell what a figure must be: a launch or
// a copy takes 1 ms on GPU 0 and 2 ms on GPU 1, and `hold` takes a second.
// The host cannot touch its memory: see hidden.h.
//
//	DRIVER_VERSION, DRIVER_MAJOR  the CUDA version, and the compute capability
//	DRIVER_MEBIBYTES              the memory of each GPU
//	DRIVER_FIRST_BUS              the PCI bus of GPU 0
//	DRIVER_STUB                   it starts as the toolkit's stub does
//	DRIVER_FAIL=FUNCTION          that function fails
//	DRIVER_SKIP=KERNEL            kernels whose names begin so leave out their first thread; "copy" leaves out the last word
//	DRIVER_STRAY=KERNEL           those kernels also change word 1 of their first argument
//	DRIVER_FAULTY_GPU=N           the last two hold for that GPU only
//	DRIVER_IDLE=KERNEL            of those launches, or of the copies, numbered from 1, the ones from DRIVER_IDLE_FROM to
//	                              DRIVER_IDLE_TO (the last) do nothing
//	DRIVER_LAUNCH_US_N, DRIVER_COPY_US_N  the microseconds of a launch and of a copy on GPU N
//	DRIVER_HELD=N                 another process holds so many MiB of GPU 1
//	DRIVER_THREADS=N              a launch takes 1 us longer for each thread that it has over or under N
//	DRIVER_LOG=FILE               a line for each launch: the kernel, its threads in a block and its shared bytes; and for each
//	                              move of managed memory: "migrate", the GPU or -1 for the host, and the bytes
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda/api.h"
#include "hidden.h"
#include "threads.h"

#include "../../go_heap.h"

#define DECLARE(name, parameters, arguments) __attribute__((visibility("default"))) unsigned name parameters;
GB_CUDA_FUNCTIONS(DECLARE)

typedef unsigned long long u64;

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, NOT_FOUND = 500, LAUNCH_FAILED = 719 };
enum { GPUS = 2, MOST_SHARED = 96 << 10, MOST_ARRAYS = 64 };

struct CUctx_st { int gpu; size_t used; };
struct CUmod_st { char *ptx; };
struct CUevent_st { double ms; };
struct CUfunc_st {
	char *name;
	// Arguments past those that a kernel declares do no harm.
	void (*run)(u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64, u64);
	size_t words;
	unsigned shared;
};

static struct CUctx_st contexts[GPUS] = {{0, 0}, {1, 0}};
static __thread struct CUctx_st *current;
static struct { char *start; size_t bytes; int managed; } arrays[MOST_ARRAYS];
static double now;
static int copying; // a copy to the device may still be under way

#pragma GCC visibility push(default)
int test_driver_gpu(void) { return current ? current->gpu : -1; }
int test_driver_copying(void) { return copying; }
#pragma GCC visibility pop

static int setting(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

#define MEMORY ((size_t)setting("DRIVER_MEBIBYTES", 32) << 20)

static double milliseconds(const char *what) {
	char name[40];
	snprintf(name, sizeof name, "DRIVER_%s_US_%d", what, current->gpu);
	return setting(name, 1000 * (current->gpu + 1)) / 1e3;
}

static size_t unused(void) { return MEMORY - current->used - ((size_t)setting("DRIVER_HELD", 0) << 20) * current->gpu; }

static int faulty(const char *variable, const char *name) {
	const char *start = getenv(variable);
	return start && *start && strncmp(name, start, strlen(start)) == 0 && setting("DRIVER_FAULTY_GPU", current->gpu) == current->gpu;
}

static int idle(const char *name) {
	static int calls;
	return faulty("DRIVER_IDLE", name) && ++calls >= setting("DRIVER_IDLE_FROM", 1) && calls <= setting("DRIVER_IDLE_TO", calls);
}

#define MAY_FAIL \
	if (getenv("DRIVER_FAIL") && strcmp(getenv("DRIVER_FAIL"), __func__) == 0) \
		return LAUNCH_FAILED;
#define IN_CONTEXT \
	MAY_FAIL \
	if (!current) \
		return INVALID_CONTEXT;

// CUDA_VISIBLE_DEVICES may be empty, or name one GPU.
static int visible(void) {
	const char *list = getenv("CUDA_VISIBLE_DEVICES");
	return list ? *list != 0 : GPUS;
}

unsigned cuDriverGetVersion(int *version) { return *version = setting("DRIVER_VERSION", 12040), 0; }

unsigned cuGetErrorName(unsigned code, const char **name) {
	*name = code == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY" : code == LAUNCH_FAILED ? "CUDA_ERROR_LAUNCH_FAILED" : NULL;
	return *name ? 0 : INVALID_VALUE;
}

unsigned cuGetErrorString(unsigned code, const char **text) { return *text = code == OUT_OF_MEMORY ? "out of memory" : "made-up failure", 0; }

unsigned cuInit(unsigned flags) {
	MAY_FAIL
	if (getenv("DRIVER_STUB"))
		return GB_CUDA_ERROR_STUB_LIBRARY;
	return flags ? INVALID_VALUE : visible() ? 0 : GB_CUDA_ERROR_NO_DEVICE;
}

unsigned cuDeviceGetCount(int *count) { return *count = visible(), 0; }

unsigned cuDeviceGet(int *device, int ordinal) {
	*device = setting("CUDA_VISIBLE_DEVICES", ordinal);
	return ordinal < visible() ? 0 : INVALID_VALUE;
}

unsigned cuDeviceGetName(char *name, int room, int device) { return (void)device, snprintf(name, room, "Test GPU"), 0; }

unsigned cuDeviceGetPCIBusId(char *id, int room, int device) { return snprintf(id, room, "0000:0%d:00.0", setting("DRIVER_FIRST_BUS", 0) + device), 0; }

unsigned cuDeviceGetUuid(struct CUuuid_st *id, int device) { return memset(id, device + 1, 16), 0; }

unsigned cuDeviceTotalMem_v2(size_t *bytes, int device) { return (void)device, *bytes = MEMORY, 0; }

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device) {
	(void)device;
	switch (attribute) {
	case GB_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return *value = 1024, 0;
	case GB_CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return *value = 1500000, 0;
	case GB_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return *value = 2, 0;
	case GB_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return *value = 1000000, 0;
	case GB_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return *value = 400, 0; // a peak of 100 GB/s
	case GB_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return *value = 64 << 10, 0;
	case GB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return *value = setting("DRIVER_MAJOR", 8), 0;
	case GB_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return *value = 0, 0;
	case GB_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return *value = MOST_SHARED, 0;
	}
	return INVALID_VALUE;
}

unsigned cuDevicePrimaryCtxRetain(gb_cuda_context *context, int device) {
	MAY_FAIL
	return *context = &contexts[device], 0;
}

unsigned cuCtxSetCurrent(gb_cuda_context context) { return current = context, 0; }

unsigned cuCtxSynchronize(void) {
	IN_CONTEXT
	return copying = 0;
}

unsigned cuModuleLoadData(gb_cuda_module *module, const void *image) {
	IN_CONTEXT
	*module = malloc(sizeof **module);
	(*module)->ptx = strdup(image);
	return 0;
}

// A kernel must be both in the PTX, which tells how many arguments it takes, and in this library.
unsigned cuModuleGetFunction(gb_cuda_function *f, gb_cuda_module module, const char *name) {
	IN_CONTEXT
	char head[100];
	snprintf(head, sizeof head, ".entry %s(", name);
	const char *entry = strstr(module->ptx, head);
	void *run = dlsym(RTLD_DEFAULT, name);
	if (!entry || !run)
		return NOT_FOUND;
	*f = malloc(sizeof **f);
	**f = (struct CUfunc_st){strdup(name), run, 0, 48 << 10};
	for (const char *end = strchr(entry, ')'); (entry = strstr(entry + 1, ".param .u64")) && entry < end;)
		(*f)->words++;
	return 0;
}

unsigned cuFuncSetAttribute(gb_cuda_function f, unsigned attribute, int value) {
	if (attribute != GB_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > MOST_SHARED)
		return INVALID_VALUE;
	return f->shared = value, 0;
}

unsigned cuMemGetInfo_v2(size_t *available, size_t *total) {
	IN_CONTEXT
	return *available = unused(), *total = MEMORY, 0;
}

static size_t whole_pages(size_t bytes) { return (bytes + getpagesize() - 1) / getpagesize() * getpagesize(); }

// An array holds rubbish, and ends at a page that faults.
static unsigned allocate(gb_cuda_pointer *p, size_t bytes, int managed) {
	if (bytes == 0)
		return INVALID_VALUE;
	bytes = (bytes + 7) / 8 * 8;
	for (int i = 0; i < MOST_ARRAYS && bytes <= unused(); i++) {
		if (arrays[i].start)
			continue;
		size_t room = whole_pages(bytes);
		char *mapping = mmap(NULL, room + getpagesize(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (mapping == MAP_FAILED || mprotect(mapping + room, getpagesize(), PROT_NONE) != 0)
			break;
		arrays[i].start = memset(mapping + room - bytes, 0xa5, bytes), arrays[i].bytes = bytes, arrays[i].managed = managed;
		current->used += bytes;
		return *p = (gb_cuda_pointer)arrays[i].start | HIDDEN, 0;
	}
	return OUT_OF_MEMORY;
}

unsigned cuMemAlloc_v2(gb_cuda_pointer *p, size_t bytes) {
	IN_CONTEXT
	return allocate(p, bytes, 0);
}

unsigned cuMemAllocManaged(gb_cuda_pointer *p, size_t bytes, unsigned flags) {
	IN_CONTEXT
	return flags == GB_CU_MEM_ATTACH_GLOBAL ? allocate(p, bytes, 1) : INVALID_VALUE;
}

unsigned cuMemFree_v2(gb_cuda_pointer p) {
	IN_CONTEXT
	for (int i = 0; i < MOST_ARRAYS; i++) {
		if (!is_hidden(p) || arrays[i].start != reveal(p))
			continue;
		size_t bytes = arrays[i].bytes, room = whole_pages(bytes);
		munmap(arrays[i].start + bytes - room, room + getpagesize());
		arrays[i].start = NULL, current->used -= bytes;
		return 0;
	}
	return INVALID_VALUE;
}

unsigned cuMemHostRegister_v2(void *p, size_t bytes, unsigned flags) {
	IN_CONTEXT
	return p && bytes && !flags ? 0 : INVALID_VALUE;
}

unsigned cuMemHostUnregister(void *p) { return p ? 0 : INVALID_VALUE; }

// on_device returns the number of the array that holds the bytes, from 1, or 0.
static int on_device(gb_cuda_pointer p, size_t bytes) {
	for (int i = 0; i < MOST_ARRAYS && is_hidden(p); i++)
		if (arrays[i].start && reveal(p) >= arrays[i].start && reveal(p) + bytes <= arrays[i].start + arrays[i].bytes)
			return i + 1;
	return 0;
}

static void note(const char *name, long a, long b) {
	FILE *log = getenv("DRIVER_LOG") ? fopen(getenv("DRIVER_LOG"), "a") : NULL;
	if (log) {
		fprintf(log, "%s %ld %ld\n", name, a, b);
		fclose(log);
	}
}

unsigned cuMemPrefetchAsync(gb_cuda_pointer p, size_t bytes, int device, gb_cuda_stream s) {
	IN_CONTEXT
	int array = on_device(p, bytes);
	if (s || !array || !arrays[array - 1].managed)
		return INVALID_VALUE;
	note("migrate", device, bytes);
	return copying = 1, 0;
}

unsigned cuMemcpyHtoD_v2(gb_cuda_pointer to, const void *from, size_t bytes) {
	IN_CONTEXT
	return on_device(to, bytes) && !in_go_heap(from) ? (memcpy(reveal(to), from, bytes), copying = 1, 0) : INVALID_VALUE;
}

unsigned cuMemcpyDtoH_v2(void *to, gb_cuda_pointer from, size_t bytes) {
	IN_CONTEXT
	return on_device(from, bytes) && !in_go_heap(to) ? (memcpy(to, reveal(from), bytes), copying = 0) : INVALID_VALUE;
}

unsigned cuMemcpyAsync(gb_cuda_pointer to, gb_cuda_pointer from, size_t bytes, gb_cuda_stream s) {
	IN_CONTEXT
	if (s || in_go_heap((void *)to) || in_go_heap((void *)from) || !(on_device(to, bytes) || on_device(from, bytes)))
		return INVALID_VALUE;
	if (!idle("copy"))
		memcpy(reveal(to), reveal(from), bytes - 8 * faulty("DRIVER_SKIP", "copy"));
	now += milliseconds("COPY");
	return 0;
}

unsigned cuLaunchKernel(gb_cuda_function f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
	unsigned shared, gb_cuda_stream s, void **params, void **extra) {
	IN_CONTEXT
	if (gx == 0 || gx >> 31 || bx == 0 || bx > 1024 || gy * gz * by * bz != 1 || shared > f->shared || s || params ||
		extra[0] != (void *)GB_CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT || extra[2] != (void *)GB_CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT ||
		extra[4] || *(size_t *)extra[3] != 8 * f->words)
		return INVALID_VALUE;
	note(f->name, bx, shared);
	u64 a[12] = {0};
	memcpy(a, extra[1], 8 * f->words);
	for (size_t i = 0; i < f->words; i++)
		if (on_device(a[i], 0))
			a[i] = (u64)reveal(a[i]);
	int skip = faulty("DRIVER_SKIP", f->name);
	gridDim.x = gx, blockDim.x = bx;
	// Backwards, so that no check can count on the order of overlapping stores.
	for (blockIdx.x = idle(f->name) ? 0 : gx; blockIdx.x-- > 0;)
		for (threadIdx.x = bx; threadIdx.x-- > 0;)
			if (!skip || blockIdx.x || threadIdx.x)
				f->run(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]);
	if (faulty("DRIVER_STRAY", f->name))
		((u64 *)a[0])[1] += 1 << 20;
	now += strcmp(f->name, "hold") == 0 ? 1000 : milliseconds("LAUNCH");
	if (getenv("DRIVER_THREADS"))
		now += 1e-3 * llabs((long long)gx * bx - setting("DRIVER_THREADS", 0));
	return 0;
}

unsigned cuEventCreate(gb_cuda_event *e, unsigned flags) {
	IN_CONTEXT
	return *e = malloc(sizeof **e), flags ? INVALID_VALUE : 0;
}

unsigned cuEventRecord(gb_cuda_event e, gb_cuda_stream s) { return e->ms = now, s ? INVALID_VALUE : 0; }

unsigned cuEventSynchronize(gb_cuda_event e) {
	IN_CONTEXT
	return e ? 0 : INVALID_VALUE;
}

unsigned cuEventElapsedTime(float *ms, gb_cuda_event start, gb_cuda_event end) { return *ms = end->ms - start->ms, 0; }
