/* The processes of this machine, as /proc shows them. Any may be gone by the time it is used. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct proc_status {
	int pid, parent, session;
	char state; /* as in ps */
	char name[32];
	uint64_t start_ticks; /* with the pid, this names a process for good */
	uint64_t cpu_ticks;
	uint64_t resident_pages;
};

/* Zero-filled is empty. */
struct proc_table {
	struct proc_status *items;
	size_t count, capacity;
};

bool proc_status_read(int pid, struct proc_status *status);
/* A string to free, or NULL. */
char *proc_directory(int pid);

void proc_table_add(struct proc_table *table, const struct proc_status *status);
/* Adds every process, in the order of their pids. */
void proc_table_read(struct proc_table *table);
/* In a table that is in the order of pids; NULL if it is not there. */
const struct proc_status *proc_table_find(const struct proc_table *table, int pid);
void proc_table_finish(struct proc_table *table);
