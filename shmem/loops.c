// The timed loops. Each routine is expanded into a loop of its own, so that a sample holds nothing but
// the library's calls.
#include "../cgo/clock.h"
#include "../cgo/monitor.h"
#include "binding.h"

// BATCHES times samples of `batch` runs of the body, with one reading of the clock between samples.
#define BATCHES(...) \
	do { \
		int64_t last = gb_now(); \
		for (int sample = 0; sample < samples; sample++) { \
			for (int run = 0; run < batch; run++) { \
				__VA_ARGS__; \
			} \
			int64_t now = gb_now(); \
			seconds[sample] = (now - last) * 1e-9; \
			last = now; \
		} \
	} while (0)

// TRANSFER times a call that uses `to` and `from`, alone or in windows that walk through both buffers,
// and then completed.
#define TRANSFER(call, complete) \
	if (window == 0) { \
		void *to = dest, *from = source; \
		BATCHES(call; complete); \
	} else { \
		BATCHES(void *to = dest, *from = source; \
			for (size_t slot = 0; slot < window; slot++, to += bytes, from += bytes * stride) call; \
			complete); \
	}

#define EITHER(routine, bytewise, typed, complete, ...) \
	case routine: \
		if (op->width == 1) { \
			TRANSFER(sh.bytewise(to, from, __VA_ARGS__), complete) \
		} else { \
			TRANSFER(sh.typed(to, from, __VA_ARGS__), complete) \
		} \
		break

static void time_transfers(const gb_shmem_op *op, double *seconds, int samples, int batch) {
	void *const dest = op->dest, *const source = op->source;
	const size_t n = op->elements, bytes = n * op->width, stride = op->stride, window = op->window;
	const int pe = op->target;
	switch (op->routine) { // a blocking get is complete when it returns
		EITHER(GB_PUT, putmem, long_put, sh.quiet(), n, pe);
		EITHER(GB_GET, getmem, long_get, , n, pe);
		EITHER(GB_PUT_NBI, putmem_nbi, long_put_nbi, sh.quiet(), n, pe);
		EITHER(GB_GET_NBI, getmem_nbi, long_get_nbi, sh.quiet(), n, pe);
		EITHER(GB_IPUT, iput8, long_iput, sh.quiet(), 1, stride, n, pe);
		EITHER(GB_IGET, iget8, long_iget, , 1, stride, n, pe);
	}
}

// time_overlap keeps the core out of the library between the start of a put and its quiet. The phases
// share their readings of the clock, so they add up to the sample.
static void time_overlap(gb_shmem_op *op, double *seconds, int samples, int batch) {
	int64_t starting = 0, computing = 0, waiting = 0, done = gb_now();
	for (int sample = 0; sample < samples; sample++) {
		const int64_t first = done;
		for (int run = 0; run < batch; run++) {
			sh.putmem_nbi(op->dest, op->source, op->elements, op->target);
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

static int time_collectives(const gb_shmem_op *op, double *seconds, int samples, int batch) {
	void *const dest = op->dest, *const source = op->source;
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

// An atomic that fetches is complete when it returns. What it returns is summed for the check.
#define ATOMICS(type) \
	static void time_##type##_atomics(gb_shmem_op *op, double *seconds, int samples, int batch) { \
		type *const word = op->dest, *const local = op->source; \
		const int pe = op->target; \
		unsigned type operand = op->operand, old; \
		uint64_t fetched = op->fetched, swapped = op->swapped; \
		switch (op->routine) { \
		case GB_ADD: BATCHES(sh.type##_atomic_add(word, operand, pe); sh.quiet()); break; \
		case GB_INC: BATCHES(sh.type##_atomic_inc(word, pe); sh.quiet()); break; \
		case GB_SET: BATCHES(sh.type##_atomic_set(word, ++operand, pe); sh.quiet()); break; \
		case GB_FETCH: BATCHES(fetched += sh.type##_atomic_fetch(word, pe)); break; \
		case GB_FETCH_NBI: BATCHES(*local = 0; sh.type##_atomic_fetch_nbi(local, word, pe); sh.quiet(); fetched += *local); break; \
		case GB_FETCH_ADD: BATCHES(fetched += sh.type##_atomic_fetch_add(word, operand, pe)); break; \
		case GB_FETCH_INC: BATCHES(fetched += sh.type##_atomic_fetch_inc(word, pe)); break; \
		case GB_SWAP: BATCHES(fetched += sh.type##_atomic_swap(word, ++operand, pe)); break; \
		case GB_COMPARE_SWAP: \
			BATCHES(old = sh.type##_atomic_compare_swap(word, operand, operand + 1, pe); \
				swapped += old == operand; \
				operand = old + (old == operand)); \
		} \
		op->operand = operand, op->fetched = fetched, op->swapped = swapped; \
	}
ATOMICS(int)
ATOMICS(long)

static int time_any(gb_shmem_op *op, double *seconds, int samples, int batch) {
	if (op->routine >= GB_BROADCAST && op->routine <= GB_REDUCE)
		return time_collectives(op, seconds, samples, batch);
	if (op->routine == GB_BARRIER_ALL)
		BATCHES(sh.barrier_all());
	else if (op->target >= 0 && op->compute > 0)
		time_overlap(op, seconds, samples, batch);
	else if (op->target >= 0 && op->routine <= GB_IGET)
		time_transfers(op, seconds, samples, batch);
	else if (op->target >= 0)
		(op->width == 4 ? time_int_atomics : time_long_atomics)(op, seconds, samples, batch);
	return 0;
}

int gb_shmem_time(gb_shmem_op *op, double *seconds, int samples, int batch) {
	double dropped;
	gb_outwait_monitor();
	sh.barrier_all();
	int code = op->lead_in ? time_any(op, &dropped, 1, op->lead_in) : 0;
	if (code == 0)
		code = time_any(op, seconds, samples, batch);
	// A target waits here, inside the library, which may need its help to make progress.
	if (code == 0)
		sh.barrier_all();
	return code;
}
