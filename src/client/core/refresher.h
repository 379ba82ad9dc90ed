/*
 * One listing that is kept current: asked for again when its server says that it has changed or,
 * failing that, after a while; and never twice at once.
 */
#pragma once

#include "backend/backend.h"
#include "base/buffer.h"
#include "loop/loop.h"

struct refresher;

/* Starts one of the backend's `follow` calls, in the refresher's scope and with it as context. */
typedef void refresher_follower(struct refresher *refresher,
                                void (*changed)(void *context, struct span bytes),
                                backend_done *done);

struct refresher {
	struct scope *scope;
	struct backend *backend;
	void (*ask)(struct refresher *refresher);
	struct loop_timer *timer;
	bool asking;
	bool stale; /* something changed after the question under way was asked */
	bool loaded;
	struct error error; /* of the last answer; ERROR_NONE if it was good */

	refresher_follower *follow; /* or NULL */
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
/*
 * Has the server say when to ask, if it will. `push_ended`, which may be NULL, is called when it no
 * longer does, and at each later try that finds the sandbox stopped.
 */
void refresher_follow(struct refresher *refresher, refresher_follower *follow,
                      void (*push_ended)(struct refresher *refresher));
/* Just after an answer that goes out of date by itself, which no server would report. */
void refresher_expire_in(struct refresher *refresher, uint64_t delay_ms);
void refresher_ask_again(struct refresher *refresher);
/* Returns whether `loaded` or the error changed. */
bool refresher_answered(struct refresher *refresher, const struct error *error);
/* NULL if the last answer was good. */
const struct error *refresher_error(const struct refresher *refresher);
