// What shmem.h would tell, for the two libraries that are bound without it. TestHeaders holds each
// value against real headers. Sandia's is driven through teams alone, which need no work arrays.
#ifndef GOBENCH_SHMEM_CONSTANTS_H
#define GOBENCH_SHMEM_CONSTANTS_H

#define GB_OPENMPI_SYNC_VALUE (-1)
#define GB_SANDIA_SYNC_VALUE 0

#define GB_OPENMPI_SIGNAL_ADD 2
#define GB_SANDIA_SIGNAL_ADD 1

// SHMEM_TEAM_WORLD is a variable of this name.
#define GB_OPENMPI_TEAM_WORLD oshmem_team_world
#define GB_SANDIA_TEAM_WORLD SHMEM_TEAM_WORLD

// These are at least SHMEM_SYNC_SIZE, SHMEM_REDUCE_MIN_WRKDATA_SIZE and SHMEM_MAX_NAME_LEN.
#define GB_SYNC_SIZE 1024
#define GB_MIN_WORK 1024
#define GB_NAME_MAX 1024

#endif
