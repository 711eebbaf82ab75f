// A PMPI library for LD_PRELOAD. It sees the calls on MPI_COMM_WORLD, on graphs and on windows, and
//
//   - appends "name bytes root buffer" for each to the file $TRACE.<rank>, if TRACE is set;
//   - gives the program a clock on which each call takes 10 us and each reading 1 ns, and on which a
//     non-blocking or persistent collective is complete 50 us after its start, so that every figure is known;
//   - spoils data as SPOIL says, from the call on that SPOIL_FROM numbers (from 0, for each trace);
//   - with SPOIL=drop delivers nothing, from that call up to the one that SPOIL_UNTIL numbers, if it is a number;
//   - delays the job's own reductions by DAWDLE microseconds.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { CALL_NS = 10000, COLLECTIVE_NS = 50000 };
static _Atomic int64_t now, complete;
static uintptr_t program_start = UINTPTR_MAX, program_end;

static int note_program(struct dl_phdr_info *program, size_t size, void *unused) {
	for (int i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *p = &program->dlpi_phdr[i];
		if (p->p_type == PT_LOAD && p->p_flags & PF_X)
			program_end = (program_start = program->dlpi_addr + p->p_vaddr) + p->p_memsz;
	}
	return 1;
}

__attribute__((constructor)) static void start(void) { dl_iterate_phdr(note_program, NULL); }

// The libraries keep the real clock.
int clock_gettime(clockid_t clock, struct timespec *t) {
	uintptr_t caller = (uintptr_t)__builtin_return_address(0);
	if (caller < program_start || caller >= program_end)
		return syscall(SYS_clock_gettime, clock, t);
	int64_t ns = ++now;
	*t = (struct timespec){ns / 1000000000, ns % 1000000000};
	return 0;
}

static int rank(void) {
	int r;
	PMPI_Comm_rank(MPI_COMM_WORLD, &r);
	return r;
}

static int ranks(void) {
	int n;
	PMPI_Comm_size(MPI_COMM_WORLD, &n);
	return n;
}

static long bytes(long count, MPI_Datatype type) {
	int size;
	PMPI_Type_size(type, &size);
	return count * size;
}

static int is_graph(MPI_Comm comm) {
	int kind;
	PMPI_Topo_test(comm, &kind);
	return kind == MPI_DIST_GRAPH;
}

static int is_timed(MPI_Comm comm) { return comm == MPI_COMM_WORLD || is_graph(comm); }

static int destinations(MPI_Comm comm) {
	int in, out = ranks(), weighted;
	if (is_graph(comm))
		PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
	return out;
}

// sum adds up the blocks for all destinations. They have the first type, or with a step of 1 each its own.
static long sum(MPI_Comm comm, const int *counts, const MPI_Datatype *types, int step) {
	long total = 0;
	for (int i = 0; i < destinations(comm); i++)
		total += bytes(counts[i], types[i * step]);
	return total;
}

// MPI 4 raises the errors of calls without a communicator on MPI_COMM_SELF, where they are fatal by default.
static void require_returned_errors(MPI_Comm comm) {
	MPI_Errhandler handler;
	PMPI_Comm_get_errhandler(comm, &handler);
	if (handler != MPI_ERRORS_RETURN) {
		fputs("an error would end the job without a word from gobench\n", stderr);
		abort();
	}
	PMPI_Errhandler_free(&handler);
}

static _Atomic long carried, deliveries; // calls in this trace that send data, and that could be dropped

static void trace(const char *name, long size, int root, const void *buffer) {
	static char current[4096];
	static FILE *file;
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const char *prefix = getenv("TRACE");
	now += CALL_NS;
	if (!prefix)
		return;
	pthread_mutex_lock(&lock);
	if (strcmp(prefix, current) != 0) {
		char path[4200];
		snprintf(current, sizeof current, "%s", prefix);
		snprintf(path, sizeof path, "%s.%d", prefix, rank());
		if (file)
			fclose(file);
		if (!(file = fopen(path, "a")))
			abort();
		carried = deliveries = 0;
		require_returned_errors(MPI_COMM_WORLD);
		require_returned_errors(MPI_COMM_SELF);
	}
	fprintf(file, "%s %ld %d %ld\n", name, size, root, (long)buffer);
	fflush(file);
	carried += size > 0;
	pthread_mutex_unlock(&lock);
}

