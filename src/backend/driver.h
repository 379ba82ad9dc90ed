/*
 * What one kind of endpoint implements: tables of operations, by subject. The public functions
 * check and copy their arguments, wait for the loop's next turn and for the endpoint's kind, and
 * then hand them to the driver. A table or entry left NULL answers ERROR_UNSUPPORTED.
 */
#pragma once

#include "backend/inspect.h"
#include "backend/link.h"
#include "backend/network.h"
#include "backend/sandboxes.h"
#include "backend/snapshots.h"
#include "backend/tokens.h"
#include "backend/trees.h"

struct bucket_mount;
struct list;
struct manifest;
struct origin;

/*
 * One operation under way. The driver ends it, at once or later, with exactly one of the call_*
 * functions below, which free it and its arguments. If the caller gives up first, `scope` is
 * destroyed and the call freed with no word to the driver.
 */
struct call {
	struct backend *backend;
	struct scope *scope;    /* for whatever the driver starts on its behalf */
	const char *sandbox;    /* that it is about, or NULL */
	struct job_address job; /* that it is about, or zero-filled */

	bool inside;     /* it is about the sandbox's contents: the driver's `reach` goes first */
	bool only_looks; /* it may run on a presumed kind */
	bool wakes;      /* it may start a stopped sandbox */
	bool starts_machine; /* like `wakes`, but only for the agent of a machine or container */
	bool bookkeeping;    /* it reads or changes only the list of jobs */
	bool only_running;   /* the list may leave out jobs that have ended */
	/* Set by `reach` for a sandbox that has a server of its own; else the endpoint's URL
	 * serves. */
	const struct origin *origin;
	/* Records alone can answer it. `reach` may then give a stopped sandbox's folder. */
	bool takes_records;
	const char *records_folder;
	uint64_t retry_after_ms; /* from a server that is busy */
	struct link *link;       /* of which this is the call, or NULL */
	struct api_step *step;   /* see backend/wire/sandbox_api.h */
	void *state;             /* the driver's own */
};

/* Ends any call with `error`; or, with NULL, one whose callback takes no result. */
void call_end(struct call *call, const struct error *error);
/* Each of these ends a call whose public function has a callback of that type. */
void call_return_sandbox(struct call *call, const struct sandbox *sandbox);
void call_return_sandboxes(struct call *call, const struct sandbox *sandboxes, size_t count);
void call_return_snapshots(struct call *call, const struct snapshot *snapshots, size_t count);
void call_return_tokens(struct call *call, const struct token *tokens, size_t count);
void call_return_traffic(struct call *call, const struct traffic *traffic, size_t count);
void call_return_job(struct call *call, const struct job *job);
void call_return_jobs(struct call *call, const struct job *jobs, size_t count);
void call_return_process_list(struct call *call, const struct process_list *process_list);
void call_return_exposures(struct call *call, const struct exposure *exposures, size_t count);
void call_return_file(struct call *call, const struct entry *file);
void call_return_files(struct call *call, const struct entry *files, size_t count);
/* For a call that hands over data, all of which is at hand. */
void call_return_data(struct call *call, struct span bytes);
/* Fails unless `path`, which may be NULL, is absolute. */
void call_return_home(struct call *call, const char *path);
/* Fails if a name leads out of the folder. Unless `nested`, none may lead further in, and it sorts.
 */
void call_return_listing(struct call *call, struct manifest *listing, bool nested);

/* These leave the call under way, unless its caller gives up on hearing them. */
void call_report_progress(struct call *call, uint64_t sent);
void call_report_made(struct call *call, const struct sandbox_settings *settings);
void call_deliver_data(struct call *call, struct span bytes);

/* A call of the driver's own, for a step that has its own scope or sandbox. It is under way. */
NEVER_NULL struct call *call_begin(struct backend *backend, struct scope *scope,
                                   const char *sandbox, backend_done *done, void *context);
/* A copy of `size` bytes, freed with the call. */
NEVER_NULL void *call_keep(struct call *call, const void *value, size_t size);
/* Takes over a reference, which may be NULL, until the call ends, and returns it. */
json_t *call_own_json(struct call *call, json_t *json);
/* A printable copy of text from a server, freed with the call. NULL gives NULL. */
const char *call_printable(struct call *call, const char *text);

/* End the call with an error; the second with no next step. */
void call_fail_advising(struct call *call, enum error_kind kind, const char *next_step,
                        const char *format, ...) PRINTF_LIKE(4, 5);
#define call_fail(call, kind, ...) call_fail_advising(call, kind, NULL, __VA_ARGS__)
/* The call's sandbox as a next step must name it: with its endpoint. Freed with the call. */
NEVER_NULL const char *call_operand(const struct call *call);

/* Into the order that backend_list_sandboxes promises. */
void sandboxes_sort(struct sandbox *sandboxes, size_t count);

typedef void operation(struct call *call);

struct sandbox_operations {
	operation *list, *find, *stop, *remove;
	operation
		*report_waking; /* backend_wake_sandbox, after `reach`; NULL if no files get lost */
	/* Gets only settings that the driver honours. If NULL, `find` answers. */
	void (*create)(struct call *call, const struct sandbox_settings *settings);
	void (*change)(struct call *call, const struct settings_edit *edit); /* likewise, or NULL */
	operation *report; /* if NULL, `find` answers */
	operation *follow;
};

struct snapshot_operations {
	void (*save)(struct call *call, const char *name);
	operation *list;
	void (*remove)(struct call *call, const char *name);
};

