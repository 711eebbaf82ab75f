// One-sided operations, on the one window that is open.

static struct {
	MPI_Win handle;
	MPI_Group peer;
	MPI_Aint start; // the displacement of the peer's first byte
	void *attached;
	int sync;
} window;

static int call_open_window(int kind, int sync, int peer, size_t size, void **base) {
	window.sync = sync;
	window.start = 0;
	window.attached = NULL;
	if (kind == GB_CREATE)
		TRY(mpi.Win_create(*base, size, 1, mpi.INFO_NULL, mpi.COMM_WORLD, &window.handle));
	else if (kind == GB_ALLOCATE)
		TRY(mpi.Win_allocate(size, 1, mpi.INFO_NULL, mpi.COMM_WORLD, base, &window.handle));
	else
		TRY(mpi.Win_create_dynamic(mpi.INFO_NULL, mpi.COMM_WORLD, &window.handle));
	TRY(mpi.Win_set_errhandler(window.handle, mpi.ERRORS_RETURN));
	if (kind == GB_DYNAMIC) {
		MPI_Aint mine;
		TRY(mpi.Win_attach(window.handle, window.attached = *base, size));
		TRY(mpi.Get_address(*base, &mine));
		TRY(mpi.Sendrecv(&mine, sizeof mine, mpi.BYTE, peer, 0, &window.start, sizeof mine, mpi.BYTE, peer, 0, control, mpi.STATUS_IGNORE));
	}
	MPI_Group world;
	TRY(mpi.Comm_group(mpi.COMM_WORLD, &world));
	TRY(mpi.Group_incl(world, 1, &peer, &window.peer));
	return mpi.Group_free(&world);
}

// A passive target must lock its own window to touch it. An active one may between its epochs.
static int call_own_window(int rank, int own) {
	if (window.sync >= GB_FENCE)
		return 0;
	return own ? mpi.Win_lock(mpi.LOCK_EXCLUSIVE, rank, 0, window.handle) : mpi.Win_unlock(rank, window.handle);
}

static int call_close_window(void) {
	TRY(mpi.Group_free(&window.peer));
	if (window.attached)
		TRY(mpi.Win_detach(window.handle, window.attached));
	return mpi.Win_free(&window.handle);
}

// issue_one reaches the same offset in the peer's window as in the local pools.
INLINE int issue_one(gb_mpi_loop *l, size_t at) {
	if (l->operation == GB_COMPARE_AND_SWAP) {
		// Two values take turns in one word, so that every swap succeeds.
		char *value = l->send.base + l->send.at, *old = l->send.base + (l->send.at ^= l->send.stride);
		return mpi.Compare_and_swap(value, old, l->receive.base, element, l->peer, window.start, window.handle);
	}
	char *out = l->send.base + at, *in = l->receive.base + at;
	MPI_Aint there = window.start + at;
	if (l->operation == GB_PUT)
		return mpi.Put(out, l->count, element, l->peer, there, l->count, element, window.handle);
	if (l->operation == GB_GET)
		return mpi.Get(in, l->count, element, l->peer, there, l->count, element, window.handle);
	if (l->operation == GB_ACCUMULATE)
		return mpi.Accumulate(out, l->count, element, l->peer, there, l->count, element, mpi.SUM, window.handle);
	if (l->operation == GB_GET_ACCUMULATE)
		return mpi.Get_accumulate(out, l->count, element, in, l->count, element, l->peer, there, l->count, element, mpi.SUM, window.handle);
	return mpi.Fetch_and_op(out, in, element, l->peer, there, mpi.SUM, window.handle);
}

// WALK defines the calls of a window of puts or gets. As a function of its own it has the registers for all
// that it walks with; folded into the timing loop, it would load some from the stack at each call.
#define WALK(call) \
	static __attribute__((noinline)) int walk_##call(char *here, char *end, size_t stride, MPI_Aint there, int count, int peer) { \
		for (; here < end; here += stride, there += stride) \
			TRY(mpi.call(here, count, element, peer, there, count, element, window.handle)); \
		return 0; \
	}
WALK(Put)
WALK(Get)

// issue makes an operation's calls, which lie in consecutive slots.
INLINE int issue(gb_mpi_loop *l) {
	if (!l->moves)
		return issue_one(l, 0);
	size_t at = l->send.at, end = at + l->messages * l->send.stride;
	l->send.at = end < l->send.span ? end : 0;
	if (l->operation == GB_PUT)
		return walk_Put(l->send.base + at, l->send.base + end, l->send.stride, window.start + at, l->count, l->peer);
	if (l->operation == GB_GET)
		return walk_Get(l->receive.base + at, l->receive.base + end, l->send.stride, window.start + at, l->count, l->peer);
	for (; at < end; at += l->send.stride)
		TRY(issue_one(l, at));
	return 0;
}

