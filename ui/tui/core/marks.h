/* How a job's attention looks, wherever it is shown. */
#pragma once

#include "client/attention/attention.h"
#include "tui/core/view.h"

struct mark {
	enum symbol symbol;
	enum tone tone;
	int urgency; /* 0 when there is nothing to show */
};

/* From the view if it is attached, and otherwise from the listings. */
struct attention view_attention(const struct view *view);

struct attention job_attention(struct app *app, const struct job_ref *job);
struct mark view_mark(const struct view *view);
struct mark job_mark(struct app *app, const struct job_ref *job);
/* Whether any job that is known of it needs attention. */
bool sandbox_needs_attention(struct app *app, const struct sandbox_ref *sandbox);

/* Returns the column after it. */
int mark_draw(struct area row, int col, const struct theme *theme, struct mark mark);
/* "waiting", "stuck", "working", "quiet" or "exited"; NULL for what is unknown. */
const char *attention_word(const struct attention *attention);
