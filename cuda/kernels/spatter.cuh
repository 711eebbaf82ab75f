// Spatter's five kernels. They apply a pattern of `length` entries (j) `count` times (i), at base i or,
// if there is an order, at base order[i].
//
// Neighbouring threads take neighbouring entries and run on into the next application, so blocks are
// full whatever the length. A tile of rows*length threads covers `rows` applications at once, and then
// steps on by that many, `depth` times in all. A thread so keeps its entry, and divides only at first.
#define SPATTER_PARAMETERS \
	u64 *__restrict__ to, const u64 *__restrict__ from, const u64 *__restrict__ pattern, const u64 *__restrict__ second, \
	const unsigned *__restrict__ order, u64 delta, u64 second_delta, u64 length, u64 count, u64 wrap, u64 rows, u64 depth

// spatter_fill gives each element of a source its position, plus a first value.
KERNEL spatter_fill(double *array, u64 n, u64 first_bits) {
	for (u64 i = thread_index(); i < n; i += thread_count())
		array[i] = __longlong_as_double(first_bits) + (double)i;
}

// A thread's walk is entry j of the applications i, i+rows, ... before `end`.
typedef struct { u64 j, i, rows, end; } walk;

HELPER walk walk_of(u64 length, u64 count, u64 rows, u64 depth) {
	u64 t = thread_index(), row = t / length, tile = row / rows, end = (tile + 1) * rows * depth;
	walk w = {t - row * length, tile * rows * (depth - 1) + row, rows, end < count ? end : count};
	return w;
}

// IN_FLIGHT is how many loads a thread issues before it needs the first.
enum { IN_FLIGHT = 4 };

// BASE is that of the application k steps ahead. A walk is compiled once with an order and once without.
#define BASE(k) (order ? order[w.i + (k) * w.rows] : w.i + (k) * w.rows)
#define EITHER_ORDER(walker, ...) (order ? walker(order, __VA_ARGS__) : walker(0, __VA_ARGS__))

HELPER void store(u64 *to, u64 value, int atomic) {
	if (atomic)
		atomicExch(to, value);
	else
		*to = value;
}

HELPER u64 sum_walk(const unsigned *__restrict__ order, const u64 *__restrict__ sparse, walk w, u64 delta) {
	u64 sum = 0;
	for (; w.i + (IN_FLIGHT - 1) * w.rows < w.end; w.i += IN_FLIGHT * w.rows)
		for (int k = 0; k < IN_FLIGHT; k++)
			sum += sparse[delta * BASE(k)];
	for (; w.i < w.end; w.i += w.rows)
		sum += sparse[delta * BASE(0)];
	return sum;
}

HELPER void scatter_walk(const unsigned *__restrict__ order, u64 *__restrict__ sparse, const u64 *__restrict__ dense, walk w,
	u64 delta, u64 length, u64 wrap, int atomic) {
	if (wrap == 1) {
		for (u64 value = dense[w.j]; w.i < w.end; w.i += w.rows)
			store(sparse + delta * BASE(0), value, atomic);
		return;
	}
	for (u64 slot = w.i % wrap, turn = w.rows % wrap; w.i < w.end; w.i += w.rows) {
		store(sparse + delta * BASE(0), dense[w.j + length * slot], atomic);
		slot += turn;
		slot -= slot < wrap ? 0 : wrap;
	}
}

HELPER void move_walk(const unsigned *__restrict__ order, u64 *__restrict__ to, const u64 *__restrict__ from, walk w,
	u64 to_delta, u64 from_delta, int atomic) {
	for (; w.i + (IN_FLIGHT - 1) * w.rows < w.end; w.i += IN_FLIGHT * w.rows) {
		u64 values[IN_FLIGHT];
		for (int k = 0; k < IN_FLIGHT; k++)
			values[k] = from[from_delta * BASE(k)];
		for (int k = 0; k < IN_FLIGHT; k++)
			store(to + to_delta * BASE(k), values[k], atomic);
	}
	for (; w.i < w.end; w.i += w.rows)
		store(to + to_delta * BASE(0), from[from_delta * BASE(0)], atomic);
}

// A gather stores nothing but its tally, in `to`. In the multi kernels, `second` is the inner pattern.
#define GATHER(name, OFFSET) \
	KERNEL spatter_##name(SPATTER_PARAMETERS) { \
		walk w = walk_of(length, count, rows, depth); \
		tally(to, EITHER_ORDER(sum_walk, from + OFFSET, w, delta)); \
	}

#define SCATTER(name, OFFSET, atomic) \
	KERNEL spatter_##name(SPATTER_PARAMETERS) { \
		walk w = walk_of(length, count, rows, depth); \
		EITHER_ORDER(scatter_walk, to + OFFSET, from, w, delta, length, wrap, atomic); \
	}

// In gs, `pattern` and `delta` are the scatter's, and the second ones the gather's.
#define GS(name, atomic) \
	KERNEL spatter_##name(SPATTER_PARAMETERS) { \
		walk w = walk_of(length, count, rows, depth); \
		EITHER_ORDER(move_walk, to + pattern[w.j], from + second[w.j], w, delta, second_delta, atomic); \
	}

GATHER(gather, pattern[w.j])
GATHER(multigather, pattern[second[w.j]])
SCATTER(scatter, pattern[w.j], 0)
SCATTER(scatter_atomic, pattern[w.j], 1)
SCATTER(multiscatter, pattern[second[w.j]], 0)
SCATTER(multiscatter_atomic, pattern[second[w.j]], 1)
GS(gs, 0)
GS(gs_atomic, 1)
