package cgo

/*
#include <signal.h>

typedef struct { struct sigaction of[NSIG]; } gb_handlers;

static void gb_save_handlers(gb_handlers *saved) {
	for (int sig = 1; sig < NSIG; sig++)
		sigaction(sig, NULL, &saved->of[sig]);
}

// gb_go_needs reports whether Go relies on its own handler: to stop in order, to panic or to preempt.
static int gb_go_needs(int sig) {
	switch (sig) {
	case SIGHUP: case SIGINT: case SIGQUIT: case SIGTERM: case SIGUSR1: case SIGPIPE: case SIGURG:
	case SIGILL: case SIGTRAP: case SIGABRT: case SIGBUS: case SIGFPE: case SIGSEGV:
		return 1;
	}
	return 0;
}

static void gb_mend_handlers(const gb_handlers *saved) {
	for (int sig = 1; sig < NSIG; sig++) {
		struct sigaction now;
		if (sigaction(sig, NULL, &now) != 0)
			continue;
		if (gb_go_needs(sig)) {
			sigaction(sig, &saved->of[sig], NULL);
		} else if (now.sa_handler != SIG_DFL && now.sa_handler != SIG_IGN && !(now.sa_flags & SA_ONSTACK)) {
			now.sa_flags |= SA_ONSTACK; // or it would overrun a goroutine's small stack
			sigaction(sig, &now, NULL);
		}
	}
}

static void gb_plain_abort(void) { signal(SIGABRT, SIG_DFL); }
*/
import "C"

import "sync"

// A library that calls abort has said why. Go's handler would bury that under its stacks and registers,
// on every rank.
var plainAbort = sync.OnceFunc(func() { C.gb_plain_abort() })

// KeepSignals runs start, a call that loads or initialises a library, and then takes back the signal
// handlers that Go needs. Handlers that the library keeps are moved to the signal stack.
func KeepSignals(start func()) {
	plainAbort()
	var saved C.gb_handlers
	C.gb_save_handlers(&saved)
	start()
	C.gb_mend_handlers(&saved)
}
