// For LD_PRELOAD, in front of testdata/mpi/tracer.c and its clock of 10 us a call. An allreduce of integers
// takes one call. It and a wait for messages take one more while $LOADERS ranks are all making a load, which
// they count in the file `loading`. SPOIL=sum adds one to such an allreduce, and SPOIL=load changes a load's data.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NEXT(call) ((__typeof__(call) *)dlsym(RTLD_NEXT, #call))

static int spoils(const char *how) { return strcmp(getenv("SPOIL") ?: "", how) == 0; }

static int add_loaders(int n) {
	static int *count;
	if (!count) {
		int file = open("loading", O_RDWR | O_CREAT, 0600);
		if (ftruncate(file, sizeof *count) != 0)
			abort();
		count = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	}
	return __atomic_add_fetch(count, n, __ATOMIC_SEQ_CST);
}

static void take_a_call(void) { NEXT(MPI_Waitall)(0, NULL, MPI_STATUSES_IGNORE); }

static void share_link(void) {
	if (getenv("LOADERS") && add_loaders(0) == atoi(getenv("LOADERS")))
		take_a_call();
}

static int loading, voted;

// A load votes beside each exchange but its last.
int MPI_Iallreduce(const void *out, void *in, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c, MPI_Request *r) {
	add_loaders(!loading);
	loading = voted = 1;
	return PMPI_Iallreduce(out, in, n, t, o, c, r);
}

int MPI_Isend(const void *out, int n, MPI_Datatype t, int to, int tag, MPI_Comm c, MPI_Request *r) {
	return NEXT(MPI_Isend)(out, n - (loading && spoils("load")), t, to, tag, c, r);
}

int MPI_Waitall(int n, MPI_Request *r, MPI_Status *s) {
	if (loading && !voted)
		add_loaders(-1), loading = 0;
	voted = 0;
	share_link();
	return NEXT(MPI_Waitall)(n, r, s);
}

int MPI_Allreduce(const void *out, void *in, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c) {
	int code = PMPI_Allreduce(out, in, n, t, o, c);
	if (t == MPI_INT) {
		take_a_call();
		share_link();
		((int *)in)[n - 1] += spoils("sum");
	}
	return code;
}
