// A PMPI library for LD_PRELOAD. It sees the calls on MPI_COMM_WORLD and on windows, and
//
//   - appends "name bytes root buffer" for each to the file $TRACE.<rank>, if TRACE is set;
//   - gives the program a clock on which each call takes 10 us and each reading 1 ns, and on which a
//     non-blocking collective is complete 50 us after its start, so that every figure is known;
//   - spoils data as SPOIL says, from the call on that SPOIL_FROM numbers (from 0, for each trace);
//   - with SPOIL=drop delivers nothing, from that call up to the one that SPOIL_UNTIL numbers, if it is a number;
//   - delays the job's own reductions by DAWDLE microseconds.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { CALL_NS = 10000, COLLECTIVE_NS = 50000 };
static int64_t now, complete;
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
	now++;
	*t = (struct timespec){now / 1000000000, now % 1000000000};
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

static long sum(const int *counts) {
	long total = 0;
	for (int i = 0; i < ranks(); i++)
		total += counts[i];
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

static long carried, deliveries; // calls in this trace that send data, and that could be dropped

static void trace(const char *name, long size, int root, const void *buffer) {
	static char current[4096];
	static FILE *file;
	const char *prefix = getenv("TRACE");
	now += CALL_NS;
	if (!prefix)
		return;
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
	fprintf(file, "%s %ld %d %lu\n", name, size, root, (unsigned long)buffer);
	fflush(file);
	carried += size > 0;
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
	return drops() ? nowhere : in;
}

// A loop begins with a barrier of the job's own. What follows its other collectives is named "Outside".
static void collective(const char *name, MPI_Comm comm, long size, int root, const void *out) {
	static int in_loop;
	if (comm != MPI_COMM_WORLD) {
		in_loop = strcmp(name, "Barrier") == 0;
		int delay = atoi(getenv("DAWDLE") ?: "0");
		if (!in_loop && delay)
			usleep(delay);
		return;
	}
	if (name[0] == 'I')
		complete = now + COLLECTIVE_NS;
	sends(in_loop ? name : "Outside", size, root, out);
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
#define RECEIVES in = c == MPI_COMM_WORLD ? destination(in) : in
#define BROADCASTS data = c == MPI_COMM_WORLD && rank() != root ? destination(data) : data
#define REACHES to = drops() ? MPI_PROC_NULL : to
#define SYNC(call, params, args) WRAP(call, params, args, trace(name, 0, -1, NULL))

WRAP(Send, (OUT, int n, T t, int to, int tag, C c), (out, n, t, to, tag, c), t == MPI_BYTE ? trace("Ack", 0, -1, NULL) : sends(name, bytes(n, t), -1, out))
WRAP(Isend, (OUT, int n, T t, int to, int tag, C c, R *r), (out, n, t, to, tag, c, r), sends(name, bytes(n, t), -1, out))
WRAP(Recv, (void *in, int n, T t, int from, int tag, C c, MPI_Status *s), (in, n, t, from, tag, c, s),
	trace(name, 0, -1, in); if (t != MPI_BYTE && spoils("overrun")) ((char *)in)[bytes(n, t)] = 1; if (t != MPI_BYTE) RECEIVES)
WRAP(Irecv, (void *in, int n, T t, int from, int tag, C c, R *r), (in, n, t, from, tag, c, r), trace(name, 0, -1, in); RECEIVES)
SYNC(Waitall, (int n, R *r, MPI_Status *s), (n, r, s))
SYNC(Test, (R *r, int *done, MPI_Status *s), (r, done, s))
WRAP(Wait, (R *r, MPI_Status *s), (r, s), int64_t end = now > complete ? now : complete; trace(name, 0, -1, NULL); now = end)

WRAP(Barrier, (C c), (c), collective(name, c, 0, -1, NULL); if (c == MPI_COMM_WORLD && spoils("barrier")) c = MPI_COMM_SELF)
WRAP(Ibarrier, (C c, R *r), (c, r), collective(name, c, 0, -1, NULL); if (spoils("ibarrier")) c = MPI_COMM_SELF)
WRAP(Bcast, (void *data, int n, T t, int root, C c), (data, n, t, root, c), collective(name, c, AT_ROOT(bytes(n, t)), root, data); BROADCASTS)
WRAP(Ibcast, (void *data, int n, T t, int root, C c, R *r), (data, n, t, root, c, r),
	collective(name, c, AT_ROOT(bytes(n, t)), root, data); BROADCASTS)
WRAP(Reduce, (OUT, void *in, int n, T t, MPI_Op o, int root, C c), (out, in, n, t, o, root, c), collective(name, c, bytes(n, t), root, out); RECEIVES)
WRAP(Allreduce, (OUT, void *in, int n, T t, MPI_Op o, C c), (out, in, n, t, o, c), collective(name, c, bytes(n, t), -1, out); RECEIVES)
WRAP(Iallreduce, (OUT, void *in, int n, T t, MPI_Op o, C c, R *r), (out, in, n, t, o, c, r), collective(name, c, bytes(n, t), -1, out); RECEIVES)
WRAP(Reduce_scatter, (OUT, void *in, const int *n, T t, MPI_Op o, C c), (out, in, n, t, o, c),
	collective(name, c, bytes(sum(n), t), -1, out); RECEIVES)
WRAP(Gather, (OUT, int n, T t, void *in, int m, T u, int root, C c), (out, n, t, in, m, u, root, c),
	collective(name, c, bytes(n, t), root, out); RECEIVES)
WRAP(Gatherv, (OUT, int n, T t, void *in, const int *m, const int *at, T u, int root, C c), (out, n, t, in, m, at, u, root, c),
	collective(name, c, bytes(n, t), root, out); RECEIVES)
WRAP(Scatter, (OUT, int n, T t, void *in, int m, T u, int root, C c), (out, n, t, in, m, u, root, c),
	collective(name, c, AT_ROOT(ranks() * bytes(n, t)), root, out); RECEIVES)
WRAP(Scatterv, (OUT, const int *n, const int *at, T t, void *in, int m, T u, int root, C c), (out, n, at, t, in, m, u, root, c),
	collective(name, c, AT_ROOT(bytes(sum(n), t)), root, out); RECEIVES)
WRAP(Allgather, (OUT, int n, T t, void *in, int m, T u, C c), (out, n, t, in, m, u, c), collective(name, c, bytes(n, t), -1, out); RECEIVES)
WRAP(Allgatherv, (OUT, int n, T t, void *in, const int *m, const int *at, T u, C c), (out, n, t, in, m, at, u, c),
	collective(name, c, bytes(n, t), -1, out); RECEIVES)
WRAP(Alltoall, (OUT, int n, T t, void *in, int m, T u, C c), (out, n, t, in, m, u, c), collective(name, c, ranks() * bytes(n, t), -1, out); RECEIVES)
WRAP(Ialltoall, (OUT, int n, T t, void *in, int m, T u, C c, R *r), (out, n, t, in, m, u, c, r),
	collective(name, c, ranks() * bytes(n, t), -1, out); RECEIVES)
WRAP(Alltoallv, (OUT, const int *n, const int *from, T t, void *in, const int *m, const int *at, T u, C c), (out, n, from, t, in, m, at, u, c),
	collective(name, c, bytes(sum(n), t), -1, out); RECEIVES)

WRAP(Put, (OUT, int n, T t, int to, MPI_Aint at, int m, T u, W w), (out, n, t, to, at, m, u, w), sends(name, bytes(n, t), -1, out); REACHES)
WRAP(Get, (void *in, int n, T t, int from, MPI_Aint at, int m, T u, W w), (in, n, t, from, at, m, u, w),
	trace(name, bytes(n, t), -1, in); at += spoils("byte"); in = destination(in))
WRAP(Accumulate, (OUT, int n, T t, int to, MPI_Aint at, int m, T u, MPI_Op o, W w), (out, n, t, to, at, m, u, o, w), sends(name, bytes(n, t), -1, out); REACHES)
static long elsewhere;
WRAP(Fetch_and_op, (OUT, void *in, T t, int to, MPI_Aint at, MPI_Op o, W w), (out, in, t, to, at, o, w),
	sends(name, bytes(1, t), -1, out); if (spoils("fetch")) in = &elsewhere; REACHES)
WRAP(Compare_and_swap, (OUT, const void *old, void *in, T t, int to, MPI_Aint at, W w), (out, old, in, t, to, at, w),
	sends(name, bytes(1, t), -1, out); if (spoils("fetch")) in = &elsewhere; REACHES)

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
