// For libraries that stand in for others, or lie in front of them, and refuse a buffer in Go's memory.
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

// in_go_heap knows Go's heap, which holds its stacks too, by the address in TEST_GO_HEAP. The test binary sets
// that as it starts. The heap grows from there. Go picks its place at random, so it may lie near malloc's heap,
// which ends at the program break.
static inline int in_go_heap(const void *buffer) {
	const char *known = getenv("TEST_GO_HEAP");
	return known && (uintptr_t)buffer >= (uintptr_t)sbrk(0) && llabs((intptr_t)buffer - strtoll(known, NULL, 0)) < 1LL << 31;
}
