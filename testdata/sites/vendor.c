// Makes MPICH, to which it is linked, behave at start-up as a vendor's library does. Build it with one of
// -DCRAY, -DMVAPICH and -DINTEL; or with -DGTL for Cray's GPU transport layer.
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef GTL
int gtl_is_linked = 1;
#else

#if defined CRAY
#define VERSION "MPI VERSION    : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)"
// A weak reference is bound as the library loads, so a GTL that comes later is too late.
extern int gtl_is_linked __attribute__((weak));

static void start(void) {
	const char *gpu = getenv("MPICH_GPU_SUPPORT_ENABLED");
	if (gpu && atoi(gpu) && !&gtl_is_linked) {
		fputs("GPU support is requested without a GTL\n", stderr);
		exit(255);
	}
}

#elif defined MVAPICH
#define VERSION "MVAPICH2 Version      :\t2.3.7"
void *__libc_malloc(size_t);
static volatile int malloc_is_ours;

void *malloc(size_t bytes) {
	malloc_is_ours = 1;
	return __libc_malloc(bytes);
}

static void start(void) {
	free(strdup("which malloc does libc call?"));
	fprintf(stderr, "registration cache %s\n", malloc_is_ours ? "on" : "off");
}

#else
#define VERSION "Intel(R) MPI Library 2021.11 for Linux* OS"
static void start(void) {}
#endif

int PMPI_Init_thread(int *, char ***, int, int *);

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
	start();
	return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Get_library_version(char *text, int *length) {
	*length = strlen(strcpy(text, VERSION));
	return 0;
}
#endif
