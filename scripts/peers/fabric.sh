#!/usr/bin/env bash
# The loops of the fabric benchmarks on two bound ranks, in microseconds, beside the bare loops of fabric_bare.c.
# shellcheck source=scripts/peers/bare.bash
source "$(dirname "${BASH_SOURCE[0]}")/bare.bash"

launch() { "mpirun.$library" -np 2 -bind-to core "$@"; }

for library in ${MPI_LIBRARIES:-openmpi mpich}; do
	have "mpirun.$library" || continue
	echo "-- $library, bare"
	if build_bare fabric_bare.c "mpicc.$library"; then beside_bare 20 fabric; fi
done
