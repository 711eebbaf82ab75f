// For LD_PRELOAD: makes a real MPI library take the test driver's addresses, as a CUDA-aware one takes a GPU's.
// build-aware lists, in calls.h, every function of the library that has a buffer.
//
//	AWARE_LOG=FILE  gets "init GPU" at the start, and "buffers GPU CALLS" at the end with the number of calls
//	                that had an address of the GPU. GPU is the current one, or -1
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "hidden.h"

int MPIX_Query_cuda_support(void) { return 1; }

static int ask_driver(const char *name, int otherwise) {
	int (*answer)(void) = dlsym(RTLD_DEFAULT, name);
	return answer ? answer() : otherwise;
}

static void note(const char *format, long calls) {
	FILE *log = getenv("AWARE_LOG") ? fopen(getenv("AWARE_LOG"), "a") : NULL;
	if (log) {
		fprintf(log, format, ask_driver("test_driver_gpu", -1), calls);
		fclose(log);
	}
}

static long calls;

int MPI_Init_thread(void *argc, void *argv, int wanted, int *provided) {
	note("init %d\n", 0);
	return ((int (*)(void *, void *, int, int *))dlsym(RTLD_NEXT, __func__))(argc, argv, wanted, provided);
}

int MPI_Finalize(void) {
	note("buffers %d %ld\n", calls);
	return ((int (*)(void))dlsym(RTLD_NEXT, __func__))();
}

// Every argument of MPI is an integer or a pointer, so one prototype serves all calls. Words past the last
// argument, and the upper half of an int, are rubbish that the library does not read.
typedef unsigned long long word;
typedef int call(word, word, word, word, word, word, word, word, word, word, word, word, word, word);

static int pass_on(call *next, word *a) {
	if (is_hidden(a[0]) || is_hidden(a[1])) {
		calls++;
		if (ask_driver("test_driver_copying", 0)) {
			fputs("the library got a buffer before the driver's copy was complete\n", stderr);
			abort();
		}
	}
	for (int i = 0; i < 14; i++)
		a[i] = (word)reveal(a[i]);
	return next(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]);
}

#define CALL(name) \
	int name(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l, word m, word n) { \
		static call *next; \
		return pass_on(next = next ?: dlsym(RTLD_NEXT, #name), (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n}); \
	}
#include "calls.h"
