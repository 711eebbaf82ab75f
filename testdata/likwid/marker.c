// A stand-in for LIKWID's marker calls, for machines without counters. Like the real library it writes
// its regions to $LIKWID_FILEPATH when it is closed: here "TAG thread N stays N" for each thread.
// Calls out of order abort. With REFUSE set, every thread but the first is refused.
#define _GNU_SOURCE
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if __has_include(<likwid.h>)
#include <likwid.h> // holds the definitions below against the real declarations
#endif

static struct region { pthread_t thread; char tag[100]; int inside, stays; } regions[256];
static int count, ready;
static pthread_t first;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct region *find(const char *tag, int add) {
	assert(ready && !strchr(tag, ' '));
	pthread_mutex_lock(&lock);
	struct region *r = regions;
	while (r < regions + count && !(pthread_equal(r->thread, pthread_self()) && !strcmp(r->tag, tag)))
		r++;
	if (r == regions + count) {
		assert(add && ++count < 256);
		r->thread = pthread_self();
		snprintf(r->tag, sizeof r->tag, "%s", tag);
	}
	pthread_mutex_unlock(&lock);
	return r;
}

void likwid_markerInit(void) {
	assert(!ready++);
	first = pthread_self();
	cpu_set_t all; // the real one moves the caller too
	memset(&all, 0xff, sizeof all);
	sched_setaffinity(0, sizeof all, &all);
}

int likwid_markerRegisterRegion(const char *tag) {
	if (getenv("REFUSE") && !pthread_equal(first, pthread_self()))
		return -EFAULT;
	find(tag, 1);
	return 0;
}

int likwid_markerStartRegion(const char *tag) {
	assert(!find(tag, 0)->inside++);
	return 0;
}

int likwid_markerStopRegion(const char *tag) {
	struct region *r = find(tag, 0);
	assert(r->inside--);
	r->stays++;
	return 0;
}

void likwid_markerClose(void) {
	FILE *out = fopen(getenv("LIKWID_FILEPATH"), "w");
	assert(out && ready--);
	for (int i = 0; i < count; i++) {
		assert(!regions[i].inside);
		fprintf(out, "%s thread %d stays %d\n", regions[i].tag, i, regions[i].stays);
	}
	fclose(out);
}
