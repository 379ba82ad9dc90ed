/*
 * What one kind of endpoint implements: tables of operations, by subject. The public functions
 * copy their arguments into a `struct call`, wait for the loop's next turn and for the endpoint's
 * kind, and then hand it to the driver. A table or entry left NULL answers ERROR_UNSUPPORTED.
 */
#pragma once

#include "backend/inspect.h"
#include "backend/link.h"
#include "backend/sandboxes.h"
#include "backend/snapshots.h"
#include "backend/tokens.h"
#include "backend/trees.h"

struct call;
struct manifest;

/* The arguments of backend/contents.h and backend/trees.h. */
struct call_contents {
	const char *token;
	uint64_t offset;
	uint64_t length;
	struct span bytes;
	struct entry whole;
	const char *const *names;
	bool paused;
	void (*apply_pause)(struct call *call); /* the driver's to set, once it is reading */
};

/* The arguments of backend/inspect.h. */
struct call_inspection {
	enum census_extent extent;
	int port;
	int fd;
	bool is_public;
};

/*
 * One operation under way, with those arguments set that its public function takes. The driver
 * ends it, at once or later, with exactly one of the call_* functions below, which free it. If the
 * caller gives up first, `scope` is destroyed and the call freed with no word to the driver.
 */
struct call {
	struct backend *backend;
	struct scope *scope; /* for whatever the driver starts on its behalf */
	const char *sandbox;
	struct sandbox_options sandbox_options;
	struct job_address job;
	struct job_options job_options;
	const char *name;
	struct grant grant;
	int pid;
	int signal;
	uint64_t before_ms;
	const char *path;
	struct call_contents contents;
	struct call_inspection inspection;

	bool only_looks;         /* it may run on a presumed kind */
	bool wakes;              /* it may start a stopped sandbox */
	const char *socket_path; /* where the driver's `reach` found the sandbox, if on a socket */
	uint64_t retry_after_ms; /* from a server that is busy */
	struct link *link;       /* of which this is the call, or NULL */
	struct api_step *step;   /* see backend/wire/stock.h */
	void *state;             /* the driver's own */
};

/* Ends any call with `error`; or, with NULL, one whose callback takes no result. */
void call_end(struct call *call, const struct error *error);
/* An operation that gives one result passes a count of 1. */
void call_return_sandboxes(struct call *call, const struct sandbox *sandboxes, size_t count);
void call_return_snapshots(struct call *call, const struct snapshot *snapshots, size_t count);
void call_return_tokens(struct call *call, const struct token *tokens, size_t count);
void call_return_jobs(struct call *call, const struct job *jobs, size_t count);
void call_return_census(struct call *call, const struct census *census);
void call_return_exposures(struct call *call, const struct exposure *exposures, size_t count);
void call_return_files(struct call *call, const struct entry *files, size_t count);
/* Sorts it first, and fails if a name leads out of the folder or, unless `nested`, further in. */
void call_return_listing(struct call *call, struct manifest *listing, bool nested);

/* These leave the call under way, unless its caller gives up on hearing them. */
void call_report_progress(struct call *call, uint64_t sent);
void call_deliver_data(struct call *call, struct span bytes);

/* A call of the driver's own, for a step that has its own scope or sandbox. It is under way. */
NEVER_NULL struct call *call_begin(struct backend *backend, struct scope *scope,
                                   const char *sandbox, backend_done *done, void *context);
/* A printable copy of text from a server, freed with the call. NULL gives NULL. */
const char *call_printable(struct call *call, const char *text);

/* Ends the call with an error that has no next step. */
void call_fail(struct call *call, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3, 4);

/* Ends the call, and returns true, if it has a setting that is not one of `honoured`. */
bool call_refuse_options(struct call *call, enum setting_endpoints honoured);

/* Into the order that backend_list_sandboxes promises. */
void sandboxes_sort(struct sandbox *sandboxes, size_t count);

typedef void operation(struct call *call);

struct sandbox_operations {
	operation *list, *find, *create, *stop, *remove;
};

struct snapshot_operations {
	operation *save, *list, *remove;
};

struct token_operations {
	operation *create, *share, *list, *revoke;
};

struct job_operations {
	operation *list, *start, *rename, *end, *signal, *signal_pid, *read_past;
	operation *prepare_link;
	operation *watch_size; /* NULL where links report sizes */
};

struct file_operations {
	operation *stat, *list, *make_directory, *rename, *remove;
	operation *measure_upload, *upload_piece, *commit_upload, *discard_upload;
	operation *read, *checksum;
	operation *list_tree, *checksum_files, *pack, *unpack;
};

struct inspect_operations {
	operation *take_census, *connect_port, *expose, *unexpose, *list_exposures;
};

/* The part of a link that its driver sees. */
struct link {
	struct backend *backend;
	struct scope *scope; /* destroyed when the link closes */
	struct link_options options;
	struct call *call; /* for requests on its behalf; ending it closes the link */
	void *connection;  /* the driver's own */
};

/*
 * Tells the link's owner. Returns false if the link has closed, by LINK_CLOSED or by its owner's
 * hand: `close` has then run, and the driver must touch neither the link nor its connection.
 */
bool link_emit(struct link *link, const struct link_event *event);
/* Emits LINK_CLOSED. `error` is NULL with LINK_FINISHED. */
void link_end(struct link *link, enum link_ending ending, const struct error *error);

/* All but `open` and `close` are called only when link.h says that they do something. */
struct link_operations {
	void (*open)(struct link *link);
	void (*close)(struct link *link); /* once, if `open` was called */
	void (*send)(struct link *link, struct span bytes);
	void (*end_input)(struct link *link);
	size_t (*unsent)(const struct link *link);
	void (*ping)(struct link *link);
	void (*resize)(struct link *link, int cols, int rows);
	void (*set_colors)(struct link *link, const struct terminal_colors *colors);
	void (*pause)(struct link *link, bool paused);
};

struct driver {
	const char *kind;
	const struct sandbox_operations *sandboxes;
	const struct snapshot_operations *snapshots;
	const struct token_operations *tokens;
	const struct job_operations *jobs;
	const struct link_operations *links;
	const struct link_operations *process_links; /* NULL if `links` serves those too */
	const struct file_operations *files;
	const struct inspect_operations *inspect;
	/* Of a driver that stands in until the kind is known: calls backend_become, then call_end.
	 */
	operation *identify;
	/* If set, runs before every operation on what is inside a sandbox, links included. */
	void (*reach)(struct call *call, operation *proceed);
	/* Does backend_is_settled; NULL if nothing is ever left running. */
	bool (*is_settled)(const struct backend *backend);
};

/* `state` is the driver's own, and is given to `destroy_state` (which may be NULL) at the end. */
NEVER_NULL struct backend *backend_create_with(struct loop *loop, const char *name,
                                               const struct driver *driver, unsigned capabilities,
                                               void *state, void (*destroy_state)(void *state));
void backend_become(struct backend *backend, const struct driver *driver, unsigned capabilities);
/*
 * During `identify`: lets the calls that only look go ahead on this driver. `on_failure` gets each
 * that then fails before the kind is known, just before it ends.
 */
void backend_presume(struct backend *backend, const struct driver *driver, unsigned capabilities,
                     operation *on_failure);
/* Makes the next operation start with `identify` again. */
void backend_doubt(struct backend *backend);
void *backend_state(const struct backend *backend);
struct loop *backend_loop(const struct backend *backend);
/* For work that must outlast the call that began it. */
struct scope *backend_scope(const struct backend *backend);
