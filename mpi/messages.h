// Point-to-point operations.

enum { TAG_DATA = 1, TAG_ACK, TAG_SENDRECV, TAG_THREADS };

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

// acknowledge ends an operation at the origin when the target has the whole window.
INLINE int acknowledge(gb_mpi_loop *l, int peer) {
	char ack = 0;
	if (l->origin)
		return mpi.Recv(&ack, 1, mpi.BYTE, peer, TAG_ACK, mpi.COMM_WORLD, mpi.STATUS_IGNORE);
	return mpi.Send(&ack, 1, mpi.BYTE, peer, TAG_ACK, mpi.COMM_WORLD);
}

INLINE int one_way(gb_mpi_loop *l) {
	TRY(l->origin ? post_sends(l, l->requests) : post_receives(l, l->requests));
	TRY(mpi.Waitall(l->messages, l->requests, mpi.STATUSES_IGNORE));
	return acknowledge(l, l->peer);
}

// fan is one_way with several peers at once. All are sent the same buffer, and each is received in a block of its own.
INLINE int fan(gb_mpi_loop *l) {
	MPI_Request *request = l->requests;
	for (int i = 0; i < l->messages; i++) {
		char *buffer = l->origin ? next(l, &l->send) : next(l, &l->receive);
		for (int j = 0; j < l->peer_count; j++)
			TRY(l->origin ? mpi.Isend(buffer, l->count, element, l->peers[j], TAG_DATA, mpi.COMM_WORLD, request++)
			              : mpi.Irecv(buffer + j * l->block, l->count, element, l->peers[j], TAG_DATA, mpi.COMM_WORLD, request++));
	}
	TRY(mpi.Waitall(l->messages * l->peer_count, l->requests, mpi.STATUSES_IGNORE));
	for (int j = 0; j < l->peer_count; j++)
		TRY(acknowledge(l, l->peers[j]));
	return 0;
}

static int time_fan(gb_mpi_loop l, samples s) { return EITHER(l.moves, EITHER(l.origin, back_to_back(&l, s, fan))); }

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