INLINE int with_flush(gb_mpi_loop *l) {
	TRY(issue(l));
	return mpi.Win_flush(l->peer, window.handle);
}

// As in OSU's programs, the next put to the same bytes may be under way before this one has arrived. MPI
// leaves the outcome of such puts undefined; these carry the same data, which is checked afterwards.
INLINE int with_flush_local(gb_mpi_loop *l) {
	TRY(issue(l));
	return mpi.Win_flush_local(l->peer, window.handle);
}

INLINE int with_lock(gb_mpi_loop *l) {
	// As in OSU's programs, the atomic operations that fetch take the exclusive lock.
	TRY(mpi.Win_lock(l->operation >= GB_FETCH_AND_OP ? mpi.LOCK_EXCLUSIVE : mpi.LOCK_SHARED, l->peer, 0, window.handle));
	TRY(issue(l));
	return mpi.Win_unlock(l->peer, window.handle);
}

INLINE int with_lock_all(gb_mpi_loop *l) {
	TRY(mpi.Win_lock_all(0, window.handle));
	TRY(issue(l));
	return mpi.Win_unlock_all(window.handle);
}

INLINE int with_fence(gb_mpi_loop *l) {
	TRY(mpi.Win_fence(0, window.handle));
	if (l->origin || l->flow == GB_BOTH_WAYS)
		TRY(issue(l));
	TRY(mpi.Win_fence(0, window.handle));
	if (l->flow != GB_PING_PONG)
		return 0;
	if (!l->origin)
		TRY(issue(l));
	return mpi.Win_fence(0, window.handle);
}

INLINE int access_epoch(gb_mpi_loop *l) {
	TRY(mpi.Win_start(window.peer, 0, window.handle));
	TRY(issue(l));
	return mpi.Win_complete(window.handle);
}

INLINE int with_pscw(gb_mpi_loop *l) {
	if (l->origin && l->flow != GB_BOTH_WAYS)
		TRY(access_epoch(l));
	if (l->origin && l->flow == GB_ONE_WAY)
		return 0;
	TRY(mpi.Win_post(window.peer, 0, window.handle));
	if (l->flow == GB_BOTH_WAYS)
		TRY(access_epoch(l));
	TRY(mpi.Win_wait(window.handle));
	return !l->origin && l->flow == GB_PING_PONG ? access_epoch(l) : 0;
}

INLINE int by_sync(gb_mpi_loop *l, samples s) {
	switch (window.sync) {
	case GB_LOCK:        return back_to_back(l, s, with_lock);
	case GB_LOCK_ALL:    return back_to_back(l, s, with_lock_all);
	case GB_FLUSH:       return back_to_back(l, s, with_flush);
	case GB_FLUSH_LOCAL: return back_to_back(l, s, with_flush_local);
	case GB_FENCE:       return back_to_back(l, s, with_fence);
	default:             return back_to_back(l, s, with_pscw);
	}
}

static int by_call(gb_mpi_loop l, samples s) {
	switch (l.operation) {
		CASE(l.operation, GB_PUT, EITHER(l.moves, by_sync(&l, s)));
		CASE(l.operation, GB_GET, EITHER(l.moves, by_sync(&l, s)));
		CASE(l.operation, GB_ACCUMULATE, EITHER(l.moves, by_sync(&l, s)));
		CASE(l.operation, GB_FETCH_AND_OP, EITHER(l.moves, by_sync(&l, s)));
		CASE(l.operation, GB_GET_ACCUMULATE, EITHER(l.moves, by_sync(&l, s)));
		CASE(l.operation, GB_COMPARE_AND_SWAP, (l.moves = 0, by_sync(&l, s)));
	}
	__builtin_trap();
}

static int time_onesided(gb_mpi_loop l, samples s) {
	if (window.sync >= GB_FENCE)
		return by_call(l, s);
	// Neither rank may lock the other's window while that one still holds its own.
	TRY(mpi.Barrier(control));
	if (!l.origin)
		return line_up();
	if (window.sync < GB_FLUSH)
		return by_call(l, s);
	// Of OSU's programs, only that of MPI_Get_accumulate flushes under the exclusive lock.
	TRY(mpi.Win_lock(l.operation == GB_GET_ACCUMULATE ? mpi.LOCK_EXCLUSIVE : mpi.LOCK_SHARED, l.peer, 0, window.handle));
	// A library may put off taking the lock until a flush, which must not be the first sample's.
	TRY(mpi.Win_flush(l.peer, window.handle));
	TRY(by_call(l, s));
	return mpi.Win_unlock(l.peer, window.handle);
}
