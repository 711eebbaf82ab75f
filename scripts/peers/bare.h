// How the bare loops are timed. They share no code with gobench's, and internal/testkit/bareloop calls them.
// bare_NAME runs n operations of so many bytes between two ranks, and returns the mean seconds of one,
// or 0 on a rank that does not time them. The includer defines BARRIER().
#include <time.h>

#define BARE(name) double bare_##name(char *out, char *in, int size, int n)

static inline double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + 1e-9 * t.tv_nsec;
}

// line_up lets the threads of the caller's runtime fall asleep, which a C program would not have.
static void line_up(void) {
	for (double end = now() + 350e-6; now() < end;) {
	}
	BARRIER();
}

// WHOLE reads the clock before the first operation and after the last.
#define WHOLE(...) ({ \
	line_up(); \
	double start = now(); \
	for (int i = 0; i < n; i++) { \
		__VA_ARGS__; \
	} \
	(now() - start) / n; \
})

// APART reads it around each, after a barrier that keeps it from overlapping the one before.
#define APART(...) ({ \
	long spent = 0; \
	struct timespec from, to; \
	line_up(); \
	for (int i = 0; i < n; i++) { \
		BARRIER(); \
		clock_gettime(CLOCK_MONOTONIC, &from); \
		__VA_ARGS__; \
		clock_gettime(CLOCK_MONOTONIC, &to); \
		spent += 1000000000 * (to.tv_sec - from.tv_sec) + to.tv_nsec - from.tv_nsec; \
	} \
	1e-9 * spent / n; \
})

// COMPUTE is the shortest computation of an overlap test, and so the one that hides least. It notes when it began.
#define COMPUTE ({ \
	struct timespec began, t; \
	clock_gettime(CLOCK_MONOTONIC, &began); \
	do \
		clock_gettime(CLOCK_MONOTONIC, &t); \
	while (t.tv_nsec == began.tv_nsec); \
})
