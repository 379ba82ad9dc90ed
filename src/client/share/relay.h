/* Shares one session by link from this machine, over one connection to its endpoint. */
#pragma once

#include "client/core/ref.h"
#include "loop/scope.h"

struct relay;

struct relay_options {
	struct job_ref job;
	const char *name; /* what viewers see it called */
	bool write;
	uint64_t lifetime_ms;
	const char *address;     /* ADDR:PORT; NULL is a free port on loopback */
	const char *certificate; /* a PEM file; NULL for plain http */
	const char *private_key; /* NULL if it is in that file too */
};

/* Either may destroy the relay. */
struct relay_callbacks {
	void (*viewers)(void *context, size_t count); /* may be NULL */
	/* The link is dead. `error` is NULL if the session ended, and ERROR_TIMEOUT on expiry. */
	void (*ended)(void *context, const struct error *error);
};

/* It goes with `scope`, which cuts the viewers off. Returns NULL on failure. */
struct relay *relay_start(struct client *client, struct scope *scope,
                          const struct relay_options *options,
                          const struct relay_callbacks *callbacks, void *context,
                          struct error *error);

/* It holds the token: show it, and never log it. */
const char *relay_link(const struct relay *relay);
/* Whether the link is plain http, and can be reached from other machines. */
bool relay_is_exposed(const struct relay *relay);
/* False in a build without the browser viewer. */
bool relay_has_page(const struct relay *relay);
