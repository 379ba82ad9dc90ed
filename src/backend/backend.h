/*
 * One interface over every kind of endpoint. Code above it asks what an endpoint can do, never
 * what kind it is. The operations are split by subject over the other headers of this folder,
 * such as sandboxes.h, jobs.h and link.h. Those who implement an endpoint read driver.h.
 *
 * Every operation copies its arguments and ends in one callback, whose `error` is NULL on success
 * and whose results are borrowed. It never runs from inside the starting call, nor after the scope
 * is destroyed. Names, commands and titles in results come from the sandbox: make them printable
 * before showing them.
 */
#pragma once

#include "base/error.h"

struct backend;
struct login_prompts;
struct loop;
struct scope;

/* `key` and `headers` are as in `struct backend_config`. */
typedef void credentials_done(void *context, const struct error *error, const char *key,
                              const char *const *headers);

/* The URL of this machine's sandboxes. */
#define LOCAL_URL "local:"
/* What the one sandbox and the one session of an endpoint with IS_ONE_TERMINAL are called. */
#define ONE_TERMINAL_SANDBOX "app"
#define ONE_TERMINAL_SESSION "terminal"

struct backend_config {
	const char *name;  /* for messages */
	const char *url;   /* its scheme chooses the driver */
	bool one_terminal; /* the URL is a terminal's socket or a share link, not a server's root */
	const char *key;   /* may be NULL */
	const char *key_advice;     /* the next step when the key is refused; may be NULL */
	const char *const *headers; /* "Name: value", NULL-terminated; may be NULL */
	const char *ca_file;        /* may be NULL */
	/* If set, gives the key and headers in place of those above. It is asked before the first
	 * operation, and again after a failed probe or a refused key. */
	void (*fetch_credentials)(void *source, struct scope *scope, credentials_done *done,
	                          void *context);
	void *credentials_source;
	struct login_prompts *prompts; /* where a command such as ssh asks the user */
};

/* Contacts nothing. NULL, with ERROR_USAGE, if the URL makes no sense. */
struct backend *backend_create(struct loop *loop, const struct backend_config *config,
                               struct error *error);
/* Destroy its links, and the scopes of its operations, first. */
void backend_destroy(struct backend *backend);

const char *backend_name(const struct backend *backend);
/* How much of a URL is its scheme and host. The rest may hold a secret. */
size_t url_origin_length(const char *url);

enum capability {
	CAN_STOP_SANDBOX = 1 << 0,
	CAN_REMOVE_SANDBOX = 1 << 1,
	/* A stopped sandbox keeps its files. Without this, ask before stopping one. */
	CAN_KEEP_FILES = 1 << 2,
	/* A new sandbox takes the network, folder and isolation of `struct sandbox_settings`. */
	CAN_CONFIGURE_SANDBOX = 1 << 3,
	/* Listing costs next to nothing, so it may be repeated often. */
	CAN_LIST_CHEAPLY = 1 << 4,
	/* Links restore the exact screen, report sizes, mark the end of the replay and acknowledge
	 * input, and the server answers terminal queries. */
	CAN_RESTORE_SCREEN = 1 << 5,
	/* A process takes input over its link, and its output is never dropped. */
	CAN_STREAM_PROCESS = 1 << 6,
	/* A sandbox stays awake, and billed, while any job runs; or only while a client is
	 * attached. */
	WAKEFUL_FOR_JOBS = 1 << 7,
	WAKEFUL_FOR_CLIENTS = 1 << 8,
	/* It has one session, to type into and watch, and can do nothing else. */
	IS_ONE_TERMINAL = 1 << 9,
	/* backend_connect_port works. */
	CAN_FORWARD_PORTS = 1 << 10,
	/* backend/snapshots.h works, and backend/tokens.h. */
	CAN_SNAPSHOT = 1 << 11,
	CAN_ISSUE_TOKENS = 1 << 12,
	/* A sandbox stops by itself when it is idle or old, and keeps its files. */
	WAKEFUL_WHILE_BUSY = 1 << 13,
	/* A new sandbox has no network, or the internet, as asked. */
	CAN_CHOOSE_INTERNET = 1 << 14,
	/* backend_read_past works. */
	CAN_REPLAY_PAST = 1 << 15,
	/* backend_follow_jobs works, unless the agent is an older one. */
	CAN_PUSH_CHANGES = 1 << 16,
	/* Its sandboxes are on this machine: their data travels for free, and none is billed. */
	IS_NEARBY = 1 << 17,
	/* It has one sandbox, and cannot make another. */
	IS_ONE_SANDBOX = 1 << 18,
	/* Beside its sandboxes it has MACHINE_SANDBOX, which is in no list. */
	HAS_MACHINE = 1 << 19,
	/* Its sandboxes are containers that others start and name. */
	HAS_CONTAINERS = 1 << 20,
};

/* False for everything until the endpoint's kind is known: after any operation has succeeded. */
bool backend_can(const struct backend *backend, enum capability capability);
/* "local", "agent", "createTerminal bridge"; NULL until known. For showing, not for testing. */
const char *backend_kind(const struct backend *backend);

typedef void backend_done(void *context, const struct error *error);

/* Finds the endpoint's kind, and starts no container. Every operation does this when it must. */
void backend_probe(struct backend *backend, struct scope *scope, backend_done *done, void *context);

/*
 * An operation that is given up may leave a command running in a sandbox, which the backend goes on
 * to stop and clear up after. Before exiting, wait for that: it takes a few seconds at most.
 */
bool backend_is_settled(const struct backend *backend);
void backend_settle(struct backend *backend, struct scope *scope, backend_done *done,
                    void *context);
