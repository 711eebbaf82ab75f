// A library for LD_PRELOAD that times a bare loop of shmem_putmem and shmem_quiet on 8 bytes, in the
// launch of the program under it and on the same cores. Launches differ by more than loops do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <shmem.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { PAGE = 4096, PUTS = 200000 };

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec * 1e-9;
}

// gobench frees its buffers straight after the last size, while it is still pinned.
void shmem_free(void *block) {
	char *source = (char *)block + -(uintptr_t)block % PAGE, *dest = source + PAGE;
	double start = 0;
	for (int pass = 0; pass < 2 && shmem_my_pe() == 0; pass++) {
		start = now();
		for (int i = 0; i < PUTS; i++) {
			shmem_putmem(dest, source, 8, 1);
			shmem_quiet();
		}
	}
	if (shmem_my_pe() == 0)
		printf("bare %.5f\n", (now() - start) / PUTS * 1e6);
	shmem_barrier_all();
	((void (*)(void *))dlsym(RTLD_NEXT, "shmem_free"))(block);
}
