// Start-up and the job's own collectives. Each collective ends with all PEs in step, which is what
// allows the next to use the same work arrays.
#include <string.h>

#include "binding.h"

void gb_shmem_init(gb_shmem_start *start) {
	sh.init();
	start->me = sh.me = sh.my_pe();
	start->pes = sh.pes = sh.n_pes();
	sh.info_get_version(&start->major, &start->minor);
	sh.info_get_name(start->name);
	start->teams = sh.teams = start->major > 1 || start->minor >= 5;
	long sync_value;
	start->missing = gb_shmem_bind_version(&sync_value);

	sh.control = sh.align(_Alignof(gb_control), sizeof(gb_control));
	if ((start->no_heap = !sh.control))
		return;
	for (int i = 0; i < GB_SYNC_SIZE; i++)
		sh.control->sync[i] = sh.control->timed_sync[i] = sync_value;
	sh.barrier_all();
}

void gb_shmem_finalize(void) { sh.finalize(); }

void gb_shmem_abort(int code) { sh.global_exit(code); }

// Only the library can align a block: its address may differ from PE to PE, and its offset must not.
void *gb_shmem_align(size_t alignment, size_t bytes) { return sh.align(alignment, bytes); }

void gb_shmem_free(void *block) { sh.free(block); }

// The job does not use shmem_barrier_all, so that it can still report one that is faulty.
void gb_shmem_sync(void) {
	sh.quiet();
	sh.sync_all();
}

int gb_shmem_reduce(double *values, int n, int op) {
	gb_control *c = sh.control;
	int code = 0;
	memcpy(c->in, values, n * sizeof(double));
#define BY_OP(form) (op == GB_SUM ? sh.double_sum_##form : op == GB_MIN ? sh.double_min_##form : sh.double_max_##form)
	sh.sync_all(); // no PE may write to another's c->out before that one has read the last result
	if (sh.teams)
		code = BY_OP(reduce)(sh.world, c->out, c->in, n);
	else
		BY_OP(to_all)(c->out, c->in, n, EVERY_PE, c->work, c->sync);
	sh.sync_all();
	memcpy(values, c->out, n * sizeof(double));
	return code;
}

int gb_shmem_broadcast(void *data, int bytes) {
	gb_control *c = sh.control;
	int code = 0, words = (bytes + 7) / 8;
	if (sh.me == 0)
		memcpy(c->in, data, bytes);
	sh.sync_all();
	if (sh.teams)
		code = sh.long_broadcast(sh.world, (long *)c->out, (long *)c->in, words, 0);
	else
		sh.broadcast64(c->out, c->in, words, 0, EVERY_PE, c->sync);
	sh.sync_all();
	if (sh.me != 0)
		memcpy(data, c->out, bytes);
	return code;
}

void gb_shmem_offer(const void *data, int bytes) { memcpy(sh.control->in, data, bytes); }

void gb_shmem_take(void *data, int bytes, int pe) {
	sh.get8(sh.control->out, sh.control->in, bytes, pe);
	memcpy(data, sh.control->out, bytes);
}
