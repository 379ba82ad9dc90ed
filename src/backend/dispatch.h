/* How the public functions get a call to the driver. Private to the top of this folder. */
#pragma once

#include "backend/driver.h"
#include "base/list.h"

struct backend {
	struct scope *scope;
	const char *name;
	const struct driver *driver; /* NULL until the kind is known */
	struct state_block *states;
	struct scope *state_scope; /* older than all that uses those, and so freed after it */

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
	traffic_done *traffic;
	job_done *job;
	jobs_done *jobs;
	process_list_done *process_list;
	exposures_done *exposures;
	file_done *file;
	files_done *files;
	tree_done *tree;
	progress_listener *progress;
	data_listener *data;
	made_listener *made;
	void *context;
};

NEVER_NULL struct call *call_create(struct backend *backend, struct scope *scope,
                                    const char *sandbox, struct call_listener listener);
/* For an operation on a sandbox's files, which wakes it. */
NEVER_NULL struct call *call_create_for_file(struct backend *backend, struct scope *scope,
                                             const char *sandbox, struct call_listener listener);

void call_return_tree(struct call *call, struct manifest *tree);

typedef void call_runner(struct call *call, const void *arguments);

/* Runs `runner` on a later turn, once the endpoint's kind is known. */
void call_start(struct call *call, call_runner *runner, const void *arguments);
/* Ends it with ERROR_UNSUPPORTED, and with advice if there is any for the driver's `table`. */
void call_fail_lacking(struct call *call, const char *table);

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and names */
#define RUN_ENTRY(table, entry, ...) \
	const struct driver *driver = call->backend->driver; \
	if (driver->table && driver->table->entry) \
		driver->table->entry(__VA_ARGS__); \
	else \
		call_fail_lacking(call, #table);

/*
 * Each defines `start_ENTRY(call, ...)`, which starts the call on that entry of the driver's table,
 * with no, one or two arguments of the given types. What they point to must last as long as the
 * call.
 */
#define DEFINE_START_0(table, entry) \
	static void run_##entry(struct call *call, const void *unused) \
	{ \
		RUN_ENTRY(table, entry, call) \
	} \
	static void start_##entry(struct call *call) \
	{ \
		call_start(call, run_##entry, NULL); \
	}

#define DEFINE_START_1(table, entry, A) \
	static void run_##entry(struct call *call, const void *kept) \
	{ \
		RUN_ENTRY(table, entry, call, *(A const *)kept) \
	} \
	static void start_##entry(struct call *call, A a) \
	{ \
		call_start(call, run_##entry, call_keep(call, &a, sizeof(A))); \
	}

#define DEFINE_START_2(table, entry, A, B) \
	struct table##_##entry##_arguments { \
		A a; \
		B b; \
	}; \
	static void run_##entry(struct call *call, const void *kept) \
	{ \
		const struct table##_##entry##_arguments *both = kept; \
		RUN_ENTRY(table, entry, call, both->a, both->b) \
	} \
	static void start_##entry(struct call *call, A a, B b) \
	{ \
		struct table##_##entry##_arguments both = {a, b}; \
		call_start(call, run_##entry, call_keep(call, &both, sizeof(both))); \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

/* Instead of starting it: ends the call with `error` on a later turn. */
void call_refuse(struct call *call, const struct error *error);

/* A copy of a NULL-terminated array, freed with the call. NULL gives an empty one. */
const char *const *call_copy_strings(struct call *call, const char *const *items);
void job_address_copy(struct scope *scope, struct job_address *copy, const struct job_address *job);
