/* Every process of a sandbox, and the TCP ports that they listen on, at one moment. */
#pragma once

#include "proto/json.h"

enum {
	CENSUS_MAX_PROCESSES = 20000,
	CENSUS_MAX_PORTS = 4096,
	CENSUS_COMMAND_MAX_LENGTH = 512,
};

/* The texts come from the sandbox: make them printable before showing them. */
struct process_info {
	int pid, parent;
	int session; /* known only where /proc was read */
	char state;  /* a letter, as in ps */
	char name[32];
	char *command; /* its arguments, with spaces between; empty for a zombie */
	uint64_t
		started_ms; /* on the census's clock; with the pid, this names a process for good */
	uint64_t cpu_ms;
	uint64_t children_cpu_ms; /* of those that it has waited for; known as `session` is */
	uint64_t memory;          /* resident, in bytes */
};

struct port_info {
	int port;
	int pid; /* 0 if it cannot be told */
};

/* Zero-filled is empty. */
struct census {
	uint64_t clock_ms; /* since the sandbox's machine started */
	struct process_info *processes;
	size_t process_count, process_capacity;
	struct port_info *ports;
	size_t port_count, port_capacity;
};

void census_finish(struct census *census);
/* `command` is as in /proc, with NULs between the arguments. Both ignore what is past the bound. */
void census_add_process(struct census *census, const struct process_info *process,
                        struct span command);
void census_add_port(struct census *census, struct port_info port);
/* Puts processes in the order of pids and ports in that of numbers, and drops repeats. */
void census_sort(struct census *census);
/* In a sorted census; NULL if it is not there. */
const struct process_info *census_find(const struct census *census, int pid);

json_t *census_to_json(const struct census *census);
/* Fills an empty census, sorted. Items that make no sense are left out. */
bool census_from_json(const json_t *object, struct census *census);
