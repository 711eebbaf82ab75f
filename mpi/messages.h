// Point-to-point operations.

enum { TAG_DATA = 1, TAG_ACK, TAG_SENDRECV };

static int call_sendrecv(double *out, int n, int to, double *in, int m, int from) {
	return mpi.Sendrecv(out, n, mpi.DOUBLE, to < 0 ? mpi.PROC_NULL : to, TAG_SENDRECV,
		in, m, mpi.DOUBLE, from < 0 ? mpi.PROC_NULL : from, TAG_SENDRECV, mpi.COMM_WORLD, mpi.STATUS_IGNORE);
}

INLINE int send_one(gb_mpi_loop *l) { return mpi.Send(next(l, &l->send), l->count, element, l->peer, TAG_DATA, mpi.COMM_WORLD); }

INLINE int receive_one(gb_mpi_loop *l) {
	return mpi.Recv(next(l, &l->receive), l->count, element, l->peer, TAG_DATA, mpi.COMM_WORLD, mpi.STATUS_IGNORE);
}

INLINE int ping(gb_mpi_loop *l) {
	TRY(send_one(l));
	return receive_one(l);
}

INLINE int pong(gb_mpi_loop *l) {
	TRY(receive_one(l));
	return send_one(l);
}

INLINE int post_sends(gb_mpi_loop *l, MPI_Request *requests) {
	for (int i = 0; i < l->messages; i++)
		TRY(mpi.Isend(next(l, &l->send), l->count, element, l->peer, TAG_DATA, mpi.COMM_WORLD, &requests[i]));
	return 0;
}

INLINE int post_receives(gb_mpi_loop *l, MPI_Request *requests) {
	for (int i = 0; i < l->messages; i++)
		TRY(mpi.Irecv(next(l, &l->receive), l->count, element, l->peer, TAG_DATA, mpi.COMM_WORLD, &requests[i]));
	return 0;
}

// one_way ends at the origin when the target has acknowledged the whole window.
INLINE int one_way(gb_mpi_loop *l) {
	char ack = 0;
	TRY(l->origin ? post_sends(l, l->requests) : post_receives(l, l->requests));
	TRY(mpi.Waitall(l->messages, l->requests, mpi.STATUSES_IGNORE));
	if (l->origin)
		return mpi.Recv(&ack, 1, mpi.BYTE, l->peer, TAG_ACK, mpi.COMM_WORLD, mpi.STATUS_IGNORE);
	return mpi.Send(&ack, 1, mpi.BYTE, l->peer, TAG_ACK, mpi.COMM_WORLD);
}

INLINE int both_ways(gb_mpi_loop *l) {
	MPI_Request *receives = l->requests, *sends = receives + l->messages;
	TRY(post_receives(l, receives));
	TRY(post_sends(l, sends));
	TRY(mpi.Waitall(l->messages, sends, mpi.STATUSES_IGNORE));
	return mpi.Waitall(l->messages, receives, mpi.STATUSES_IGNORE);
}

INLINE int stand_by(gb_mpi_loop *l) { return 0; }

INLINE int by_flow(gb_mpi_loop *l, samples s) {
	if (l->in_step)
		return one_by_one(l, s, one_way, NULL);
	if (l->flow == GB_PING_PONG)
		return l->origin ? back_to_back(l, s, ping) : back_to_back(l, s, pong);
	return l->flow == GB_ONE_WAY ? back_to_back(l, s, one_way) : back_to_back(l, s, both_ways);
}

static int time_messages(gb_mpi_loop l, samples s) {
	if (l.peer < 0)
		return l.in_step ? one_by_one(&l, s, stand_by, NULL) : line_up();
	return EITHER(l.moves, by_flow(&l, s));
}
