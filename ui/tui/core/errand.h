/* An operation that an action has started on a sandbox or a job, and that ends in a notice. */
#pragma once

#include "tui/core/subjects.h"

struct app;

struct errand {
	struct app *app;
	struct scope *scope; /* for the operation; it ends with the errand */
	struct job_ref subject;
	const char *success;
	bool closes_panes; /* of the subject, once it has succeeded */
};

NEVER_NULL struct errand *errand_begin(struct app *app, const struct job_ref *subject);
void errand_on_success(struct errand *errand, const char *format, ...) PRINTF_LIKE(2, 3);
/* A `backend_done` whose context is the errand, which it frees. */
void errand_done(void *context, const struct error *error);
