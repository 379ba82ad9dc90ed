/*
 * One listing that is kept current: asked for again when its server says that it has changed or,
 * failing that, after a while; and never twice at once.
 */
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

	const char *sandbox; /* see refresher_follow */
	struct loop_timer *push_timer;
	enum {
		REFRESH_BY_POLLING,
		REFRESH_CONNECTING,
		REFRESH_BY_PUSH
	} mode;
	uint64_t follow_from_ms; /* after the server has declined */
	void (*push_ended)(struct refresher *refresher);
};

/* `ask` first runs on the loop's next turn, and each answer goes to refresher_answered. */
void refresher_init(struct refresher *refresher, struct scope *scope, struct backend *backend,
                    void (*ask)(struct refresher *refresher));
/* The listing is of this sandbox's jobs. `sandbox` is borrowed; `push_ended` may mean its stop. */
void refresher_follow(struct refresher *refresher, const char *sandbox,
                      void (*push_ended)(struct refresher *refresher));
/* Just after an answer that goes out of date by itself, which no server would report. */
void refresher_expire_in(struct refresher *refresher, uint64_t delay_ms);
void refresher_ask_again(struct refresher *refresher);
/* Returns whether `loaded` or the error changed. */
bool refresher_answered(struct refresher *refresher, const struct error *error);
/* NULL if the last answer was good. */
const struct error *refresher_error(const struct refresher *refresher);
