#include "agent/routes/router.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "agent/files/workspace.h"
#include "agent/routes/routes.h"
#include "base/text.h"
#include "base/version.h"
#include "proto/entry.h"

#define SANDBOX "/v1/sandbox/{id}"
#define TERMINALS SANDBOX "/terminals"
#define TERMINAL TERMINALS "/{job}"
#define PROCESSES SANDBOX "/processes"
#define PROCESS PROCESSES "/{job}"

enum {
	JSON_BODY_LIMIT = 4 * 1024 * 1024,
};

enum route_flag {
	NEEDS_NO_KEY = 1 << 0,
	TAKES_JSON = 1 << 1,
	TAKES_PATH = 1 << 2,
	HAS_PATH_IN_URL = 1 << 3,
	IS_SOCKET = 1 << 4,
	READS_FEED = 1 << 5, /* of which a job from an earlier run has none */
};

struct route_entry {
	const char *method;
	const char *pattern; /* `{path}` takes all that is left */
	route_function *function;
	unsigned flags;
};

static route_function route_description;

static const struct route_entry routes[] = {
	{"GET", "/health", route_health, NEEDS_NO_KEY},
	{"GET", "/v1/openapi.json", route_description},
	{"GET", "/v1/capabilities", route_capabilities},
	{"GET", "/v1/activity", route_activity},
	{"POST", "/v1/records/flush", route_flush_records},
	{"GET", "/v1/sandboxes", route_list_sandboxes},
	{"POST", "/v1/sandbox", route_create_sandbox},
	{"DELETE", SANDBOX, route_remove_sandbox},
	{"GET", SANDBOX "/running", route_running},
	{"GET", SANDBOX "/changes", route_changes},
	{"POST", SANDBOX "/tunnel/{port}", route_tunnel},
	{"DELETE", SANDBOX "/tunnel/{port}", route_tunnel},

	{"POST", TERMINALS, route_start_job, TAKES_JSON},
	{"GET", TERMINALS, route_get_jobs},
	{"GET", TERMINAL, route_get_jobs},
	{"DELETE", TERMINAL, route_forget_job},
	{"GET", TERMINAL "/connect", route_connect, IS_SOCKET | READS_FEED},
	{"GET", TERMINAL "/past", route_past, READS_FEED},
	{"POST", TERMINAL "/now", route_now, TAKES_JSON | READS_FEED},
	{"GET", TERMINAL "/record", route_record},
	{"POST", TERMINAL "/interrupt", route_interrupt},
	{"POST", TERMINAL "/terminate", route_terminate},
	{"POST", TERMINAL "/signal", route_signal_job, TAKES_JSON},
	{"POST", TERMINAL "/rename", route_rename_job, TAKES_JSON},

	{"POST", PROCESSES, route_start_job, TAKES_JSON},
	{"GET", PROCESSES, route_get_jobs},
	{"GET", PROCESS, route_get_jobs},
	{"DELETE", PROCESS, route_forget_job},
	{"GET", PROCESS "/connect", route_connect, IS_SOCKET | READS_FEED},
	{"GET", PROCESS "/logs", route_logs, READS_FEED},
	{"GET", PROCESS "/past", route_past, READS_FEED},
	{"GET", PROCESS "/record", route_record},
	{"POST", PROCESS "/kill", route_signal_job, TAKES_JSON},
	{"POST", PROCESS "/rename", route_rename_job, TAKES_JSON},
	{"POST", SANDBOX "/signal", route_signal_pid, TAKES_JSON},
	{"GET", SANDBOX "/census", route_process_list},
	{"GET", SANDBOX "/ports/changes", route_port_changes},
	{"GET", SANDBOX "/ports/{port}/connect", route_connect_port, IS_SOCKET},

	{"GET", SANDBOX "/file/{path}", route_get_file, HAS_PATH_IN_URL},
	{"PUT", SANDBOX "/file/{path}", route_put_file, HAS_PATH_IN_URL},
	{"POST", SANDBOX "/persist", route_persist},
	{"POST", SANDBOX "/hydrate", route_hydrate},
	{"GET", SANDBOX "/fs/stat", route_stat, TAKES_PATH},
	{"GET", SANDBOX "/fs/list", route_list, TAKES_PATH},
	{"GET", SANDBOX "/fs/data", route_get_data, TAKES_PATH},
	{"PUT", SANDBOX "/fs/part", route_put_part, TAKES_PATH},
	{"GET", SANDBOX "/fs/part", route_measure_part, TAKES_PATH},
	{"POST", SANDBOX "/fs/part", route_measure_part, TAKES_PATH},
	{"DELETE", SANDBOX "/fs/part", route_delete_part, TAKES_PATH},
	{"POST", SANDBOX "/fs/commit", route_commit, TAKES_PATH | TAKES_JSON},
	{"POST", SANDBOX "/fs/mkdir", route_make_directory, TAKES_PATH},
	{"POST", SANDBOX "/fs/rename", route_rename_file, TAKES_PATH | TAKES_JSON},
	{"POST", SANDBOX "/fs/remove", route_remove_file, TAKES_PATH},
	{"GET", SANDBOX "/fs/tree", route_tree, TAKES_PATH},
	{"POST", SANDBOX "/fs/tree", route_tree, TAKES_PATH | TAKES_JSON},
	{"POST", SANDBOX "/fs/checksums", route_checksums, TAKES_PATH | TAKES_JSON},
	{"POST", SANDBOX "/fs/pack", route_pack, TAKES_PATH | TAKES_JSON},
	{"POST", SANDBOX "/fs/unpack", route_unpack, TAKES_PATH},
	{"POST", SANDBOX "/fs/replace", route_replace, TAKES_PATH},
	{"POST", SANDBOX "/fs/sync", route_sync, TAKES_PATH},
	{"GET", SANDBOX "/fs/home", route_home},
};

