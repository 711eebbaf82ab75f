// Every OpenSHMEM function that the binding calls, without its shmem_ prefix. The includer defines the
// three macros. TestHeaders holds each row against real shmem.h files.

// FUNCTION(name, result, parameters) is in OpenSHMEM 1.4 and later.
FUNCTION(init, void, (void))
FUNCTION(finalize, void, (void))
FUNCTION(global_exit, void, (int))
FUNCTION(my_pe, int, (void))
FUNCTION(n_pes, int, (void))
FUNCTION(info_get_version, void, (int *, int *))
FUNCTION(info_get_name, void, (char *))
FUNCTION(align, void *, (size_t, size_t))
FUNCTION(free, void, (void *))
FUNCTION(quiet, void, (void))
FUNCTION(barrier_all, void, (void))
FUNCTION(sync_all, void, (void))
FUNCTION(get8, void, (void *, const void *, size_t, int))

#define TRANSFERS(type, put, get) \
	FUNCTION(put, void, (type *, const type *, size_t, int)) \
	FUNCTION(get, void, (type *, const type *, size_t, int)) \
	FUNCTION(put##_nbi, void, (type *, const type *, size_t, int)) \
	FUNCTION(get##_nbi, void, (type *, const type *, size_t, int)) \
	SINCE_15(put##_signal, void, (type *, const type *, size_t, uint64_t *, uint64_t, int, int)) \
	SINCE_15(put##_signal_nbi, void, (type *, const type *, size_t, uint64_t *, uint64_t, int, int))
TRANSFERS(void, putmem, getmem)
TRANSFERS(long, long_put, long_get)
#undef TRANSFERS
FUNCTION(iput8, void, (void *, const void *, ptrdiff_t, ptrdiff_t, size_t, int))
FUNCTION(iget8, void, (void *, const void *, ptrdiff_t, ptrdiff_t, size_t, int))
FUNCTION(long_iput, void, (long *, const long *, ptrdiff_t, ptrdiff_t, size_t, int))
FUNCTION(long_iget, void, (long *, const long *, ptrdiff_t, ptrdiff_t, size_t, int))

#define BITWISE(type, op) \
	FUNCTION(u##type##_atomic_##op, void, (unsigned type *, unsigned type, int)) \
	FUNCTION(u##type##_atomic_fetch_##op, unsigned type, (unsigned type *, unsigned type, int))
#define ATOMICS(type) \
	BITWISE(type, and) BITWISE(type, or) BITWISE(type, xor) \
	FUNCTION(type##_atomic_add, void, (type *, type, int)) \
	FUNCTION(type##_atomic_inc, void, (type *, int)) \
	FUNCTION(type##_atomic_set, void, (type *, type, int)) \
	FUNCTION(type##_atomic_fetch, type, (const type *, int)) \
	FUNCTION(type##_atomic_fetch_add, type, (type *, type, int)) \
	FUNCTION(type##_atomic_fetch_inc, type, (type *, int)) \
	FUNCTION(type##_atomic_swap, type, (type *, type, int)) \
	FUNCTION(type##_atomic_compare_swap, type, (type *, type, type, int)) \
	SINCE_15(type##_atomic_fetch_nbi, void, (type *, const type *, int))
ATOMICS(int)
ATOMICS(long)
#undef ATOMICS
#undef BITWISE

// UNTIL_14 is called only where the library reports 1.4. These work on active sets.
#define ON_SETS(bits) \
	UNTIL_14(broadcast##bits, void, (void *, const void *, size_t, int, int, int, int, long *)) \
	UNTIL_14(collect##bits, void, (void *, const void *, size_t, int, int, int, long *)) \
	UNTIL_14(fcollect##bits, void, (void *, const void *, size_t, int, int, int, long *)) \
	UNTIL_14(alltoall##bits, void, (void *, const void *, size_t, int, int, int, long *)) \
	UNTIL_14(alltoalls##bits, void, (void *, const void *, ptrdiff_t, ptrdiff_t, size_t, int, int, int, long *))
ON_SETS(32)
ON_SETS(64)
#undef ON_SETS

// SINCE_15 is called only where it reports 1.5 or later: Open MPI 5 has these names, and they do nothing.
#define ON_TEAMS(type, before, after) \
	SINCE_15(before##broadcast##after, int, (gb_team, type *, const type *, size_t, int)) \
	SINCE_15(before##collect##after, int, (gb_team, type *, const type *, size_t)) \
	SINCE_15(before##fcollect##after, int, (gb_team, type *, const type *, size_t)) \
	SINCE_15(before##alltoall##after, int, (gb_team, type *, const type *, size_t)) \
	SINCE_15(before##alltoalls##after, int, (gb_team, type *, const type *, ptrdiff_t, ptrdiff_t, size_t))
ON_TEAMS(void, , mem)
ON_TEAMS(int, int_, )
ON_TEAMS(long, long_, )
#undef ON_TEAMS

#define REDUCTION(type, op) \
	UNTIL_14(type##_##op##_to_all, void, (type *, const type *, int, int, int, int, type *, long *)) \
	SINCE_15(type##_##op##_reduce, int, (gb_team, type *, const type *, size_t))
REDUCTION(double, sum)
REDUCTION(double, min)
REDUCTION(double, max)
REDUCTION(float, sum)
REDUCTION(long, sum)
#undef REDUCTION
SINCE_15(uchar_sum_reduce, int, (gb_team, unsigned char *, const unsigned char *, size_t))
