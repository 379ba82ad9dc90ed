/* Threads that run beside the client's loop. */
#pragma once

#include <pthread.h>

/*
 * As pthread_create, and returns an error number. Signals stay the loop's business, but for those
 * that a fault raises: the crash handler must run, to restore the terminal.
 */
int thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
