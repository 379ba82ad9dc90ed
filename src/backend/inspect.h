/*
 * A sandbox's processes and ports. A stopped sandbox is ERROR_STOPPED, and is not woken. Where that
 * cannot be told without waking it, only the list of exposures leaves it alone.
 */
#pragma once

#include "backend/backend.h"
#include "proto/process_list.h"

enum process_list_extent {
	PROCESS_LIST_EVERYTHING,
	PROCESS_LIST_LISTENERS, /* the ports; of processes, perhaps only those that listen */
};

/* The process list is sorted. */
typedef void process_list_done(void *context, const struct error *error,
                               const struct process_list *list);

/* Without CAN_LIST_CHEAPLY this runs a command in the sandbox, and must not be polled. */
void backend_list_processes(struct backend *backend, struct scope *scope, const char *sandbox,
                            enum process_list_extent extent, process_list_done *done,
                            void *context);

/* As backend_follow_jobs, for the listening ports. Needs IS_NEARBY; an older agent refuses. */
void backend_follow_ports(struct backend *backend, struct scope *scope, const char *sandbox,
                          void (*changed)(void *context, struct span bytes), backend_done *done,
                          void *context);

/*
 * Joins the connected socket `fd`, which it takes, to a port on the sandbox's loopback. It ends
 * when both directions have; after a failure the socket is reset. Needs CAN_FORWARD_PORTS.
 */
void backend_connect_port(struct backend *backend, struct scope *scope, const char *sandbox,
                          int port, int fd, backend_done *done, void *context);

/* A port at a URL. In results, the strings are printable. */
struct exposure {
	int port;
	bool is_public;   /* anybody can open it */
	const char *name; /* NULL if it has none */
	const char *url;  /* only in results */
};

typedef void exposures_done(void *context, const struct error *error,
                            const struct exposure *exposures, size_t count);

/* Gives one result. Where every URL is public, not asking for that is ERROR_USAGE. */
void backend_expose_port(struct backend *backend, struct scope *scope, const char *sandbox,
                         const struct exposure *wanted, exposures_done *done, void *context);
/* One that is not exposed is no error. */
void backend_unexpose_port(struct backend *backend, struct scope *scope, const char *sandbox,
                           int port, backend_done *done, void *context);
/* By port. A bridge cannot list them, so there these are the ones that were made from here. */
void backend_list_exposures(struct backend *backend, struct scope *scope, const char *sandbox,
                            exposures_done *done, void *context);
