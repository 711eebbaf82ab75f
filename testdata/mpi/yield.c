// For LD_PRELOAD. MPICH never gives up its core while it polls UCX, so with more ranks than cores every
// message would wait for the end of a time slice.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker) {
	static unsigned (*progress)(void *), idle;
	if (!progress)
		progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
	unsigned events = progress(worker);
	if (!events && ++idle % 16 == 0)
		sched_yield();
	return events;
}
