#define _GNU_SOURCE
#include "calls.h"

#include <dlfcn.h>

#define DEFINE(name, parameters, arguments) \
	static unsigned (*name) parameters; \
	unsigned gb_##name parameters { return name arguments; }
GB_CUDA_FUNCTIONS(DEFINE)

const char *gb_cuda_bind(void) {
	const char *missing = NULL;
#define BIND(name, parameters, arguments) \
	if (!(name = dlsym(RTLD_DEFAULT, #name)) && !missing) \
		missing = #name;
	GB_CUDA_FUNCTIONS(BIND)
	// Only the second version, of CUDA 11.4, tells the MIG instances of one card apart.
	void *uuid = dlsym(RTLD_DEFAULT, "cuDeviceGetUuid_v2");
	if (uuid)
		cuDeviceGetUuid = uuid;
	return missing;
}

unsigned gb_cuda_issue(gb_cuda_work *w) {
	if (!w->function)
		return cuMemcpyAsync(w->word[0], w->word[1], w->word[2], NULL);
	size_t bytes = w->words * sizeof w->word[0];
	void *extra[] = {
		(void *)GB_CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, w->word,
		(void *)GB_CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, &bytes,
		(void *)GB_CU_LAUNCH_PARAM_END_AS_INT,
	};
	return cuLaunchKernel(w->function, w->blocks, 1, 1, w->threads, 1, 1, w->shared, NULL, NULL, extra);
}

#define TRY(call) \
	do { \
		unsigned code = (call); \
		if (code) \
			return code; \
	} while (0)

unsigned gb_cuda_time(gb_cuda_work *work, gb_cuda_work *lead, gb_cuda_event start, gb_cuda_event end, double *seconds, size_t n, int batch) {
	for (size_t sample = 0; sample < n; sample++) {
		if (lead)
			TRY(gb_cuda_issue(lead));
		TRY(cuEventRecord(start, NULL));
		for (int i = 0; i < batch; i++)
			TRY(gb_cuda_issue(work));
		TRY(cuEventRecord(end, NULL));
		TRY(cuEventSynchronize(end));
		float ms;
		TRY(cuEventElapsedTime(&ms, start, end));
		seconds[sample] = ms / 1e3;
	}
	return 0;
}