struct token_operations {
	void (*create)(struct call *call, const char *pattern, struct grant grant);
	void (*share)(struct call *call, struct grant grant);
	operation *list;
	void (*revoke)(struct call *call, const char *id);
};

struct job_operations {
	operation *list, *follow, *end;
	void (*start)(struct call *call, const struct job_options *options);
	void (*rename)(struct call *call, const char *name);
	void (*signal)(struct call *call, int signal);
	void (*signal_pid)(struct call *call, int pid, int signal);
	void (*read_past)(struct call *call, uint64_t before_ms);
	void (*read_record)(struct call *call, bool newest_only);
	operation *watch_size; /* NULL where links report sizes */
};

struct upload_piece {
	uint64_t offset;
	struct span bytes;
};

struct file_reading {
	struct file_range range;
	bool paused;
	/* The driver's to set, once it is reading. It runs whenever `paused` is set. */
	void (*apply_pause)(struct file_reading *reading);
	void *source;
};

struct file_operations {
	void (*stat)(struct call *call, const char *path);
	void (*list)(struct call *call, const char *path);
	operation *find_home;
	void (*make_directory)(struct call *call, const char *path);
	void (*rename)(struct call *call, const char *path, const char *new_path);
	void (*remove)(struct call *call, const char *path);

	void (*measure_upload)(struct call *call, const struct upload *upload);
	void (*upload_piece)(struct call *call, const struct upload *upload,
	                     struct upload_piece piece);
	void (*commit_upload)(struct call *call, const struct upload *upload,
	                      const struct entry *whole);
	void (*discard_upload)(struct call *call, const struct upload *upload);
	void (*read)(struct call *call, struct file_reading *reading);
	void (*checksum)(struct call *call, const char *path, uint64_t length);

	void (*list_tree)(struct call *call, const struct selection *folders);
	void (*checksum_files)(struct call *call, const struct selection *files);
	void (*pack)(struct call *call, const struct selection *files);
	void (*unpack)(struct call *call, const char *path, struct span bundle);
	void (*replace)(struct call *call, const char *path, struct span replacements);
	void (*sync_folder)(struct call *call, const char *path);
};

struct inspect_operations {
	void (*list_processes)(struct call *call, enum process_list_extent extent);
	void (*connect_port)(struct call *call, int port, int fd);
	operation *follow_ports;
};

struct network_operations {
	operation *list_traffic;
};

/* For an endpoint whose sandboxes do not have their buckets as a setting. */
struct bucket_operations {
	void (*mount)(struct call *call, const struct bucket_mount *mount);
	void (*unmount)(struct call *call, const char *path);
	operation *list; /* returns the sandbox, with the `mounts` of its settings */
};

struct exposure_operations {
	void (*expose)(struct call *call, const struct exposure *wanted);
	void (*unexpose)(struct call *call, int port);
	operation *list_exposures;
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
	void (*resize)(struct link *link, int cols, int rows);
	void (*set_colors)(struct link *link, const struct terminal_colors *colors);
	void (*pause)(struct link *link, bool paused);
};

/* Closes what the driver had opened, and lets these serve the link from now on. */
void link_change_operations(struct link *link, const struct link_operations *operations);

struct driver {
	const char *kind;      /* for showing */
	unsigned capabilities; /* beside those that driver_capabilities reads off the tables */
	enum setting_endpoints settings;                    /* which of a new sandbox it honours */
	bool (*lacks_means)(const struct setting *setting); /* see backend_enforces; may be NULL */
	/* Takes what it needs from `config`, and contacts nothing. May be NULL. */
	bool (*init)(struct backend *backend, const struct backend_config *config,
	             struct error *error);

	const struct sandbox_operations *sandboxes;
	const struct snapshot_operations *snapshots;
	const struct token_operations *tokens;
	const struct job_operations *jobs;
	const struct link_operations *links;
	const struct link_operations *process_links; /* NULL if `links` serves those too */
	const struct file_operations *files;
	const struct inspect_operations *inspect;
	const struct network_operations *network;
	const struct bucket_operations *buckets;
	const struct exposure_operations *exposures;
	operation *prepare_link; /* may be NULL */
	operation *probe;        /* NULL if to know the kind is to have reached it */
	/* Of a driver that stands in until the kind is known: calls backend_become, then call_end.
	 */
	operation *identify;
	/* If set, runs before every operation on what is inside a sandbox, links included. */
	void (*reach)(struct call *call, operation *proceed);
	/* Does backend_is_settled; NULL if nothing is ever left running. */
	bool (*is_settled)(const struct backend *backend);
};

unsigned driver_capabilities(const struct driver *driver);

NEVER_NULL struct backend *backend_create_with(struct loop *loop, const char *name,
                                               const struct driver *driver);
void backend_become(struct backend *backend, const struct driver *driver);
/*
 * During `identify`: lets the calls that only look go ahead on this driver. `on_failure` gets each
 * that then fails before the kind is known, just before it ends.
 */
void backend_presume(struct backend *backend, const struct driver *driver, operation *on_failure);
/* Makes the next operation start with `identify` again. */
void backend_doubt(struct backend *backend);
/*
 * A module's own state in this backend: `size` bytes, zero-filled at first, that last as long as
 * the backend does. `owner` is the address of any static object of that module.
 */
NEVER_NULL void *backend_state(const struct backend *backend, const void *owner, size_t size);
/* The same, for state that is one list, empty at first. */
NEVER_NULL struct list *backend_state_list(const struct backend *backend, const void *owner);
struct loop *backend_loop(const struct backend *backend);
/* For work that must outlast the call that began it. */
struct scope *backend_scope(const struct backend *backend);
