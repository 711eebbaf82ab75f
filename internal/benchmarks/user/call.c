#include <setjmp.h>
#include <signal.h>

#include "call.h"

static __thread sigjmp_buf *escape;
static struct sigaction former[NSIG];

static void on_crash(int sig, siginfo_t *info, void *context) {
	if (escape)
		siglongjmp(*escape, sig);
	if (former[sig].sa_handler != SIG_DFL) {
		former[sig].sa_sigaction(sig, info, context);
		return;
	}
	signal(sig, SIG_DFL);
	raise(sig);
}

void gb_user_guard(void) {
	static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
	struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
	sigfillset(&action.sa_mask); // as Go's handler expects
	for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
		sigaction(crashes[i], &action, &former[crashes[i]]);
}

gb_answer gb_user_call(const gobench_kernel_type *kernel, int function, gobench_task *task, long count) {
	// Saving the signal mask would put a system call into every sample. After a crash the job ends.
	sigjmp_buf here;
	int sig = sigsetjmp(here, 0);
	if (sig) {
		escape = NULL;
		sigset_t none;
		sigemptyset(&none);
		pthread_sigmask(SIG_SETMASK, &none, NULL);
		return (gb_answer){NULL, sig};
	}
	escape = &here;
	const char *complaint = NULL;
	if (function == GB_PLAN)
		complaint = kernel->plan(task);
	else if (function == GB_SETUP)
		complaint = kernel->setup(task);
	else if (function == GB_CHECK)
		complaint = kernel->check(task, count);
	else
		for (long i = 0; i < count; i++)
			kernel->run(task);
	escape = NULL;
	return (gb_answer){complaint, 0};
}
