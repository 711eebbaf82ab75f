// The part of the CUDA driver API that gobench uses, declared here so that building needs no toolkit.
// A test compares every row with cuda.h. Its enumerations are written as unsigned.
#ifndef GOBENCH_CUDA_API_H
#define GOBENCH_CUDA_API_H

#include <stddef.h>

typedef unsigned long long gb_cuda_pointer;
typedef struct CUctx_st *gb_cuda_context;
typedef struct CUmod_st *gb_cuda_module;
typedef struct CUfunc_st *gb_cuda_function;
typedef struct CUevent_st *gb_cuda_event;
typedef struct CUstream_st *gb_cuda_stream;
struct CUuuid_st; // 16 bytes

// F(symbol, parameters, arguments). Each returns 0 or an error code.
#define GB_CUDA_FUNCTIONS(F) \
	F(cuDriverGetVersion, (int *version), (version)) \
	F(cuGetErrorName, (unsigned code, const char **name), (code, name)) \
	F(cuGetErrorString, (unsigned code, const char **text), (code, text)) \
	F(cuInit, (unsigned flags), (flags)) \
	F(cuDeviceGetCount, (int *count), (count)) \
	F(cuDeviceGet, (int *device, int ordinal), (device, ordinal)) \
	F(cuDeviceGetName, (char *name, int room, int device), (name, room, device)) \
	F(cuDeviceGetPCIBusId, (char *id, int room, int device), (id, room, device)) \
	F(cuDeviceGetUuid, (struct CUuuid_st *id, int device), (id, device)) \
	F(cuDeviceGetAttribute, (int *value, unsigned attribute, int device), (value, attribute, device)) \
	F(cuDeviceTotalMem_v2, (size_t *bytes, int device), (bytes, device)) \
	F(cuDevicePrimaryCtxRetain, (gb_cuda_context *context, int device), (context, device)) \
	F(cuCtxSetCurrent, (gb_cuda_context context), (context)) \
	F(cuCtxSynchronize, (void), ()) \
	F(cuModuleLoadData, (gb_cuda_module *module, const void *image), (module, image)) \
	F(cuModuleGetFunction, (gb_cuda_function *f, gb_cuda_module module, const char *name), (f, module, name)) \
	F(cuFuncSetAttribute, (gb_cuda_function f, unsigned attribute, int value), (f, attribute, value)) \
	F(cuMemGetInfo_v2, (size_t *available, size_t *total), (available, total)) \
	F(cuMemAlloc_v2, (gb_cuda_pointer *p, size_t bytes), (p, bytes)) \
	F(cuMemAllocManaged, (gb_cuda_pointer *p, size_t bytes, unsigned flags), (p, bytes, flags)) \
	F(cuMemPrefetchAsync, (gb_cuda_pointer p, size_t bytes, int device, gb_cuda_stream s), (p, bytes, device, s)) \
	F(cuMemFree_v2, (gb_cuda_pointer p), (p)) \
	F(cuMemHostRegister_v2, (void *p, size_t bytes, unsigned flags), (p, bytes, flags)) \
	F(cuMemHostUnregister, (void *p), (p)) \
	F(cuMemcpyHtoD_v2, (gb_cuda_pointer to, const void *from, size_t bytes), (to, from, bytes)) \
	F(cuMemcpyDtoH_v2, (void *to, gb_cuda_pointer from, size_t bytes), (to, from, bytes)) \
	F(cuMemcpyAsync, (gb_cuda_pointer to, gb_cuda_pointer from, size_t bytes, gb_cuda_stream s), (to, from, bytes, s)) \
	F(cuLaunchKernel, (gb_cuda_function f, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, \
		unsigned shared, gb_cuda_stream s, void **params, void **extra), (f, gx, gy, gz, bx, by, bz, shared, s, params, extra)) \
	F(cuEventCreate, (gb_cuda_event *e, unsigned flags), (e, flags)) \
	F(cuEventRecord, (gb_cuda_event e, gb_cuda_stream s), (e, s)) \
	F(cuEventSynchronize, (gb_cuda_event e), (e)) \
	F(cuEventElapsedTime, (float *ms, gb_cuda_event start, gb_cuda_event end), (ms, start, end))

// K(name, value), as in cuda.h.
#define GB_CUDA_CONSTANTS(K) \
	K(CUDA_ERROR_STUB_LIBRARY, 34) \
	K(CUDA_ERROR_NO_DEVICE, 100) \
	K(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
	K(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13) \
	K(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
	K(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36) \
	K(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37) \
	K(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
	K(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
	K(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
	K(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
	K(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
	K(CU_MEM_ATTACH_GLOBAL, 1) \
	K(CU_DEVICE_CPU, -1) \
	K(CU_LAUNCH_PARAM_END_AS_INT, 0) \
	K(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1) \
	K(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)

#define GB_CUDA_CONSTANT(name, value) GB_##name = value,
enum { GB_CUDA_CONSTANTS(GB_CUDA_CONSTANT) };

#endif
