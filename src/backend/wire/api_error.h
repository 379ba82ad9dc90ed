/* Putting into words why a request failed. */
#pragma once

#include "backend/driver.h"
#include "net/http.h"

/* For a reply that is not 2xx. After a 401 the key is asked for anew, if it has a source. */
void api_error_from_reply(struct call *call, const struct http_reply *reply, struct error *error);
/* For a request that got no whole reply: `cause`, with what could not be reached. */
void api_error_from_transport(const struct call *call, const struct error *cause,
                              struct error *error);
/* ERROR_STOPPED, for a job whose sandbox runs, but is not the one that it ran in. */
void api_error_restarted(const struct call *call, struct error *error);
/* Ends a call whose job could not be started. */
void call_fail_to_start(struct call *call, const struct job_options *job,
                        const struct error *cause);

/* Ends the call: a reply of 2xx lacked `what`, as in "a list of sandboxes". */
void call_fail_bad_reply(struct call *call, const char *what);

enum {
	/* In each of a sandbox's two lists: sessions, and processes. */
	LISTED_JOBS_MAX = 2000,
	/* In any other list: sandboxes, snapshots, tokens, previews. */
	LISTED_ITEMS_MAX = 100000,
};

/* Ends the call, and returns true, if the server has listed more than `limit` of `what`. */
bool call_refuse_long_list(struct call *call, size_t count, size_t limit, const char *what);
/* The array `key` of a reply. NULL, having ended the call, if it is missing or too long. */
const json_t *api_list_of(struct call *call, const json_t *reply, const char *key);
/* For a link whose sandbox, container or machine has no agent running any more. */
void api_error_agent_gone(const struct call *call, struct error *error);
