/* A request whose work is done in small steps, with the loop turning in between. */
#pragma once

#include "agent/routes/call.h"
#include "base/strv.h"
#include "server/events.h"
#include "tree/root.h"

struct chore;

struct chore_type {
	/* Returns false once it has replied, or has begun to wait for a chore_resume. */
	bool (*step)(struct chore *chore);
	void (*release)(struct chore *chore); /* may be NULL */
	size_t body_limit; /* not 0 to have the request's body in `bytes` before the first step */
};

/* The exchange owns it, and what its fields hold. */
struct chore {
	const struct chore_type *type;
	struct exchange *exchange;
	struct server_timer *timer;
	char *path;
	struct root *root;
	struct strv names;
	size_t next; /* of the names, or of the bytes */
	struct buffer bytes;
	void *state; /* the type's own */
};

/* NULL, having replied, if the body is too long. */
struct chore *chore_start(const struct call *call, const struct chore_type *type);
/* The same, with the request's path open as the root, and the `names` of its body. */
struct chore *chore_start_on_names(const struct call *call, const struct chore_type *type);
void chore_resume(struct chore *chore);

/* Each replies, and returns false. */
bool chore_fail(struct chore *chore, const struct error *error, int number);
bool chore_reply_bytes(struct chore *chore, const char *type);
