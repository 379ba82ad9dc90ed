/* Reading the text of Linux's /proc: the agent reads it itself, and a bridge's helper sends it. */
#pragma once

#include "proto/process_list.h"

/* From /proc/PID/stat. All but the command is filled in. */
bool proc_text_parse_stat(const char *text, uint64_t page_size, struct process_info *process);
/* From /proc/uptime. */
uint64_t proc_text_parse_uptime(const char *text);

struct listening_socket {
	uint64_t inode;
	int port;
	bool claimed;
};

/* Zero-filled is empty. */
struct listening_sockets {
	struct listening_socket *items;
	size_t count, capacity;
};

void listening_sockets_finish(struct listening_sockets *sockets);
void listening_sockets_add(struct listening_sockets *sockets, uint64_t inode, int port);
/* A line of /proc/net/tcp or tcp6. Any that is not about a listening socket is ignored. */
void listening_sockets_add_line(struct listening_sockets *sockets, const char *line);
/*
 * `target` is where a link in /proc/PID/fd leads. If that is one of the sockets, returns its port;
 * otherwise 0.
 */
int listening_sockets_claim(struct listening_sockets *sockets, const char *target);
/* Adds, with no pid, the ports whose sockets no process has claimed. */
void listening_sockets_add_unclaimed(const struct listening_sockets *sockets,
                                     struct process_list *list);
