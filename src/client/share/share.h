/*
 * Shares one session by link. An endpoint that can serves the link itself, which then outlasts us.
 * Any other link is relayed from this machine.
 */
#pragma once

#include "client/core/ref.h"
#include "loop/scope.h"

enum {
	SHARE_DEFAULT_HOURS = 12
};

struct share_options {
	struct job_ref job;
	const char *label; /* the session's name, for viewers */
	bool write;
	bool history;         /* viewers also see what came before the link */
	uint64_t lifetime_ms; /* 0 means SHARE_DEFAULT_HOURS */
	/* Either of the next two asks for a relay. */
	const char *address;     /* ADDR:PORT; NULL is a free port on loopback */
	const char *certificate; /* a PEM file; NULL for plain http */
	const char *private_key; /* NULL if it is in that file too */
};

/* Lasts as long as the scope. */
struct share_link {
	const char *url; /* holds the token: show it, and never log it */
	uint64_t lifetime_ms;
	const char *token_id;    /* by which the endpoint revokes it; NULL if it is relayed */
	const char *warnings[3]; /* for the user; ends with NULL */
};

/* Any may destroy the scope. None runs from inside share_start. */
struct share_callbacks {
	void (*opened)(void *context, const struct share_link *link);
	/* These two may come after `opened` only from a relay. `viewers` may be NULL. */
	void (*viewers)(void *context, size_t count);
	/* There is no link any more, or none could be made. `error` is NULL if the session ended,
	 * and ERROR_TIMEOUT on expiry. */
	void (*ended)(void *context, const struct error *error);
};

bool share_needs_relay(struct client *client, const struct share_options *options);
/* A relay goes with `scope`, which cuts its viewers off. `callbacks` is borrowed for as long. */
bool share_start(struct client *client, struct scope *scope, const struct share_options *options,
                 const struct share_callbacks *callbacks, void *context, struct error *error);