/* What a pattern's placeholders stand for, as parts of the exchange's path. */
struct match {
	const struct route_entry *route;
	struct span sandbox, job;
	const char *rest;
};

struct pending_call {
	struct route_call call;
	struct match match;
	struct buffer body;
};

/* Clients tell the bridge's dialects apart by the paths that this lists. */
static void route_description(struct route_call *call)
{
	json_t *paths = json_object();
	for (size_t i = 0; i < COUNT_OF(routes); i++) {
		char method[16] = "";
		for (size_t at = 0; routes[i].method[at]; at++)
			method[at] = (char)tolower(routes[i].method[at]);
		if (!json_object_get(paths, routes[i].pattern))
			json_object_set_new(paths, routes[i].pattern, json_object());
		json_object_set_new(json_object_get(paths, routes[i].pattern), method,
		                    json_object());
	}
	reply_json(call->exchange,
	           json_pack("{ss s{ss ss} so}", "openapi", "3.1.0", "info", "title",
	                     "dunemux-agent", "version", DUNEMUX_VERSION, "paths", paths));
}

static bool match_pattern(const char *pattern, const char *path, struct match *match)
{
	while (*pattern) {
		if (*pattern != '{') {
			if (*pattern++ != *path++)
				return false;
			continue;
		}
		struct span placeholder = {pattern, strcspn(pattern, "/")};
		struct span value = {path, span_equals(placeholder, "{path}") ? strlen(path)
		                                                              : strcspn(path, "/")};
		if (value.length == 0)
			return false;
		if (span_equals(placeholder, "{id}"))
			match->sandbox = value;
		else if (span_equals(placeholder, "{job}"))
			match->job = value;
		else
			match->rest = path;
		pattern += placeholder.length;
		path += value.length;
	}
	return *path == '\0';
}

static struct match find_route(const struct exchange *exchange)
{
	for (size_t i = 0; i < COUNT_OF(routes); i++) {
		struct match match = {&routes[i]};
		if (strcmp(routes[i].method, exchange_method(exchange)) == 0 &&
		    match_pattern(routes[i].pattern, exchange_path(exchange), &match))
			return match;
	}
	return (struct match){0};
}

static bool has_key(struct exchange *exchange, const char *key)
{
	static const char scheme[] = "Bearer ";
	const char *header = exchange_header(exchange, "authorization");
	if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
		return false;
	/* Comparing digests keeps the key's length a secret too. */
	char given[CHECKSUM_SIZE], expected[CHECKSUM_SIZE];
	digest_of(span_trim(span_of(header + strlen(scheme))), given);
	digest_of(span_of(key), expected);
	return sodium_memcmp(given, expected, CHECKSUM_SIZE) == 0;
}

static bool check_sandbox(struct exchange *exchange, struct span sandbox)
{
	if (sandbox.length == 0)
		return true;
	char *id = xstrndup(sandbox.data, sandbox.length);
	bool valid = sandbox_id_valid(id);
	free(id);
	return valid || reply_invalid(exchange, "Invalid sandbox ID format");
}

static void set_path(struct route_call *call, const char *path)
{
	call->given_path = workspace_resolve(WORKSPACE, path);
	call->path = workspace_resolve(call->agent->workspace, path);
}

