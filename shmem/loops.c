// The timed loops. Each routine is expanded into a loop of its own, so that a sample holds nothing but
// the library's calls.

// A loop that straddles two cache lines adds up to 3% to a short put. cgo does not pass such a flag on.
#if defined __GNUC__ && !defined __clang__
#pragma GCC optimize("align-loops=64", "align-jumps=64")
#endif

#include "../cgo/clock.h"
#include "../cgo/monitor.h"
#include "binding.h"

// A loop repeats an operation. Over shared memory one takes some 40 cycles, so a single load around it shows
// in the figure. Each loop is therefore a function that keeps all that it needs in registers.
typedef void loop(gb_shmem_op *op, int times);

// afresh keeps the compiler from holding a product of n across calls. It has no register left for one, and
// would load an argument from the stack instead, which adds 2% to a strided get.
static inline size_t afresh(size_t n) {
	__asm__ volatile("" : "+r"(n));
	return n;
}

// TRANSFER defines the loops of a call that is completed each time, and of windows that walk through both buffers.
#define TRANSFER(call, width, stride, complete, ...) \
	static void call##_alone(gb_shmem_op *op, int times) { \
		const gb_shmem_op o = *op; \
		for (; times > 0; times--) { \
			sh.call(o.dest, o.source, __VA_ARGS__, o.target); \
			complete; \
		} \
	} \
	static void call##_windows(gb_shmem_op *op, int times) { \
		const gb_shmem_op o = *op; \
		const size_t bytes = o.elements * width; \
		for (void *const end = o.dest + o.window * bytes; times > 0; times--) { \
			for (void *to = o.dest, *from = o.source; to != end; to += bytes, from += afresh(bytes) * stride) \
				sh.call(to, from, __VA_ARGS__, o.target); \
			complete; \
		} \
	}

// X(routine, bytewise, typed, stride, complete, arguments between the source and the PE). A blocking get is complete when it returns.
#define TRANSFERS(X) \
	X(GB_PUT, putmem, long_put, 1, sh.quiet(), o.elements) \
	X(GB_GET, getmem, long_get, 1, , o.elements) \
	X(GB_PUT_NBI, putmem_nbi, long_put_nbi, 1, sh.quiet(), o.elements) \
	X(GB_GET_NBI, getmem_nbi, long_get_nbi, 1, sh.quiet(), o.elements) \
	X(GB_PUT_SIGNAL, putmem_signal, long_put_signal, 1, sh.quiet(), o.elements, o.work, 1, sh.signal_add) \
	X(GB_PUT_SIGNAL_NBI, putmem_signal_nbi, long_put_signal_nbi, 1, sh.quiet(), o.elements, o.work, 1, sh.signal_add) \
	X(GB_IPUT, iput8, long_iput, o.stride, sh.quiet(), 1, o.stride, o.elements) \
	X(GB_IGET, iget8, long_iget, o.stride, , 1, o.stride, o.elements)

#define BOTH_WIDTHS(routine, bytewise, typed, ...) TRANSFER(bytewise, 1, __VA_ARGS__) TRANSFER(typed, sizeof(long), __VA_ARGS__)
TRANSFERS(BOTH_WIDTHS)

// ATOMIC sums what a call returns, for the check.
#define ATOMIC(type, routine, name, ...) \
	static void type##_##name(gb_shmem_op *op, int times) { \
		const gb_shmem_op o = *op; \
		type *const word = o.dest; \
		unsigned type operand = o.operand; \
		uint64_t fetched = o.fetched, swapped = o.swapped; \
		for (; times > 0; times--) { \
			__VA_ARGS__; \
		} \
		op->operand = operand, op->fetched = fetched, op->swapped = swapped; \
	}

