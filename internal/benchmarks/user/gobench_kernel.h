// The interface between gobench and a kernel of your own. A kernel is a shared library that defines
// gobench_kernel. Every thread of every rank runs it on a task of its own; gobench does the pinning,
// warm-up, timing, statistics and records. A kernel built for this version works with later releases.
#ifndef GOBENCH_KERNEL_H
#define GOBENCH_KERNEL_H

#include <stddef.h>

#define GOBENCH_KERNEL_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

// A parameter is the karg `some_name` and the flag `--some-name`.
typedef struct {
	const char *name; // lower-case letters, digits and _
	const char *help;
	double value;    // the default
	double min, max; // a max of 0 sets no bound
	int real;        // 0 if only whole numbers will do
} gobench_param;

typedef struct {
	// Given to the kernel:
	const double *params; // in the order in which they are declared
	int rank, ranks;
	int thread, threads; // within the rank
	void *memory;        // from setup on: memory_size bytes, page-aligned, for this thread alone

	// Set by plan:
	double memory_size; // a double, so that no product of parameters can overflow it
	double bytes;       // that one run moves, or 0
	double flops;       // that one run performs, or 0

	void *data; // the kernel's own; gobench does not touch it
} gobench_task;

// A function that returns text returns NULL if all is well, and otherwise what is wrong.
typedef struct {
	int version; // GOBENCH_KERNEL_VERSION
	const char *summary;
	const gobench_param *params; // ended by one without a name; may be NULL

	// plan says what the task needs and does, or refuses its parameters.
	const char *(*plan)(gobench_task *task);
	// setup gives the memory its first values. It is called again after the warm-up.
	const char *(*setup)(gobench_task *task);
	// run is what is timed. It is called many times.
	void (*run)(gobench_task *task);
	// check verifies the results of the runs since the last setup.
	const char *(*check)(gobench_task *task, long runs);
} gobench_kernel_type;

__attribute__((visibility("default"))) extern const gobench_kernel_type gobench_kernel;

#ifdef __cplusplus
}
#endif

#endif
