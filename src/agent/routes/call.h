/* A request that has found its route, and the replies that all routes share. */
#pragma once

#include "agent/routes/state.h"
#include "server/exchange.h"

/* Lasts only as long as the route's function runs. Which fields are set depends on the route. */
struct route_call {
	struct agent *agent;
	struct exchange *exchange;
	bool extended;             /* the client is ours, and knows the extensions */
	enum job_kind kind;        /* under /terminals or /processes */
	struct hosted_job *hosted; /* the job that the route names */
	const char *rest;          /* the URL's path, from the route's {path} or {port} on */
	json_t *body;              /* always an object; empty if the request had none */
	char *given_path;          /* the file that the request names, in the client's terms */
	char *path;                /* the same on this machine */
};

typedef void route_function(struct route_call *call);

/* Takes over the reference. */
void reply_json(struct exchange *exchange, json_t *value);
void reply_done(struct exchange *exchange);
/* Begins a stream of server-sent events, which the caller then writes. */
void reply_begin_events(struct exchange *exchange);

/* Each returns false, so that a check can end with `return reply_error(...)`. */
bool reply_error(struct exchange *exchange, int status, const char *code, const char *format, ...)
	PRINTF_LIKE(4, 5);
bool reply_invalid(struct exchange *exchange, const char *reason);
/* "cannot ACTION PATH: " and the text of `number`, under the status that fits it. */
bool reply_errno(struct exchange *exchange, int number, const char *action, const char *path);

/* Leaves `number` as it is if the parameter is absent. If it is bad, replies and returns false. */
bool call_query_number(const struct route_call *call, const char *name, uint64_t *number);
/* The same for a field of the body, which must lie from `min` to `max`. */
bool call_body_number(const struct route_call *call, const char *name, int64_t min, int64_t max,
                      int64_t *number);
bool call_query_flag(const struct route_call *call, const char *name, bool fallback);
