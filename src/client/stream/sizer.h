/*
 * When to tell a session our size. Clients share one PTY, and the last to type should have its
 * way: so a size is sent when it changes and ahead of input, but not merely on reconnecting.
 */
#pragma once

#include "backend/link.h"
#include "loop/loop.h"

struct sizer {
	struct loop *loop;
	struct link *link;   /* NULL while there is none that is ready */
	int cols, rows;      /* 0 leaves the session's size alone */
	bool changed;        /* since it was last sent */
	bool remembered;     /* the server applies our size again whenever we type */
	uint64_t sent_at_ms; /* on this link; 0 for never */
	struct loop_timer *nudge_timer;
};

void sizer_init(struct sizer *sizer, struct scope *scope);
void sizer_set(struct sizer *sizer, int cols, int rows);
void sizer_link_ready(struct sizer *sizer, struct link *link, bool exact);
void sizer_link_closed(struct sizer *sizer);
void sizer_before_input(struct sizer *sizer);
/* Changes the size and changes it back, which makes a full-screen program repaint. */
void sizer_nudge(struct sizer *sizer);
