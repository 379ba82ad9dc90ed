/* The rows of the side panes' two lists: copies of what the inventory had, ready to draw. */
#pragma once

#include "base/units.h"
#include "tui/core/view.h"
#include "tui/widgets/list_view.h"

enum row_kind {
	ROW_HEADING,
	ROW_REMARK, /* "none yet", "unreachable": it can be selected, and has only an endpoint */
	ROW_SANDBOX,
	ROW_JOB,
};

struct sidebar_row {
	enum row_kind kind;
	struct job_ref subject;
	char label[REF_NAME_SIZE];
	struct short_text detail;
	enum tone tone; /* of the detail, the symbol or the remark */
	enum symbol symbol;
};

struct sidebar_rows {
	struct app *app;
	struct list_view *list;
	struct sidebar_row *items;
	size_t count, capacity;
};

void rows_init(struct sidebar_rows *rows, struct app *app);
void rows_finish(struct sidebar_rows *rows);

/* Both keep the selection on the same thing, if that is still there. */
void rows_load_sandboxes(struct sidebar_rows *rows);
void rows_load_jobs(struct sidebar_rows *rows, const struct sandbox_ref *sandbox);

/* NULL if there is none. Borrowed until the next load. */
const struct sidebar_row *rows_selected(const struct sidebar_rows *rows);
void rows_select(struct sidebar_rows *rows, const struct job_ref *subject);
