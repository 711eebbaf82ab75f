// Spatter's five kernels. They apply a pattern of `length` entries (j) `count` times (i).
//
// Neighbouring threads take neighbouring entries and run on into the next application, so blocks are
// full whatever the length. A tile of rows*length threads covers `rows` applications at once, and then
// steps on by that many, `depth` times in all. A thread so keeps its entry, and divides only once.
#define SPATTER_PARAMETERS \
	u64 *__restrict__ to, const u64 *__restrict__ from, const u64 *__restrict__ pattern, const u64 *__restrict__ second, \
	u64 delta, u64 second_delta, u64 length, u64 count, u64 wrap, u64 rows, u64 depth

// A thread's walk is entry j of the applications i, i+rows, ... before `end`.
typedef struct { u64 j, i, end; } walk;

HELPER walk walk_of(u64 length, u64 count, u64 rows, u64 depth) {
	u64 t = thread_index(), row = t / length, tile = row / rows, end = (tile + 1) * rows * depth;
	walk w = {t - row * length, tile * rows * (depth - 1) + row, end < count ? end : count};
	return w;
}

// IN_FLIGHT is how many loads a thread issues before it needs the first.
enum { IN_FLIGHT = 4 };

HELPER void store(u64 *to, u64 value, int atomic) {
	if (atomic)
		atomicExch(to, value);
	else
		*to = value;
}

HELPER u64 sum_walk(const u64 *__restrict__ sparse, walk w, u64 delta, u64 rows) {
	u64 sum = 0, step = delta * rows, at = delta * w.i;
	for (; w.i + (IN_FLIGHT - 1) * rows < w.end; w.i += IN_FLIGHT * rows)
		for (int k = 0; k < IN_FLIGHT; k++, at += step)
			sum += sparse[at];
	for (; w.i < w.end; w.i += rows, at += step)
		sum += sparse[at];
	return sum;
}

HELPER void scatter_walk(u64 *__restrict__ sparse, const u64 *__restrict__ dense, walk w, u64 delta, u64 length, u64 wrap, u64 rows, int atomic) {
	u64 step = delta * rows, at = delta * w.i;
	if (wrap == 1) {
		for (u64 value = dense[w.j]; w.i < w.end; w.i += rows, at += step)
			store(sparse + at, value, atomic);
		return;
	}
	for (u64 slot = w.i % wrap, turn = rows % wrap; w.i < w.end; w.i += rows, at += step) {
		store(sparse + at, dense[w.j + length * slot], atomic);
		slot += turn;
		slot -= slot < wrap ? 0 : wrap;
	}
}

HELPER void move_walk(u64 *__restrict__ to, const u64 *__restrict__ from, walk w, u64 to_delta, u64 from_delta, u64 rows, int atomic) {
	for (; w.i + (IN_FLIGHT - 1) * rows < w.end; w.i += IN_FLIGHT * rows) {
		u64 values[IN_FLIGHT];
		for (int k = 0; k < IN_FLIGHT; k++)
			values[k] = from[from_delta * (w.i + k * rows)];
		for (int k = 0; k < IN_FLIGHT; k++)
			store(to + to_delta * (w.i + k * rows), values[k], atomic);
	}
	for (; w.i < w.end; w.i += rows)
		store(to + to_delta * w.i, from[from_delta * w.i], atomic);
}

// A gather stores nothing but its tally, in `to`. In the multi kernels, `second` is the inner pattern.
#define GATHER(name, OFFSET) \
	KERNEL spatter_##name(SPATTER_PARAMETERS) { \
		walk w = walk_of(length, count, rows, depth); \
		tally(to, sum_walk(from + OFFSET, w, delta, rows)); \
	}

#define SCATTER(name, OFFSET, atomic) \
	KERNEL spatter_##name(SPATTER_PARAMETERS) { \
		walk w = walk_of(length, count, rows, depth); \
		scatter_walk(to + OFFSET, from, w, delta, length, wrap, rows, atomic); \
	}

// In gs, `pattern` and `delta` are the scatter's, and the second ones the gather's.
#define GS(name, atomic) \
	KERNEL spatter_##name(SPATTER_PARAMETERS) { \
		walk w = walk_of(length, count, rows, depth); \
		move_walk(to + pattern[w.j], from + second[w.j], w, delta, second_delta, rows, atomic); \
	}

GATHER(gather, pattern[w.j])
GATHER(multigather, pattern[second[w.j]])
SCATTER(scatter, pattern[w.j], 0)
SCATTER(scatter_atomic, pattern[w.j], 1)
SCATTER(multiscatter, pattern[second[w.j]], 0)
SCATTER(multiscatter_atomic, pattern[second[w.j]], 1)
GS(gs, 0)
GS(gs_atomic, 1)