static int spoils(const char *how) {
	const char *asked = getenv("SPOIL"), *from = getenv("SPOIL_FROM");
	return asked && strcmp(asked, how) == 0 && (!from || carried > atol(from));
}

// sends traces a call that sends so many bytes, and may spoil the last.
static void sends(const char *name, long size, int root, const void *out) {
	trace(name, size, root, out);
	if (size > 0 && spoils("byte"))
		((char *)out)[size - 1] = 127;
}

// drops counts a call that delivers data, and says whether the data is lost.
static int drops(void) {
	long n = deliveries++, from = atol(getenv("SPOIL_FROM") ?: "0"), until = atol(getenv("SPOIL_UNTIL") ?: "0");
	return strcmp(getenv("SPOIL") ?: "", "drop") == 0 && n >= from && (until == 0 || n < until);
}

// destination is where a call's data goes. Lost data is received elsewhere, so the other ranks need not know.
static void *destination(void *in) {
	static char nowhere[1 << 22];
	return drops() && in != MPI_IN_PLACE ? nowhere : in;
}

// A loop begins with a barrier of the job's own. What follows its other collectives is named "Outside".
static void collective(const char *name, MPI_Comm comm, long size, int root, const void *out) {
	static int in_loop;
	if (!is_timed(comm)) {
		in_loop = strcmp(name, "Barrier") == 0;
		int delay = atoi(getenv("DAWDLE") ?: "0");
		if (!in_loop && delay)
			usleep(delay);
		return;
	}
	if (name[0] == 'I' || strstr(name, "_init"))
		complete = now + COLLECTIVE_NS;
	sends(in_loop ? name : "Outside", size, root, out);
}

// A persistent request is traced at each start, under the name of the call that made it. It cannot be given another
// buffer, so a message is lost by putting back what the buffer held.
static struct kept {
	MPI_Request request;
	const char *name;
	MPI_Comm comm; // MPI_COMM_NULL for a message
	long size, length;
	int root;
	const void *out;
	void *in, *before;
} kept[4096];
static int kept_count;

static struct kept *find(MPI_Request request) {
	for (int i = 0; i < kept_count; i++)
		if (kept[i].request == request)
			return &kept[i];
	return NULL;
}

static void starts(int n, MPI_Request *requests) {
	for (int i = 0; i < n; i++) {
		struct kept *k = find(requests[i]);
		if (k->comm == MPI_COMM_NULL)
			sends(k->name, k->size, -1, k->out ?: k->in);
		else
			collective(k->name, k->comm, k->size, k->root, k->out);
		if (k->in && drops() && k->in != MPI_IN_PLACE)
			k->before = memcpy(malloc(k->length + 1), k->in, k->length);
	}
}

static int completed(int code, int n, MPI_Request *requests) {
	for (int i = 0; i < n; i++) {
		struct kept *k = find(requests[i]);
		if (k && k->before) {
			memcpy(k->in, k->before, k->length);
			free(k->before);
			k->before = NULL;
		}
	}
	return code;
}

#define T MPI_Datatype
#define C MPI_Comm
#define R MPI_Request
#define W MPI_Win
#define OUT const void *out
#define WRAP(call, params, args, before) \
	int MPI_##call params { \
		const char *name = #call; \
		before; \
		return PMPI_##call args; \
	}
#define AT_ROOT(size) (rank() == root ? (size) : 0)
#define RECEIVES in = is_timed(c) ? destination(in) : in
#define BROADCASTS in = c == MPI_COMM_WORLD && rank() != root ? destination(in) : in
#define REACHES to = drops() ? MPI_PROC_NULL : to
#define SYNC(call, params, args) WRAP(call, params, args, trace(name, 0, -1, NULL))

