/* Every process of a sandbox, and the TCP ports that they listen on, at one moment. */
#pragma once

#include "proto/json.h"

enum {
	PROCESS_LIST_MAX_PROCESSES = 20000,
	PROCESS_LIST_MAX_PORTS = 4096,
	PROCESS_LIST_COMMAND_MAX_LENGTH = 512,
};

/* The texts come from the sandbox: make them printable before showing them. */
struct process_info {
	int pid, parent;
	int session; /* known only where /proc was read */
	char state;  /* a letter, as in ps */
	char name[32];
	char *command;       /* its arguments, with spaces between; empty for a zombie */
	uint64_t started_ms; /* on the process list's clock; with the pid, this names a process for
	                        good */
	uint64_t cpu_ms;
	uint64_t children_cpu_ms; /* of those that it has waited for; known as `session` is */
	uint64_t memory;          /* resident, in bytes */
};

struct port_info {
	int port;
	int pid; /* 0 if it cannot be told */
};

/* Zero-filled is empty. */
struct process_list {
	uint64_t clock_ms; /* since the sandbox's machine started */
	struct process_info *processes;
	size_t process_count, process_capacity;
	struct port_info *ports;
	size_t port_count, port_capacity;
};

void process_list_finish(struct process_list *list);
/* `command` is as in /proc, with NULs between the arguments. Both ignore what is past the bound. */
void process_list_add_process(struct process_list *list, const struct process_info *process,
                              struct span command);
void process_list_add_port(struct process_list *list, struct port_info port);
/* Puts processes in the order of pids and ports in that of numbers, and drops repeats. */
void process_list_sort(struct process_list *list);
/* In a sorted process list; NULL if it is not there. */
const struct process_info *process_list_find(const struct process_list *list, int pid);

json_t *process_list_to_json(const struct process_list *list);
/* Fills an empty process list, sorted. Items that make no sense are left out. */
bool process_list_from_json(const json_t *object, struct process_list *list);
