// A bare loop for each MPI benchmark, for LD_PRELOAD. Return codes go unchecked.
#include <mpi.h>

// GCC takes MPICH's MPI_STATUSES_IGNORE for an empty array.
#pragma GCC diagnostic ignored "-Wstringop-overflow"

#define ALL MPI_COMM_WORLD
#define BARRIER() MPI_Barrier(ALL)
#include "bare.h"

enum { WINDOW = 64 };
static MPI_Request requests[2 * WINDOW];
static MPI_Win window;
static MPI_Group partner;

static int my_rank(void) {
	int rank;
	MPI_Comm_rank(ALL, &rank);
	return rank;
}

// The loops borrow gobench's window, which passes through here as it is made.
int MPI_Win_set_errhandler(MPI_Win made, MPI_Errhandler handler) {
	MPI_Group world;
	MPI_Comm_group(ALL, &world);
	MPI_Group_incl(world, 1, &(int){1 - my_rank()}, &partner);
	return PMPI_Win_set_errhandler(window = made, handler);
}

// PAIR has a loop for rank 0, whose time counts, and one for rank 1.
#define PAIR(name, origin, target) \
	BARE(name) { \
		const int peer = 1 - my_rank(); \
		double seconds = peer ? (origin) : 0 * (target); \
		BARRIER(); \
		return seconds; \
	}
#define MANY(call) \
	for (int j = 0; j < WINDOW; j++) \
		call
#define TO(buffer, size) buffer, size, MPI_CHAR, peer, 0, ALL
#define SEND(size) MPI_Send(TO(out, size))
#define RECEIVE(size) MPI_Recv(TO(in, size), MPI_STATUS_IGNORE)
#define SENDS MANY(MPI_Isend(TO(out, size), &requests[j]))
#define RECEIVES MANY(MPI_Irecv(TO(in, size), &requests[WINDOW + j]))
#define SENT MPI_Waitall(WINDOW, requests, MPI_STATUSES_IGNORE)
#define RECEIVED MPI_Waitall(WINDOW, requests + WINDOW, MPI_STATUSES_IGNORE)
#define STREAM SENDS; SENT; MPI_Recv(TO(&(char){0}, 1), MPI_STATUS_IGNORE)
#define DRAIN RECEIVES; RECEIVED; MPI_Send(TO(&(char){0}, 1))

PAIR(latency, WHOLE(SEND(size); RECEIVE(size)) / 2, WHOLE(RECEIVE(size); SEND(size)))
PAIR(bw, WHOLE(STREAM), WHOLE(DRAIN))
PAIR(bibw, WHOLE(RECEIVES; SENDS; SENT; RECEIVED), WHOLE(RECEIVES; SENDS; SENT; RECEIVED))
PAIR(mbw_mr, APART(STREAM), APART(DRAIN))
BARE(multi_lat) { return bare_latency(out, in, size, n); }

#define AT(buffer, at, type) buffer + (at), size, type, peer, at, size, type
#define PUT(at) MPI_Put(AT(out, at, MPI_CHAR), window)
#define GET(at) MPI_Get(AT(in, at, MPI_CHAR), window)
#define LOCK MPI_Win_lock(MPI_LOCK_SHARED, peer, 0, window)
#define UNLOCK MPI_Win_unlock(peer, window)
#define FENCE MPI_Win_fence(0, window)
#define ACCESS(calls) MPI_Win_start(partner, 0, window); calls; MPI_Win_complete(window)
#define EXPOSE(calls) MPI_Win_post(partner, 0, window); calls; MPI_Win_wait(window)
#define PASSIVE(name, loop) PAIR(name, loop, (line_up(), 0))
#define FLUSHED(name, flush, calls) \
	PASSIVE(name, ({ LOCK; MPI_Win_flush(peer, window); double each = WHOLE(calls; flush(peer, window)); UNLOCK; each; }))