WRAP(Send, (OUT, int n, T t, int to, int tag, C c), (out, n, t, to, tag, c), t == MPI_BYTE ? trace("Ack", 0, -1, NULL) : sends(name, bytes(n, t), -1, out))
WRAP(Isend, (OUT, int n, T t, int to, int tag, C c, R *r), (out, n, t, to, tag, c, r), sends(name, bytes(n, t), -1, out))
WRAP(Recv, (void *in, int n, T t, int from, int tag, C c, MPI_Status *s), (in, n, t, from, tag, c, s),
	trace(name, 0, -1, in); if (t != MPI_BYTE && spoils("overrun")) ((char *)in)[bytes(n, t)] = 1; if (t != MPI_BYTE) RECEIVES)
WRAP(Irecv, (void *in, int n, T t, int from, int tag, C c, R *r), (in, n, t, from, tag, c, r), trace(name, 0, -1, in); RECEIVES)
SYNC(Test, (R *r, int *done, MPI_Status *s), (r, done, s))
WRAP(Start, (R *r), (r), starts(1, r))
WRAP(Startall, (int n, R *r), (n, r), starts(n, r))
WRAP(Request_free, (R *r), (r), *find(*r) = kept[kept_count - 1]; kept_count--)

int MPI_Waitall(int n, R *r, MPI_Status *s) {
	trace("Waitall", 0, -1, NULL);
	return completed(PMPI_Waitall(n, r, s), n, r);
}

int MPI_Wait(R *r, MPI_Status *s) {
	int64_t end = now > complete ? now : complete;
	trace("Wait", 0, -1, NULL);
	now = end;
	return completed(PMPI_Wait(r, s), 1, r);
}

int MPI_Init_thread(int *argc, char ***argv, int wanted, int *given) {
	return PMPI_Init_thread(argc, argv, getenv("NO_THREADS") ? MPI_THREAD_SERIALIZED : wanted, given);
}

WRAP(Sendrecv, (OUT, int n, T t, int to, int tag, void *in, int m, T u, int from, int other, C c, MPI_Status *s),
	(out, n, t, to, tag, in, m, u, from, other, c, s), if (spoils("greeting")) n = 0)

#define KEEP(call, params, args, ...) \
	int call params { \
		int code = P##call args; \
		kept[kept_count++] = (struct kept){*r, __VA_ARGS__}; \
		return code; \
	}
KEEP(MPI_Send_init, (OUT, int n, T t, int to, int tag, C c, R *r), (out, n, t, to, tag, c, r), "Send_init", MPI_COMM_NULL, bytes(n, t), .out = out)
KEEP(MPI_Recv_init, (void *in, int n, T t, int from, int tag, C c, R *r), (in, n, t, from, tag, c, r), "Recv_init", MPI_COMM_NULL, 0, bytes(n, t), .in = in)

#if MPI_VERSION >= 4
KEEP(MPI_Psend_init, (OUT, int q, MPI_Count n, T t, int to, int tag, C c, MPI_Info i, R *r), (out, q, n, t, to, tag, c, i, r),
	"Psend_init", MPI_COMM_NULL, q * bytes(n, t), .out = out)
KEEP(MPI_Precv_init, (void *in, int q, MPI_Count n, T t, int from, int tag, C c, MPI_Info i, R *r), (in, q, n, t, from, tag, c, i, r),
	"Precv_init", MPI_COMM_NULL, 0, q * bytes(n, t), .in = in)
SYNC(Pready, (int i, R r), (i, r))
#define KEEP_COLLECTIVE(call, ...) KEEP(MPI_##call##_init, __VA_ARGS__)
#else
#define KEEP_COLLECTIVE(call, ...) KEEP(MPIX_##call##_init, __VA_ARGS__)
#endif

