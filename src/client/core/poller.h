/* One listing that is kept current: asked for again after a while, and never twice at once. */
#pragma once

#include "backend/backend.h"
#include "loop/loop.h"

struct poller {
	struct scope *scope;
	struct backend *backend;
	void (*ask)(struct poller *poller);
	struct loop_timer *timer;
	bool asking;
	bool stale; /* something changed after the question under way was asked */
	bool loaded;
	struct error error; /* of the last answer; ERROR_NONE if it was good */
};

/* `ask` first runs on the loop's next turn, and each answer goes to poller_answered. */
void poller_init(struct poller *poller, struct scope *scope, struct backend *backend,
                 void (*ask)(struct poller *poller));
void poller_refresh(struct poller *poller);
/* Returns whether `loaded` or the error changed. */
bool poller_answered(struct poller *poller, const struct error *error);
/* NULL if the last answer was good. */
const struct error *poller_error(const struct poller *poller);
