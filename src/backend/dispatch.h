/* How the public functions get a call to the driver. Private to the top of this folder. */
#pragma once

#include "backend/driver.h"
#include "base/list.h"

struct backend {
	struct scope *scope;
	const char *name;
	const char *kind;
	unsigned capabilities;
	void *state;

	/* Copies of the driver's tables, so that a call can name its entry before there is one. */
	struct sandbox_operations sandboxes;
	struct snapshot_operations snapshots;
	struct token_operations tokens;
	struct job_operations jobs;
	const struct link_operations *links[2]; /* by the kind of job */
	struct file_operations files;
	struct inspect_operations inspect;
	void (*reach)(struct call *call, operation *proceed);

	bool (*is_settled)(const struct backend *backend);
	operation *identify;
	bool identified;
	bool identifying;
	operation *on_presumed_failure; /* set while the kind is presumed */
	struct list waiting;            /* calls, until it is identified */
};

/* One of those before `progress` is set. */
struct call_listener {
	backend_done *plain;
	sandbox_done *sandbox;
	sandboxes_done *sandboxes;
	snapshots_done *snapshots;
	tokens_done *tokens;
	job_done *job;
	jobs_done *jobs;
	census_done *census;
	exposures_done *exposures;
	file_done *file;
	files_done *files;
	progress_listener *progress;
	data_listener *data;
	void *context;
};

NEVER_NULL struct call *call_create(struct backend *backend, struct scope *scope,
                                    const char *sandbox, struct call_listener listener);
NEVER_NULL struct call *call_create_for_file(struct backend *backend, struct scope *scope,
                                             const char *sandbox, const char *path,
                                             struct call_listener listener);

/* Runs `*entry` on a later turn, once the endpoint's kind is known. */
void call_start(struct call *call, operation *const *entry);
/* The same, for an operation on what is inside the sandbox. */
void call_start_inside(struct call *call, operation *const *entry);
/* Instead of starting it: ends the call with `error` on a later turn. */
void call_refuse(struct call *call, const struct error *error);

/* A copy of a NULL-terminated array, freed with the call. NULL gives an empty one. */
const char *const *call_copy_strings(struct call *call, const char *const *items);
void job_address_copy(struct scope *scope, struct job_address *copy, const struct job_address *job);
