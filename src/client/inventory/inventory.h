/*
 * Every endpoint's sandboxes, and the jobs of the sandboxes being watched, kept current: after
 * each operation of this client, and when an agent says so, or else by looking again every few
 * seconds. It wakes nothing, and one slow endpoint never delays another.
 *
 * What the getters return is borrowed until control goes back to the loop: keep refs.
 */
#pragma once

#include "backend/sandboxes.h"
#include "client/attention/attention.h"
#include "client/core/ref.h"

struct inventory;

/* While `error` is set, the items are the last that were seen. */
struct sandbox_listing {
	const char *endpoint;
	bool loaded; /* the first answer, or failure, has come */
	const struct error *error;
	const struct sandbox *sandboxes; /* sorted by name */
	size_t count;
};

struct job_listing {
	bool loaded;
	const struct error *error;
	const struct job *jobs; /* sessions and then processes, each oldest first */
	size_t count;
};

/* `changed` runs from the loop, only when something differs, and may destroy the inventory. */
NEVER_NULL struct inventory *inventory_create(struct client *client, void (*changed)(void *context),
                                              void *context);
/* One that lists no endpoint's sandboxes until inventory_watch_endpoint asks for them. */
NEVER_NULL struct inventory *inventory_create_empty(struct client *client,
                                                    void (*changed)(void *context), void *context);
void inventory_watch_endpoint(struct inventory *inventory, struct backend *backend);
void inventory_destroy(struct inventory *inventory);

/* Looks again now. */
void inventory_refresh(struct inventory *inventory);
/* Keeps the jobs of these sandboxes current, and of no others. Repeats are harmless. */
void inventory_watch(struct inventory *inventory, const struct sandbox_ref *sandboxes,
                     size_t count);

/* `index` is below client_endpoint_count. Not loaded, for an endpoint that is not watched. */
struct sandbox_listing inventory_sandboxes(const struct inventory *inventory, size_t index);
/* Empty, and not loaded, for a sandbox that is not watched. */
struct job_listing inventory_jobs(const struct inventory *inventory,
                                  const struct sandbox_ref *sandbox);
/* NULL if it is not listed. */
const struct sandbox *inventory_find_sandbox(const struct inventory *inventory,
                                             const struct sandbox_ref *sandbox);
const struct job *inventory_find_job(const struct inventory *inventory, const struct job_ref *job);
/* As of the last listing. Unknown on bridges, and for a job that is not listed. */
struct attention inventory_attention(const struct inventory *inventory, const struct job_ref *job);
/* The user has seen the job. For this client that settles an alert, but not an open question. */
void inventory_acknowledge(struct inventory *inventory, const struct job_ref *job);
