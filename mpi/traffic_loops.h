// The loops of traffic between many ranks. Included by binding.h, once per ABI.

enum { TAG_TRAFFIC = 32 };

// group holds the ranks that add up together, or that end their load together.
static MPI_Comm group;

static int call_open_group(int number, int place) { return mpi.Comm_split(mpi.COMM_WORLD, number, place, &group); }

static int call_close_group(void) { return mpi.Comm_free(&group); }

// exchange goes through both lists in steps, so that an all-to-all of many ranks has few receives to match.
INLINE int exchange(const gb_mpi_traffic *t, const char *send) {
	if (t->sums)
		return mpi.Allreduce(send, t->receive, t->bytes / sizeof(int), mpi.INT, mpi.SUM, group);
	MPI_Request *requests = t->requests;
	for (int first = 0; first < t->sends || first < t->receives; first += t->in_flight) {
		int n = 0, end = first + t->in_flight;
		for (int i = first; i < end && i < t->receives; i++)
			TRY(mpi.Irecv(t->receive + i * t->stride, t->bytes, mpi.CHAR, t->from[i], TAG_TRAFFIC, mpi.COMM_WORLD, &requests[n++]));
		for (int i = first; i < end && i < t->sends; i++)
			TRY(mpi.Isend(send + i * t->stride, t->bytes, mpi.CHAR, t->to[i], TAG_TRAFFIC, mpi.COMM_WORLD, &requests[n++]));
		TRY(mpi.Waitall(n, requests, mpi.STATUSES_IGNORE));
	}
	return 0;
}

INLINE int time_exchanges(gb_mpi_traffic t, double *seconds, int n) {
	if (!t.in_step)
		TRY(exchange(&t, t.send)); // the ranks do not leave a barrier together
	int64_t before = gb_now();
	for (int i = 0; i < n; i++) {
		if (t.in_step) {
			TRY(mpi.Barrier(mpi.COMM_WORLD));
			before = gb_now();
		}
		TRY(exchange(&t, t.send + (i == n - 1 ? t.last_shift : 0)));
		int64_t now = gb_now();
		seconds[i] = now - before;
		before = now;
	}
	for (int i = 0; i < n; i++)
		seconds[i] *= t.role == GB_TIMES ? 1e-9 : 0;
	return 0;
}

// by_shape gives each kind of operation its own copy of the loop, in which the tests before it are constants.
// The general one adds 3% to a ring of small messages over shared memory.
static int by_shape(gb_mpi_traffic t, double *seconds, int n) {
	if (t.in_step)
		return time_exchanges(t, seconds, n);
	if (t.sums)
		return time_exchanges(t, seconds, n);
	if (t.sends != 2 || t.receives != 2 || t.in_flight != 2)
		return time_exchanges(t, seconds, n);
	MPI_Request requests[4];
	const int to[] = {t.to[0], t.to[1]}, from[] = {t.from[0], t.from[1]};
	t.sends = t.receives = t.in_flight = 2, t.to = to, t.from = from, t.requests = requests;
	return time_exchanges(t, seconds, n);
}

// make_load exchanges until all ranks have joined the second barrier, and joins the first when the load has
// built up. The group's vote on stopping travels beside an exchange, so the load has no pause.
static int make_load(gb_mpi_traffic *t) {
	MPI_Request begun, ended, vote;
	int joined = 0, over = 0, stop = 0;
	int64_t start = gb_now();
	while (!stop) {
		if (!joined && t->load_operations >= 2 && gb_now() - start >= t->ramp) {
			TRY(mpi.Ibarrier(control, &begun));
			TRY(mpi.Ibarrier(control, &ended));
			joined = 1;
		}
		if (joined && !over)
			TRY(mpi.Test(&ended, &over, mpi.STATUS_IGNORE));
		TRY(mpi.Iallreduce(&over, &stop, 1, mpi.INT, mpi.MAX, group, &vote));
		TRY(exchange(t, t->send));
		TRY(mpi.Wait(&vote, mpi.STATUS_IGNORE));
		t->load_operations++;
	}
	TRY(exchange(t, t->send + t->last_shift));
	t->load_operations++;
	t->load_ns = gb_now() - start;
	TRY(mpi.Wait(&begun, mpi.STATUS_IGNORE));
	return mpi.Wait(&ended, mpi.STATUS_IGNORE);
}

// meet_load is a barrier that matches those of make_load, which a blocking one would not.
static int meet_load(const gb_mpi_traffic *t) {
	MPI_Request request;
	if (!t->ramp)
		return 0;
	TRY(mpi.Ibarrier(control, &request));
	return mpi.Wait(&request, mpi.STATUS_IGNORE);
}

static int call_traffic_loop(gb_mpi_traffic *t, double *seconds, int n) {
	TRY(line_up());
	if (t->role == GB_LOADS) {
		TRY(make_load(t));
	} else {
		TRY(meet_load(t));
		if (t->role == GB_TIMES || t->in_step)
			TRY(by_shape(*t, seconds, n));
		TRY(meet_load(t));
	}
	return mpi.Barrier(control);
}
