// Calls into a user's kernel that survive its crash.
#include "gobench_kernel.h"

enum { GB_PLAN, GB_SETUP, GB_RUN, GB_CHECK };

typedef struct {
	const char *complaint; // what the function returned
	int signal;            // that it raised, or 0
} gb_answer;

// gb_user_call calls one of the kernel's functions: run `count` times, check with `count` runs.
gb_answer gb_user_call(const gobench_kernel_type *kernel, int function, gobench_task *task, long count);

// gb_user_guard makes gb_user_call return from a crash. Crashes elsewhere stay Go's.
void gb_user_guard(void);
