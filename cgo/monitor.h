#ifndef GOBENCH_MONITOR_H
#define GOBENCH_MONITOR_H

#include "clock.h"

// gb_outwait_monitor keeps the core busy until Go's monitor thread has gone to sleep. A call into C wakes that
// thread, and on a rank bound to one core each of its rounds takes up to 10 us from the timed loop. With
// GOMAXPROCS at 1 it sleeps after three rounds, some 70 us apart; otherwise it goes on for 10 ms.
static inline void gb_outwait_monitor(void) {
	for (int64_t end = gb_now() + 350000; gb_now() < end;)
		;
}

#endif
