// STREAM's four assignments.

// stream_fill gives an array its starting values, those of seed in package stream.
KERNEL stream_fill(double *array, u64 n, u64 first, u64 factor_bits) {
	for (u64 i = thread_index(); i < n; i += thread_count()) {
		u64 seed = 0x3ffull << 52 | (first + i + 1) * 0x9e3779b97f4a7c15ull >> 12;
		array[i] = __longlong_as_double(factor_bits) * __longlong_as_double(seed);
	}
}

#define COPY(x, y) ((void)(y), (x))
#define SCALE(x, y) ((void)(y), s * (x))
#define ADD(x, y) ((x) + (y))
#define TRIAD(x, y) ((x) + s * (y))

// A thread moves DEPTH pairs of elements, a block's width apart, and loads them all before it stores.
// The first thread also takes an odd last element.
#define STREAM(name, OP, DEPTH) \
	KERNEL stream_##name##_##DEPTH(double2 *__restrict__ dst, const double2 *__restrict__ x, const double2 *__restrict__ y, u64 n, u64 s_bits) { \
		double s = __longlong_as_double(s_bits); \
		u64 pairs = n / 2, first = (u64)blockIdx.x * blockDim.x * DEPTH + threadIdx.x; \
		double2 u[DEPTH], v[DEPTH]; \
		for (int k = 0; k < DEPTH; k++) { \
			u64 i = first + k * blockDim.x; \
			if (i < pairs) \
				u[k] = x[i], v[k] = y[i]; \
		} \
		for (int k = 0; k < DEPTH; k++) { \
			u64 i = first + k * blockDim.x; \
			if (i < pairs) { \
				double2 out = {OP(u[k].x, v[k].x), OP(u[k].y, v[k].y)}; \
				dst[i] = out; \
			} \
		} \
		if (first == 0 && n % 2) \
			dst[pairs].x = OP(x[pairs].x, y[pairs].x); \
	}

#define STREAM_DEPTHS(name, OP) STREAM(name, OP, 1) STREAM(name, OP, 2) STREAM(name, OP, 4)

STREAM_DEPTHS(copy, COPY)
STREAM_DEPTHS(scale, SCALE)
STREAM_DEPTHS(add, ADD)
STREAM_DEPTHS(triad, TRIAD)
