// Runs a gb_mpi_loop. Included by binding.h, once per ABI.
#include "shapes.h"
#include "timer.h"

#include "collective_loops.h"
#include "messages.h"
#include "onesided.h"
#include "persistent.h"
#include "threads.h"

static int call_time(gb_mpi_loop *loop, double *seconds, int n, int batch) {
	samples s = {seconds, n, batch};
	describe_blocks(loop);
	if (loop->form >= GB_PERSISTENT)
		TRY(time_persistent(*loop, s));
	else if (loop->threads)
		TRY(time_threads(loop, s));
	else if (loop->peer_count)
		TRY(time_fan(*loop, s));
	else if (loop->operation == GB_SEND)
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
