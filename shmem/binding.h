// The library's functions, for the C files of this package: sh.quiet(), sh.putmem(...).
#ifndef GOBENCH_SHMEM_BINDING_H
#define GOBENCH_SHMEM_BINDING_H

#include "calls.h"

#ifdef GB_SITE_SHMEM
#include <shmem.h>
#define GB_SITE_TEAMS (SHMEM_MAJOR_VERSION > 1 || SHMEM_MINOR_VERSION >= 5)
_Static_assert(SHMEM_SYNC_SIZE <= GB_SYNC_SIZE, "raise GB_SYNC_SIZE");
_Static_assert(SHMEM_REDUCE_MIN_WRKDATA_SIZE <= GB_MIN_WORK, "raise GB_MIN_WORK");
_Static_assert(SHMEM_MAX_NAME_LEN <= GB_NAME_MAX, "raise GB_NAME_MAX");
#else
#define GB_SITE_TEAMS 0
#endif

#if GB_SITE_TEAMS
typedef shmem_team_t gb_team;
#else
typedef void *gb_team;
#endif

// gb_control is symmetric memory that lasts as long as the job.
typedef struct {
	_Alignas(64) long sync[GB_SYNC_SIZE];
	_Alignas(64) double in[GB_STAGE / sizeof(double)];
	double out[GB_STAGE / sizeof(double)];
	double work[GB_STAGE / sizeof(double) / 2 + GB_MIN_WORK];
	_Alignas(64) long timed_sync[GB_SYNC_SIZE]; // for the collectives that are measured
} gb_control;

struct gb_shmem_library {
#define FUNCTION(name, result, params) result(*name) params;
#define UNTIL_14 FUNCTION
#define SINCE_15 FUNCTION
#include "functions.h"
#undef FUNCTION
#undef UNTIL_14
#undef SINCE_15
	// The rest is set by gb_shmem_init.
	int me, pes;
	int teams; // the library reports 1.5 or later
	gb_team world;
	int signal_add;
	gb_control *control;
};

extern struct gb_shmem_library gb_shmem __attribute__((visibility("hidden")));
#define sh gb_shmem

// EVERY_PE is the active set of the whole job, as a 1.4 collective takes it.
#define EVERY_PE 0, 0, sh.pes

// gb_shmem_bind_version resolves what depends on sh.teams, and returns a missing name or NULL.
const char *gb_shmem_bind_version(long *sync_value);

#endif
