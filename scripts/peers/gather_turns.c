// Preloaded into gather-bench's programs, so that they take short turns with gobench. Their loops and
// their timing stay as they are.
//
// For each size, such a program allocates its arrays, times 100 passes, and then times as many as should
// fill half a second. That is too long for two tools to meet the same noise.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { TRIAL_START, TRIAL_END, START, END, READINGS };

static int readings;  // of the clock, at this size
static size_t passes; // that make as many loads as a sample of gobench

// The trial seems to take so long that half a second holds those passes and no more.
int clock_gettime(clockid_t clock, struct timespec *time) {
	static int (*real)(clockid_t, struct timespec *);
	if (!real)
		real = dlsym(RTLD_NEXT, "clock_gettime");
	int reading = readings++;
	if (reading >= START)
		return real(clock, time);
	double seconds = reading == TRIAL_END ? 100 * 0.5 / (passes + 0.5) : 0;
	*time = (struct timespec){seconds, 1e9 * (seconds - (time_t)seconds)};
	return 0;
}

// Each size after the first waits for a line of input, and the end of the input ends the program. Arrays
// lie in huge pages, as gobench's do, unless PAGES is "own".
int posix_memalign(void **array, size_t alignment, size_t bytes) {
	if (readings == READINGS) {
		readings = passes = 0;
		fflush(stdout);
		if (getchar() == EOF)
			exit(0);
	}
	if (!passes) { // the first array holds twice what a pass loads
		size_t loads = bytes / sizeof(double) / 2, sample = 1 << 23;
		passes = loads < sample ? sample / loads : 1;
	}
	const char *pages = getenv("PAGES");
	if (pages && strcmp(pages, "own") == 0)
		return (*array = memalign(alignment, bytes)) ? 0 : ENOMEM;
	const size_t huge = 2 << 20;
	bytes = (bytes + huge - 1) / huge * huge;
	mallopt(M_MMAP_THRESHOLD, huge); // memory that malloc has used before may be in small pages already
	if (!(*array = memalign(huge, bytes)))
		return ENOMEM;
	madvise(*array, bytes, MADV_HUGEPAGE);
	return 0;
}
