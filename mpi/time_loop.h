// Runs a gb_mpi_loop. Included by binding.h, once per ABI.
#include "timer.h"

#include "collective_loops.h"
#include "messages.h"
#include "onesided.h"

static int call_time(gb_mpi_loop *loop, double *seconds, int n, int batch) {
	samples s = {seconds, n, batch};
	element = datatype(loop->datatype);
	if (loop->operation == GB_SEND)
		TRY(time_messages(*loop, s));
	else if (loop->operation < GB_Barrier)
		TRY(time_onesided(*loop, s));
	else if (loop->compute == 0)
		TRY(time_collective(*loop, s));
	else
		TRY(time_overlap(loop, s));
	// A rank that is done waits here, where the library makes progress for the others.
	return mpi.Barrier(control);
}