FLUSHED(put_latency, MPI_Win_flush, PUT(0))
FLUSHED(get_latency, MPI_Win_flush, GET(0))
FLUSHED(acc_latency, MPI_Win_flush, MPI_Accumulate(AT(out, 0, MPI_SIGNED_CHAR), MPI_SUM, window))
FLUSHED(fop_latency, MPI_Win_flush, MPI_Fetch_and_op(out, in, MPI_SIGNED_CHAR, peer, 0, MPI_SUM, window))
FLUSHED(cas_latency, MPI_Win_flush, MPI_Compare_and_swap(out + (i & 1), out + (~i & 1), in, MPI_SIGNED_CHAR, peer, 0, window))
FLUSHED(put_bw, MPI_Win_flush, MANY(PUT(j * size)))
FLUSHED(get_bw, MPI_Win_flush, MANY(GET(j * size)))
PAIR(put_bibw, WHOLE(EXPOSE(ACCESS(MANY(PUT(j * size))))), WHOLE(EXPOSE(ACCESS(MANY(PUT(j * size))))))
FLUSHED(put_latency_flush_local, MPI_Win_flush_local, PUT(0))
PASSIVE(put_latency_lock, WHOLE(LOCK; PUT(0); UNLOCK))
PASSIVE(put_latency_lock_all, WHOLE(MPI_Win_lock_all(0, window); PUT(0); MPI_Win_unlock_all(window)))
PAIR(put_latency_fence, WHOLE(FENCE; PUT(0); FENCE; FENCE) / 2, WHOLE(FENCE; FENCE; PUT(0); FENCE))
PAIR(put_latency_pscw, WHOLE(ACCESS(PUT(0)); EXPOSE()) / 2, WHOLE(EXPOSE(); ACCESS(PUT(0))))

#define COLLECTIVE(name, ...) \
	BARE(name) { \
		const int counts[] = {size, size}, starts[] = {0, size}, halves[] = {size - size / 2, size / 2}; \
		char *data = my_rank() ? in : out; \
		return APART(__VA_ARGS__); \
	}
#define OUT out, size, MPI_CHAR
#define IN in, size, MPI_CHAR
#define OUTS out, counts, starts, MPI_CHAR
#define INS in, counts, starts, MPI_CHAR
#define SUM(count) out, in, count, MPI_SIGNED_CHAR, MPI_SUM
#define WAIT MPI_Wait(requests, MPI_STATUS_IGNORE)

BARE(barrier) { return WHOLE(BARRIER()); }
COLLECTIVE(bcast, MPI_Bcast(data, size, MPI_CHAR, 0, ALL))
COLLECTIVE(reduce, MPI_Reduce(SUM(size), 0, ALL))
COLLECTIVE(allreduce, MPI_Allreduce(SUM(size), ALL))
COLLECTIVE(reduce_scatter, MPI_Reduce_scatter(SUM(halves), ALL))
COLLECTIVE(gather, MPI_Gather(OUT, IN, 0, ALL))
COLLECTIVE(gatherv, MPI_Gatherv(OUT, INS, 0, ALL))
COLLECTIVE(scatter, MPI_Scatter(OUT, IN, 0, ALL))
COLLECTIVE(scatterv, MPI_Scatterv(OUTS, IN, 0, ALL))
COLLECTIVE(allgather, MPI_Allgather(OUT, IN, ALL))
COLLECTIVE(allgatherv, MPI_Allgatherv(OUT, INS, ALL))
COLLECTIVE(alltoall, MPI_Alltoall(OUT, IN, ALL))
COLLECTIVE(alltoallv, MPI_Alltoallv(OUTS, INS, ALL))

#define STARTED(name, call) COLLECTIVE(name, call; WAIT) COLLECTIVE(name##_overlapped, call; COMPUTE; WAIT)
STARTED(ibarrier, MPI_Ibarrier(ALL, requests))
STARTED(ibcast, MPI_Ibcast(data, size, MPI_CHAR, 0, ALL, requests))
STARTED(iallreduce, MPI_Iallreduce(SUM(size), ALL, requests))
STARTED(ialltoall, MPI_Ialltoall(OUT, IN, ALL, requests))
