/* Threads that run beside an event loop. */
#pragma once

#include <pthread.h>

/* As pthread_create, but the thread takes no signal that is meant for the loop. */
int thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
