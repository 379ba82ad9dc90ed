/* One listing that is kept current: asked for again after a while, and never twice at once. */
#pragma once

#include "backend/backend.h"
#include "loop/loop.h"

struct refresher {
	struct scope *scope;
	struct backend *backend;
	void (*ask)(struct refresher *refresher);
	struct loop_timer *timer;
	bool asking;
	bool stale; /* something changed after the question under way was asked */
	bool loaded;
	struct error error; /* of the last answer; ERROR_NONE if it was good */
};

/* `ask` first runs on the loop's next turn, and each answer goes to refresher_answered. */
void refresher_init(struct refresher *refresher, struct scope *scope, struct backend *backend,
                    void (*ask)(struct refresher *refresher));
void refresher_ask_again(struct refresher *refresher);
/* Returns whether `loaded` or the error changed. */
bool refresher_answered(struct refresher *refresher, const struct error *error);
/* NULL if the last answer was good. */
const struct error *refresher_error(const struct refresher *refresher);
