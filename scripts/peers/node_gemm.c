// Times C = A*B in a CBLAS library as gobench gemm does, and prints the mean Gflop/s of each type.
// Usage: node_gemm N SAMPLES
#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + 1e-9 * t.tv_nsec;
}

// The matrices get huge pages, as gobench's do.
static void *allocate(size_t bytes) {
	const size_t huge = 2 << 20;
	bytes = (bytes + huge - 1) / huge * huge;
	void *block = aligned_alloc(huge, bytes);
	if (!block) exit(1);
	madvise(block, bytes, MADV_HUGEPAGE);
	return block;
}

// The first two passes are the warm-up.
#define MEASURE(name, type, gemm) do { \
	size_t size = (size_t)n * n; \
	type *a = allocate(3 * size * sizeof(type)), *b = a + size, *c = b + size; \
	for (size_t i = 0; i < 3 * size; i++) a[i] = 2 * drand48() - 1; \
	double start = 0; \
	for (int pass = -2; pass < samples; pass++) { \
		if (pass == 0) start = now(); \
		gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n); \
	} \
	printf(name " %.2f\n", 2e-9 * size * n * samples / (now() - start)); \
	free(a); \
} while (0)

int main(int argc, char **argv) {
	if (argc != 3) return 2;
	int n = atoi(argv[1]), samples = atoi(argv[2]);
	MEASURE("gemm_float64", double, cblas_dgemm);
	MEASURE("gemm_float32", float, cblas_sgemm);
	return 0;
}
