// Persistent and partitioned operations. Each turn of the ring has requests of its own, since a request is
// tied to its buffer. Those of sends come first, and then as many of receives.

INLINE MPI_Request *sends(gb_mpi_loop *l) { return (MPI_Request *)l->requests + l->turn; }

INLINE MPI_Request *receives(gb_mpi_loop *l) { return sends(l) + l->ring; }

INLINE void next_turn(gb_mpi_loop *l) {
	if (l->moves && (l->turn += l->messages) == l->ring)
		l->turn = 0;
}

INLINE int is_source(gb_mpi_loop *l) { return l->origin || l->flow != GB_ONE_WAY; }

INLINE int is_target(gb_mpi_loop *l) { return !l->origin || l->flow != GB_ONE_WAY; }

static int call_lacks(int operation, int form) {
	if (form == GB_PARTITIONED)
		return !mpi.Psend_init || !mpi.Precv_init || !mpi.Pready;
	switch (operation) {
#define COLLECTIVE(Name, name, timing, params, args) case GB_##Name: return form == GB_PERSISTENT && !mpi.Name##_init;
#include "collectives.h"
#undef COLLECTIVE
	}
	return 0;
}

static int make_send(gb_mpi_loop *l, MPI_Request *request) {
	char *out = next(l, &l->send);
	if (l->form == GB_PARTITIONED)
		return mpi.Psend_init(out, l->partitions, l->count / l->partitions, element, l->peer, TAG_DATA, mpi.COMM_WORLD, mpi.INFO_NULL, request);
	return mpi.Send_init(out, l->count, element, l->peer, TAG_DATA, mpi.COMM_WORLD, request);
}

static int make_receive(gb_mpi_loop *l, MPI_Request *request) {
	char *in = next(l, &l->receive);
	if (l->form == GB_PARTITIONED)
		return mpi.Precv_init(in, l->partitions, l->count / l->partitions, element, l->peer, TAG_DATA, mpi.COMM_WORLD, mpi.INFO_NULL, request);
	return mpi.Recv_init(in, l->count, element, l->peer, TAG_DATA, mpi.COMM_WORLD, request);
}

// call_make_requests goes once round the ring, from the loop's present turn.
static int call_make_requests(gb_mpi_loop *loop) {
	gb_mpi_loop l = *loop;
	describe_blocks(&l);
	for (int i = 0; i < l.ring; i++, l.turn = (l.turn + 1) % l.ring) {
		if (l.operation != GB_SEND) {
			TRY(begin(&l, sends(&l)));
			move_on(&l);
			continue;
		}
		if (is_source(&l))
			TRY(make_send(&l, sends(&l)));
		if (is_target(&l))
			TRY(make_receive(&l, receives(&l)));
	}
	return 0;
}

static int call_free_requests(gb_mpi_loop *l) {
	MPI_Request *all = l->requests;
	for (int i = 0; i < l->ring; i++) {
		if (l->operation != GB_SEND || is_source(l))
			TRY(mpi.Request_free(&all[i]));
		if (l->operation == GB_SEND && is_target(l))
			TRY(mpi.Request_free(&all[l->ring + i]));
	}
	return 0;
}

INLINE int start_and_wait(MPI_Request *request) {
	TRY(mpi.Start(request));
	return mpi.Wait(request, mpi.STATUS_IGNORE);
}

INLINE int start_collective(gb_mpi_loop *l) { return start_and_wait(sends(l)); }

INLINE int start_send(gb_mpi_loop *l) {
	TRY(mpi.Start(sends(l)));
	for (int i = 0; l->form == GB_PARTITIONED && i < l->partitions; i++)
		TRY(mpi.Pready(i, *sends(l)));
	return mpi.Wait(sends(l), mpi.STATUS_IGNORE);
}

INLINE int start_ping(gb_mpi_loop *l) {
	TRY(start_send(l));
	TRY(start_and_wait(receives(l)));
	next_turn(l);
	return 0;
}

INLINE int start_pong(gb_mpi_loop *l) {
	TRY(start_and_wait(receives(l)));
	TRY(start_send(l));
	next_turn(l);
	return 0;
}

INLINE int start_one_way(gb_mpi_loop *l) {
	MPI_Request *requests = l->origin ? sends(l) : receives(l);
	TRY(mpi.Startall(l->messages, requests));
	TRY(mpi.Waitall(l->messages, requests, mpi.STATUSES_IGNORE));
	next_turn(l);
	return acknowledge(l, l->peer);
}

INLINE int start_both_ways(gb_mpi_loop *l) {
	TRY(mpi.Startall(l->messages, receives(l)));
	TRY(mpi.Startall(l->messages, sends(l)));
	TRY(mpi.Waitall(l->messages, sends(l), mpi.STATUSES_IGNORE));
	TRY(mpi.Waitall(l->messages, receives(l), mpi.STATUSES_IGNORE));
	next_turn(l);
	return 0;
}

INLINE int start_by_flow(gb_mpi_loop *l, samples s) {
	if (l->flow == GB_PING_PONG)
		return l->origin ? back_to_back(l, s, start_ping) : back_to_back(l, s, start_pong);
	return l->flow == GB_ONE_WAY ? back_to_back(l, s, start_one_way) : back_to_back(l, s, start_both_ways);
}

static int time_persistent(gb_mpi_loop l, samples s) {
	if (l.operation == GB_Barrier)
		return back_to_back(&l, s, start_collective);
	if (l.operation != GB_SEND)
		return one_by_one(&l, s, start_collective, next_turn);
	return EITHER(l.moves, start_by_flow(&l, s));
}

static int call_world_barrier(int form) {
	gb_mpi_loop l = {.operation = GB_Barrier, .form = form};
	if (form != GB_PERSISTENT)
		return form == GB_BLOCKING ? blocking(&l) : begin_and_wait(&l);
	MPI_Request request;
	TRY(begin(&l, &request));
	TRY(start_and_wait(&request));
	return mpi.Request_free(&request);
}
