// What Go tells C about a rank's traffic with many others. Traffic in traffic.go describes the fields.
#ifndef GOBENCH_MPI_TRAFFIC_H
#define GOBENCH_MPI_TRAFFIC_H

#include <stddef.h>
#include <stdint.h>

enum { GB_STANDS_BY, GB_TIMES, GB_LOADS };

typedef struct {
	int role, sums, in_step;
	char *send, *receive;
	size_t stride, last_shift;
	int bytes, sends, receives, in_flight;
	const int *to, *from;
	void *requests; // room for twice in_flight

	int64_t ramp;                     // nanoseconds; 0 unless some ranks make a load
	int64_t load_operations, load_ns; // what the load did in this call
} gb_mpi_traffic;

#endif
