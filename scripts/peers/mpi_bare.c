// A bare loop for each MPI benchmark, for LD_PRELOAD. Return codes go unchecked.
#include <mpi.h>
#if MPI_VERSION >= 4
#define INIT(call) MPI_##call##_init
#else
#include <mpi-ext.h>
#define INIT(call) MPIX_##call##_init
#endif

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

// So does its graph.
static MPI_Comm graph;
int MPI_Dist_graph_create_adjacent(MPI_Comm comm, int in, const int *from, const int *in_weights, int out, const int *to, const int *out_weights,
	MPI_Info info, int reorder, MPI_Comm *made) {
	int code = PMPI_Dist_graph_create_adjacent(comm, in, from, in_weights, out, to, out_weights, info, reorder, made);
	graph = *made;
	return code;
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
BARE(latency_mp) { return bare_latency(out, in, size, n); }
BARE(latency_mt) { return bare_latency(out, in, size, n); }
BARE(bw_fan_out) { return bare_bw(out, in, size, n); }
BARE(bw_fan_in) {
	const int peer = 1 - my_rank();
	double seconds = peer ? 0 * WHOLE(DRAIN) : WHOLE(STREAM);
	BARRIER();
	return seconds;
}

// KEPT makes its requests at the first turn of a size. They are left to MPI_Finalize.
#define KEPT(make, loop) ({ \
	static MPI_Request requests[2 * WINDOW]; \
	static int made_for = -1; \
	if (made_for != size) { \
		made_for = size; \
		make; \
	} \
	loop; \
})
#define RUN(request) MPI_Start(request); MPI_Wait(request, MPI_STATUS_IGNORE)
#define MAKE_SENDS MANY(MPI_Send_init(TO(out, size), &requests[j]))
#define MAKE_RECEIVES MANY(MPI_Recv_init(TO(in, size), &requests[WINDOW + j]))
#define MAKE_BOTH MAKE_SENDS; MAKE_RECEIVES
#define START_SENDS MPI_Startall(WINDOW, requests)
#define START_RECEIVES MPI_Startall(WINDOW, requests + WINDOW)
#define EXCHANGE KEPT(MAKE_BOTH, WHOLE(START_RECEIVES; START_SENDS; SENT; RECEIVED))

PAIR(latency_persistent, KEPT(MAKE_BOTH, WHOLE(RUN(requests); RUN(requests + WINDOW))) / 2, KEPT(MAKE_BOTH, WHOLE(RUN(requests + WINDOW); RUN(requests))))
PAIR(bw_persistent, KEPT(MAKE_SENDS, WHOLE(START_SENDS; SENT; MPI_Recv(TO(&(char){0}, 1), MPI_STATUS_IGNORE))),
	KEPT(MAKE_RECEIVES, WHOLE(START_RECEIVES; RECEIVED; MPI_Send(TO(&(char){0}, 1)))))
PAIR(bibw_persistent, EXCHANGE, EXCHANGE)

#if MPI_VERSION >= 4
enum { PARTS = 8 };
#define IN_PARTS(buffer) buffer, PARTS, size / PARTS, MPI_CHAR, peer, 0, ALL, MPI_INFO_NULL
#define MAKE_PARTS MPI_Psend_init(IN_PARTS(out), requests); MPI_Precv_init(IN_PARTS(in), requests + 1)
#define SEND_PARTS MPI_Start(requests); for (int j = 0; j < PARTS; j++) MPI_Pready(j, requests[0]); MPI_Wait(requests, MPI_STATUS_IGNORE)
PAIR(partitioned_latency, KEPT(MAKE_PARTS, WHOLE(SEND_PARTS; RUN(requests + 1))) / 2, KEPT(MAKE_PARTS, WHOLE(RUN(requests + 1); SEND_PARTS)))
#endif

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
PASSIVE(get_acc_latency, WHOLE(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
	MPI_Get_accumulate(out, size, MPI_SIGNED_CHAR, AT(in, 0, MPI_SIGNED_CHAR), MPI_SUM, window); UNLOCK))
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

#define COLLECTIVE(name, loop) \
	BARE(name) { \
		static int counts[2], starts[2], halves[2]; \
		static const MPI_Datatype types[] = {MPI_CHAR, MPI_CHAR}; \
		static const MPI_Aint first[] = {0}; \
		counts[0] = counts[1] = starts[1] = size, halves[0] = size - size / 2, halves[1] = size / 2; \
		char *data = my_rank() ? in : out; \
		return loop; \
	}
#define OUT out, size, MPI_CHAR
#define IN in, size, MPI_CHAR
#define OUTS out, counts, starts, MPI_CHAR
#define INS in, counts, starts, MPI_CHAR
#define SUM(count) out, in, count, MPI_SIGNED_CHAR, MPI_SUM
#define WAIT MPI_Wait(requests, MPI_STATUS_IGNORE)

#define STARTED(name, ...) \
	COLLECTIVE(i##name, APART(MPI_I##name(__VA_ARGS__, requests); WAIT)) \
	COLLECTIVE(i##name##_overlapped, APART(MPI_I##name(__VA_ARGS__, requests); COMPUTE; WAIT))
#define TWO_FORMS(name, call, ...) COLLECTIVE(name, APART(MPI_##call(__VA_ARGS__))) STARTED(name, __VA_ARGS__)
#define FORMS(name, call, ...) \
	TWO_FORMS(name, call, __VA_ARGS__) \
	COLLECTIVE(name##_persistent, KEPT(INIT(call)(__VA_ARGS__, MPI_INFO_NULL, requests), APART(RUN(requests))))

BARE(barrier) { return WHOLE(BARRIER()); }
BARE(barrier_persistent) { return KEPT(INIT(Barrier)(ALL, MPI_INFO_NULL, requests), WHOLE(RUN(requests))); }
STARTED(barrier, ALL)
FORMS(bcast, Bcast, data, size, MPI_CHAR, 0, ALL)
FORMS(reduce, Reduce, SUM(size), 0, ALL)
FORMS(allreduce, Allreduce, SUM(size), ALL)
FORMS(reduce_scatter, Reduce_scatter, SUM(halves), ALL)
TWO_FORMS(reduce_scatter_block, Reduce_scatter_block, SUM(size / 2), ALL)
FORMS(gather, Gather, OUT, IN, 0, ALL)
FORMS(gatherv, Gatherv, OUT, INS, 0, ALL)
FORMS(scatter, Scatter, OUT, IN, 0, ALL)
FORMS(scatterv, Scatterv, OUTS, IN, 0, ALL)
FORMS(allgather, Allgather, OUT, IN, ALL)
FORMS(allgatherv, Allgatherv, OUT, INS, ALL)
FORMS(alltoall, Alltoall, OUT, IN, ALL)
FORMS(alltoallv, Alltoallv, OUTS, INS, ALL)
FORMS(alltoallw, Alltoallw, out, counts, starts, types, in, counts, starts, types, ALL)
TWO_FORMS(neighbor_allgather, Neighbor_allgather, OUT, IN, graph)
TWO_FORMS(neighbor_allgatherv, Neighbor_allgatherv, OUT, INS, graph)
TWO_FORMS(neighbor_alltoall, Neighbor_alltoall, OUT, IN, graph)
TWO_FORMS(neighbor_alltoallv, Neighbor_alltoallv, OUTS, INS, graph)
TWO_FORMS(neighbor_alltoallw, Neighbor_alltoallw, out, counts, first, types, in, counts, first, types, graph)