#define BITWISE(X, type, OP, op) \
	X(type, GB_##OP, op, sh.u##type##_atomic_##op((unsigned type *)word, operand, o.target); sh.quiet()) \
	X(type, GB_FETCH_##OP, fetch_##op, fetched += sh.u##type##_atomic_fetch_##op((unsigned type *)word, operand, o.target))

// X(type, routine, name, body). An atomic that fetches is complete when it returns. The word of a compare_swap only
// grows, so a value from its past counts as a swap, which the check then misses in the word.
#define ATOMICS(X, type) \
	BITWISE(X, type, AND, and) BITWISE(X, type, OR, or) BITWISE(X, type, XOR, xor) \
	X(type, GB_ADD, add, sh.type##_atomic_add(word, operand, o.target); sh.quiet()) \
	X(type, GB_INC, inc, sh.type##_atomic_inc(word, o.target); sh.quiet()) \
	X(type, GB_SET, set, sh.type##_atomic_set(word, ++operand, o.target); sh.quiet()) \
	X(type, GB_FETCH, fetch, fetched += sh.type##_atomic_fetch(word, o.target)) \
	X(type, GB_FETCH_NBI, fetch_nbi, type *local = o.source; \
		*local = 0; sh.type##_atomic_fetch_nbi(local, word, o.target); sh.quiet(); fetched += *local) \
	X(type, GB_FETCH_ADD, fetch_add, fetched += sh.type##_atomic_fetch_add(word, operand, o.target)) \
	X(type, GB_FETCH_INC, fetch_inc, fetched += sh.type##_atomic_fetch_inc(word, o.target)) \
	X(type, GB_SWAP, swap, fetched += sh.type##_atomic_swap(word, ++operand, o.target)) \
	X(type, GB_COMPARE_SWAP, compare_swap, unsigned type old = sh.type##_atomic_compare_swap(word, operand, operand + 1, o.target); \
		const int done = (type)(old - operand) <= 0; swapped += done; operand = old + done)

ATOMICS(ATOMIC, int)
ATOMICS(ATOMIC, long)

static void barriers(gb_shmem_op *op, int times) {
	for (; times > 0; times--)
		sh.barrier_all();
}

// loops are by routine, by whether the elements are longs, and by whether there is a window.
static loop *const loops[][2][2] = {
#define TRANSFER_ROW(routine, bytewise, typed, ...) [routine] = {{bytewise##_alone, bytewise##_windows}, {typed##_alone, typed##_windows}},
#define ATOMIC_ROW(type, routine, name, ...) [routine] = {{int_##name, int_##name}, {long_##name, long_##name}},
	TRANSFERS(TRANSFER_ROW)
	ATOMICS(ATOMIC_ROW, )
	[GB_BARRIER_ALL] = {{barriers, barriers}, {barriers, barriers}},
};

// time_batches reads the clock once between samples. Only the last sample pays for the shift, with one more call.
static void time_batches(gb_shmem_op *op, double *seconds, int samples, int batch, size_t shift) {
	loop *const repeat = loops[op->routine][op->width == sizeof(long)][op->window > 0];
	void **const shifted = op->routine >= GB_ADD ? &op->dest : &op->source;
	const int shifted_sample = shift ? samples - 1 : -1;
	int64_t last = gb_now();
	for (int sample = 0; sample < samples; sample++) {
		if (sample != shifted_sample) {
			repeat(op, batch);
		} else {
			repeat(op, batch - 1);
			*shifted += shift;
			repeat(op, 1);
		}
		int64_t now = gb_now();
		seconds[sample] = (now - last) * 1e-9;
		last = now;
	}
}

// SOURCE is that of one run of one sample.
#define SOURCE (op->source + (sample == samples - 1 && run == batch - 1 ? shift : 0))

// time_overlap keeps the core out of the library between the start of a put and its quiet. The phases
// share their readings of the clock, so they add up to the sample.
static void time_overlap(gb_shmem_op *op, double *seconds, int samples, int batch, size_t shift) {
	int64_t starting = 0, computing = 0, waiting = 0, done = gb_now();
	for (int sample = 0; sample < samples; sample++) {
		const int64_t first = done;
		for (int run = 0; run < batch; run++) {
			sh.putmem_nbi(op->dest, SOURCE, op->elements, op->target);
			int64_t started = gb_now(), computed = started;
			while (computed < started + op->compute)
				computed = gb_now();
			sh.quiet();
			starting += started - done, computing += computed - started;
			done = gb_now();
			waiting += done - computed;
		}
		seconds[sample] = (done - first) * 1e-9;
	}
	op->starting = starting, op->computing = computing, op->waiting = waiting;
}

// APART times each call by itself. The barrier keeps calls from overlapping, and is also what the
// specification asks for before a pSync array or a destination is used again.
#define APART(call) \
	for (int sample = 0; sample < samples; sample++) { \
		int64_t spent = 0; \
		for (int run = 0; run < batch; run++) { \
			int code = 0; \
			void *const source = (void *)afresh((size_t)SOURCE); /* worked out before the clock starts */ \
			sh.barrier_all(); \
			int64_t start = gb_now(); \
			call; \
			spent += gb_now() - start; \
			if (code != 0) \
				return code; \
		} \
		seconds[sample] = spent * 1e-9; \
	} \
	return 0

#define COLLECTIVE(routine, name, ...) \
	case routine: \
		switch (sh.teams ? op->width : -op->width) { \
		case 1: APART(code = sh.name##mem(sh.world, dest, source, __VA_ARGS__)); \
		case 4: APART(code = sh.int_##name(sh.world, dest, source, __VA_ARGS__)); \
		case 8: APART(code = sh.long_##name(sh.world, dest, source, __VA_ARGS__)); \
		case -4: APART(sh.name##32(dest, source, __VA_ARGS__, EVERY_PE, sync)); \
		case -8: APART(sh.name##64(dest, source, __VA_ARGS__, EVERY_PE, sync)); \
		} \
		break

static int time_collectives(const gb_shmem_op *op, double *seconds, int samples, int batch, size_t shift) {
	void *const dest = op->dest;
	const size_t n = op->elements;
	long *const sync = sh.control->timed_sync;
	switch (op->routine) {
		COLLECTIVE(GB_BROADCAST, broadcast, n, 0);
		COLLECTIVE(GB_COLLECT, collect, n);
		COLLECTIVE(GB_FCOLLECT, fcollect, n);
		COLLECTIVE(GB_ALLTOALL, alltoall, n);
		COLLECTIVE(GB_ALLTOALLS, alltoalls, 1, op->stride, n);
	case GB_REDUCE:
		switch (sh.teams ? op->width : -op->width) {
		case 1: APART(code = sh.uchar_sum_reduce(sh.world, dest, source, n));
		case 4: APART(code = sh.float_sum_reduce(sh.world, dest, source, n));
		case 8: APART(code = sh.long_sum_reduce(sh.world, dest, source, n));
		case -4: APART(sh.float_sum_to_all(dest, source, n, EVERY_PE, op->work, sync));
		case -8: APART(sh.long_sum_to_all(dest, source, n, EVERY_PE, op->work, sync));
		}
	}
	return -1;
}

static int time_any(gb_shmem_op *op, double *seconds, int samples, int batch, size_t shift) {
	if (op->routine >= GB_BROADCAST && op->routine <= GB_REDUCE)
		return time_collectives(op, seconds, samples, batch, shift);
	if (op->target >= 0 || op->routine == GB_BARRIER_ALL)
		(op->compute > 0 ? time_overlap : time_batches)(op, seconds, samples, batch, shift);
	return 0;
}

int gb_shmem_time(gb_shmem_op *op, double *seconds, int samples, int batch) {
	double dropped;
	gb_outwait_monitor();
	sh.barrier_all();
	int code = op->lead_in ? time_any(op, &dropped, 1, op->lead_in, 0) : 0;
	if (code == 0)
		code = time_any(op, seconds, samples, batch, op->last_shift);
	// A target waits here, inside the library, which may need its help to make progress.
	if (code == 0)
		sh.barrier_all();
	return code;
}