static bool read_path_header(struct route_call *call)
{
	/* HTTP libraries leave out a header that is empty, which is how /workspace is named. */
	const char *header = exchange_header(call->exchange, "dunemux-path");
	char *path = path_decode(header ? header : "");
	if (!path)
		return reply_invalid(call->exchange, "Dunemux-Path must be a percent-encoded path");
	set_path(call, path);
	free(path);
	return true;
}

static bool read_path_in_url(struct route_call *call)
{
	const char *path_with_its_slash = call->rest - 1;
	set_path(call, path_with_its_slash);
	return workspace_contains(path_with_its_slash) ||
	       reply_error(call->exchange, 403, "invalid_request",
	                   "path must resolve to a location within " WORKSPACE);
}

static bool find_job(struct route_call *call, struct span job, unsigned flags)
{
	if (job.length == 0)
		return true;
	char *id = xstrndup(job.data, job.length);
	call->hosted = job_table_find(&call->agent->jobs, call->kind, id);
	free(id);
	if (call->hosted && call->hosted->job.from_record && (flags & READS_FEED))
		call->hosted = NULL;
	return call->hosted || reply_error(call->exchange, 404, "not_found", "%s not found",
	                                   call->kind == JOB_SESSION ? "Terminal" : "Process");
}

static bool check_upgrade(struct exchange *exchange, const struct route_entry *route)
{
	bool is_socket = route->flags & IS_SOCKET;
	return exchange_wants_channel(exchange) == is_socket ||
	       reply_invalid(exchange, is_socket ? "WebSocket upgrade required"
	                                         : "This route is not a WebSocket");
}

static void pending_call_free(void *context)
{
	struct pending_call *pending = context;
	json_decref(pending->call.body);
	free(pending->call.given_path);
	free(pending->call.path);
	buffer_finish(&pending->body);
	free(pending);
}

static bool parse_body(struct pending_call *pending)
{
	struct span text = buffer_span(&pending->body);
	pending->call.body = text.length > 0 ? json_parse(text) : json_object();
	return json_is_object(pending->call.body) ||
	       reply_invalid(pending->call.exchange, "Invalid JSON body");
}

/* The job is looked up only now, since it may have gone while the body arrived. */
static void run(void *context)
{
	struct pending_call *pending = context;
	struct route_call *call = &pending->call;
	exchange_hold(call->exchange, NULL, NULL);
	if (parse_body(pending) &&
	    find_job(call, pending->match.job, pending->match.route->flags) &&
	    check_upgrade(call->exchange, pending->match.route))
		pending->match.route->function(call);
	pending_call_free(pending);
}

static void collect_body(void *context, struct span bytes)
{
	struct pending_call *pending = context;
	buffer_append_span(&pending->body, bytes);
}

static bool check_body_length(struct exchange *exchange)
{
	return exchange_body_length(exchange) <= JSON_BODY_LIMIT ||
	       reply_error(exchange, 413, "payload_too_large",
	                   "A JSON body may have at most %d bytes", JSON_BODY_LIMIT);
}

static void begin_call(struct agent *agent, struct exchange *exchange, struct match match)
{
	static const struct exchange_callbacks collecting = {
		.body = collect_body, .body_ended = run, .released = pending_call_free};
	struct pending_call *pending = xcalloc(1, sizeof(*pending));
	pending->match = match;
	pending->call = (struct route_call){
		.agent = agent,
		.exchange = exchange,
		.extended = text_equals(exchange_header(exchange, "dunemux-client"), "1"),
		.kind = span_starts_with(span_of(match.route->pattern), PROCESSES) ? JOB_PROCESS
	                                                                           : JOB_SESSION,
		.rest = match.rest,
	};
	unsigned flags = match.route->flags;
	if (((flags & TAKES_PATH) && !read_path_header(&pending->call)) ||
	    ((flags & HAS_PATH_IN_URL) && !read_path_in_url(&pending->call)) ||
	    ((flags & TAKES_JSON) && !check_body_length(exchange)))
		pending_call_free(pending);
	else if ((flags & TAKES_JSON) && !exchange_wants_channel(exchange))
		exchange_hold(exchange, &collecting, pending);
	else
		run(pending);
}

void router_handle(void *context, struct exchange *exchange)
{
	struct agent *agent = context;
	struct match match = find_route(exchange);
	bool needs_key = agent->key && !(match.route && (match.route->flags & NEEDS_NO_KEY));
	if (needs_key && !has_key(exchange, agent->key))
		reply_error(exchange, 401, "unauthorized", "Unauthorized");
	else if (!match.route)
		exchange_reply(exchange, 404, "text/plain; charset=UTF-8",
		               span_of("404 Not Found"));
	else if (check_sandbox(exchange, match.sandbox))
		begin_call(agent, exchange, match);
}
