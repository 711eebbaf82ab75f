// What Go calls: gb_NAME for each function of api.h, and the timed loop.
#include "api.h"

#define GB_CUDA_DECLARE(name, parameters, arguments) unsigned gb_##name parameters;
GB_CUDA_FUNCTIONS(GB_CUDA_DECLARE)

// gb_cuda_bind resolves every function that the loaded library has, and names the first that it lacks.
const char *gb_cuda_bind(void);

enum { GB_CUDA_MOST_ARGUMENTS = 12 };

// gb_cuda_work is a kernel with its arguments or, without a function, a copy of word[2] bytes from
// word[1] to word[0].
typedef struct {
	gb_cuda_function function;
	unsigned blocks, threads, shared;
	size_t words;
	unsigned long long word[GB_CUDA_MOST_ARGUMENTS];
} gb_cuda_work;

// gb_cuda_issue queues the work.
unsigned gb_cuda_issue(gb_cuda_work *work);

// gb_cuda_time takes n samples of `batch` pieces of work. `lead`, if not NULL, is queued before each
// sample's first event.
unsigned gb_cuda_time(gb_cuda_work *work, gb_cuda_work *lead, gb_cuda_event start, gb_cuda_event end, double *seconds, size_t n, int batch);