WRAP(Barrier, (C c), (c), collective(name, c, 0, -1, NULL); if (c == MPI_COMM_WORLD && spoils("barrier")) c = MPI_COMM_SELF)
WRAP(Ibarrier, (C c, R *r), (c, r), collective(name, c, 0, -1, NULL); if (spoils("ibarrier")) c = MPI_COMM_SELF)
KEEP_COLLECTIVE(Barrier, (C c, MPI_Info i, R *r), (spoils("barrier_init") ? MPI_COMM_SELF : c, i, r), "Barrier_init", c)

// STARTED wraps the blocking and the non-blocking form of a collective that sends so many bytes. FORMS adds the
// persistent one, given the length of the receive buffer.
#define SPREAD(...) __VA_ARGS__
#define STARTED(Call, call, params, args, size, root, out, receives) \
	WRAP(Call, params, args, collective(name, c, size, root, out); receives) \
	WRAP(I##call, (SPREAD params, R *r), (SPREAD args, r), collective(name, c, size, root, out); receives)
#define FORMS(Call, call, params, args, size, root, out, receives, length) \
	STARTED(Call, call, params, args, size, root, out, receives) \
	KEEP_COLLECTIVE(Call, (SPREAD params, MPI_Info i, R *r), (SPREAD args, i, r), #Call "_init", c, size, length, root, out, in)
#define INTS const int *
#define ALL(n, t) (destinations(c) * bytes(n, t))
#define SCATTERED (in == MPI_IN_PLACE ? in : out)

FORMS(Bcast, bcast, (void *in, int n, T t, int root, C c), (in, n, t, root, c), AT_ROOT(bytes(n, t)), root, in, BROADCASTS, rank() == root ? 0 : bytes(n, t))
FORMS(Reduce, reduce, (OUT, void *in, int n, T t, MPI_Op o, int root, C c), (out, in, n, t, o, root, c), bytes(n, t), root, out, RECEIVES, AT_ROOT(bytes(n, t)))
FORMS(Allreduce, allreduce, (OUT, void *in, int n, T t, MPI_Op o, C c), (out, in, n, t, o, c), bytes(n, t), -1, out, RECEIVES, bytes(n, t))
FORMS(Reduce_scatter, reduce_scatter, (OUT, void *in, INTS n, T t, MPI_Op o, C c), (out, in, n, t, o, c), sum(c, n, &t, 0), -1, out, RECEIVES, bytes(n[rank()], t))
STARTED(Reduce_scatter_block, reduce_scatter_block, (OUT, void *in, int n, T t, MPI_Op o, C c), (out, in, n, t, o, c), ALL(n, t), -1, out, RECEIVES)
FORMS(Gather, gather, (OUT, int n, T t, void *in, int m, T u, int root, C c), (out, n, t, in, m, u, root, c), bytes(n, t), root, out, RECEIVES, AT_ROOT(ALL(n, t)))
FORMS(Gatherv, gatherv, (OUT, int n, T t, void *in, INTS m, INTS at, T u, int root, C c), (out, n, t, in, m, at, u, root, c),
	bytes(n, t), root, out, RECEIVES, AT_ROOT(ALL(n, t)))
FORMS(Scatter, scatter, (OUT, int n, T t, void *in, int m, T u, int root, C c), (out, n, t, in, m, u, root, c), AT_ROOT(ALL(n, t)), root, SCATTERED, RECEIVES, bytes(m, u))
FORMS(Scatterv, scatterv, (OUT, INTS n, INTS at, T t, void *in, int m, T u, int root, C c), (out, n, at, t, in, m, u, root, c),
	AT_ROOT(sum(c, n, &t, 0)), root, SCATTERED, RECEIVES, bytes(m, u))

// Each of these has a neighbourhood form with the same arguments, but for the type of the w form's displacements.
#define EXCHANGE(Call, call, params, args, size, length) \
	FORMS(Call, call, params(int), args, size, -1, out, RECEIVES, length) \
	STARTED(Neighbor_##call, neighbor_##call, params(MPI_Aint), args, size, -1, out, RECEIVES)
#define PLAIN(offset) (OUT, int n, T t, void *in, int m, T u, C c)
#define INTO_V(offset) (OUT, int n, T t, void *in, INTS m, INTS at, T u, C c)
#define BOTH_V(offset) (OUT, INTS n, INTS from, T t, void *in, INTS m, INTS at, T u, C c)
#define BOTH_W(offset) (OUT, INTS n, const offset *from, const T *t, void *in, INTS m, const offset *at, const T *u, C c)
EXCHANGE(Allgather, allgather, PLAIN, (out, n, t, in, m, u, c), bytes(n, t), ALL(n, t))
EXCHANGE(Allgatherv, allgatherv, INTO_V, (out, n, t, in, m, at, u, c), bytes(n, t), ALL(n, t))
EXCHANGE(Alltoall, alltoall, PLAIN, (out, n, t, in, m, u, c), ALL(n, t), ALL(n, t))
EXCHANGE(Alltoallv, alltoallv, BOTH_V, (out, n, from, t, in, m, at, u, c), sum(c, n, &t, 0), sum(c, m, &u, 0))
EXCHANGE(Alltoallw, alltoallw, BOTH_W, (out, n, from, t, in, m, at, u, c), sum(c, n, t, 1), sum(c, m, u, 1))

WRAP(Put, (OUT, int n, T t, int to, MPI_Aint at, int m, T u, W w), (out, n, t, to, at, m, u, w), sends(name, bytes(n, t), -1, out); REACHES)
WRAP(Get, (void *in, int n, T t, int from, MPI_Aint at, int m, T u, W w), (in, n, t, from, at, m, u, w),
	trace(name, bytes(n, t), -1, in); at += spoils("byte"); in = destination(in))
WRAP(Accumulate, (OUT, int n, T t, int to, MPI_Aint at, int m, T u, MPI_Op o, W w), (out, n, t, to, at, m, u, o, w), sends(name, bytes(n, t), -1, out); REACHES)
static char elsewhere[1 << 16];
WRAP(Get_accumulate, (OUT, int n, T t, void *in, int k, T v, int to, MPI_Aint at, int m, T u, MPI_Op o, W w), (out, n, t, in, k, v, to, at, m, u, o, w),
	sends(name, bytes(n, t), -1, out); if (spoils("fetch")) in = elsewhere; REACHES)
WRAP(Fetch_and_op, (OUT, void *in, T t, int to, MPI_Aint at, MPI_Op o, W w), (out, in, t, to, at, o, w),
	sends(name, bytes(1, t), -1, out); if (spoils("fetch")) in = elsewhere; REACHES)
WRAP(Compare_and_swap, (OUT, const void *old, void *in, T t, int to, MPI_Aint at, W w), (out, old, in, t, to, at, w),
	sends(name, bytes(1, t), -1, out); if (spoils("fetch")) in = elsewhere; REACHES)

// The first flush under a lock waits for it, as in libraries that lock lazily.
static int lock_is_due;
static void flushes(const char *name) {
	trace(name, 0, -1, NULL);
	now += lock_is_due * COLLECTIVE_NS;
	lock_is_due = 0;
}
WRAP(Win_lock, (int kind, int to, int hint, W w), (kind, to, hint, w), trace(name, 0, -1, NULL); lock_is_due = 1)
WRAP(Win_unlock, (int to, W w), (to, w), trace(name, 0, -1, NULL); lock_is_due = 0)
SYNC(Win_lock_all, (int hint, W w), (hint, w))
SYNC(Win_unlock_all, (W w), (w))
WRAP(Win_flush, (int to, W w), (to, w), flushes(name))
WRAP(Win_flush_local, (int to, W w), (to, w), flushes(name))
SYNC(Win_fence, (int hint, W w), (hint, w))
SYNC(Win_post, (MPI_Group g, int hint, W w), (g, hint, w))
SYNC(Win_start, (MPI_Group g, int hint, W w), (g, hint, w))
SYNC(Win_complete, (W w), (w))
SYNC(Win_wait, (W w), (w))
