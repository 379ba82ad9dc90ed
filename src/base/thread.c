#include "base/thread.h"

#include <signal.h>

#include "base/alloc.h"

int thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
	sigset_t blocked, previous;
	sigfillset(&blocked);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_BLOCK, &blocked, &previous);
	int failure = pthread_create(thread, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	return failure;
}
