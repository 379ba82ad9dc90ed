/*
 * HTTP requests on behalf of a call. A failure ends the call, unless the request says that it may
 * fail. While the server answers that it is busy, the request is sent again a few times.
 */
#pragma once

#include "backend/driver.h"
#include "net/http.h"

struct reply {
	const struct error *error; /* only of a request that may fail */
	int status;                /* 0 if no reply came */
	const char *code;          /* the "code" of a JSON error; or NULL */
	struct span body;
	const json_t *json; /* NULL unless the body is JSON */
};

typedef void reply_handler(struct call *call, const struct reply *reply);

struct request {
	const char *method; /* NULL means GET */
	const char *route;  /* below the call's sandbox or, if it has none, below /v1 */
	bool from_root;     /* the route is below the URL itself */
	json_t *json;       /* the body; this reference is taken over */
	struct span bytes;  /* or this, which is borrowed until the handler runs */
	const char *file;   /* a path for one of the agent's file routes */
	bool may_fail;
	bool may_be_silent;  /* the server may be silent for as long as it likes */
	uint64_t timeout_ms; /* 0 means none */
	size_t reply_limit;  /* 0 means 16 MiB */
	void (*progress)(struct call *call, uint64_t sent);
	/* If either is set, a 2xx reply is handed over as it comes, and the handler gets no body.
	 */
	void (*head)(struct call *call);
	void (*data)(struct call *call, struct span bytes);
};

/* Good until the handler runs. */
struct pending_request;

struct pending_request *request_send(struct call *call, const struct request *request,
                                     reply_handler *handler);
/* Holds back a reply that is handed over as it comes. */
void request_pause(struct pending_request *pending, bool paused);

/* The handler of a request whose success is all that its call waits for. */
void reply_ends_call(struct call *call, const struct reply *reply);

/* Formats a route, which is freed with the call. */
NEVER_NULL const char *route_format(struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);
/* The route of the call's job, followed by `suffix`. */
NEVER_NULL const char *route_of_job(struct call *call, const char *suffix);
/* `text` as the value of a query parameter. */
NEVER_NULL const char *route_escape(struct call *call, const char *text);
/* `route` with all that goes before it. */
NEVER_NULL const char *route_in_full(struct call *call, const char *route);
