/*
 * Holds the terminal on stdin in raw mode, and puts it back however the process ends: by exit(), a
 * crash, or any signal that can be caught and that nothing else handles. Signal handlers need
 * globals, so there is one guard.
 */
#pragma once

#include <signal.h>

#include "base/buffer.h"
#include "base/error.h"

/* `leave_sequence` undoes the modes that the caller will set. It is copied, and may be empty. */
bool guard_take(struct span leave_sequence, struct error *error);
/* Adds to it, unless it has that part already. */
void guard_extend_leave_sequence(const char *part);
/* Writes that sequence ahead of the release, so that replies can still be read in raw mode. */
void guard_write_leave_sequence(void);
/* False if the terminal was taken out of raw mode, or given to another job, behind our back. */
bool guard_is_intact(void);
/* Harmless if the terminal is not held. */
void guard_release(void);

/* Stops as Ctrl-Z does, whoever handles SIGTSTP, and returns when continued. */
void job_stop(bool whole_job);
bool job_is_in_foreground(void);

/* Zero-filled is heeding them. */
struct job_interrupts {
	bool ignored;
	struct sigaction interrupt, quit;
};

/*
 * Ctrl-C and Ctrl-\ signal the whole job, also when they are meant for a child. They are ignored
 * outright, as by system(): one that was caught might reach the loop after the child's end.
 */
void job_ignore_interrupts(struct job_interrupts *saved);
void job_heed_interrupts(struct job_interrupts *saved);
