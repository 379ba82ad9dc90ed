/* Processes that are not our children: telling them from later ones, and ending them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A process id is used again, but never with the same start time. Zero-filled is none. */
struct process {
	pid_t pid;
	uint64_t started; /* in clock ticks since the boot */
};

/* None if it has ended. */
struct process process_identify(pid_t pid);
bool process_alive(struct process process);
/* Whether `path` leads to its current folder. */
bool process_works_in(struct process process, const char *path);
/* Adds up the threads and the resident bytes of `leader` and its descendants. */
void process_measure_tree(struct process leader, uint64_t *tasks, uint64_t *memory);

/*
 * Ends `leader` and its descendants, whose orphans it must inherit. If it has died, they are known
 * by `mark` ("NAME=value", or NULL) in their environment. All but the leader get a hang-up first,
 * and two seconds to save their work. It blocks until they are gone; false if some would not go.
 */
bool process_end_tree(struct process leader, const char *mark);

/* A short sleep between two looks at something that gives no notice. */
void poll_pause(void);
