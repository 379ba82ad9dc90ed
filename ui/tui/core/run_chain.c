/* Running a line, and the commands of a chain one after another. */
#include "tui/core/run_private.h"

#include "loop/loop.h"

struct chain_run {
	struct app *app;
	struct scope *scope;
	struct chain own;
	const struct chain *chain;
	size_t next;
	struct run_origin *origin;
	struct error error;
	run_completion *done;
	void *context;
};

static void release(void *context)
{
	chain_finish(&((struct chain_run *)context)->own);
}

static struct chain_run *create(struct app *app, struct scope *parent, struct run_origin *origin,
                                run_completion *done, void *context)
{
	struct scope *scope = scope_create(parent);
	struct chain_run *self = scope_alloc(scope, sizeof(*self));
	*self = (struct chain_run){app,
	                           scope,
	                           .chain = &self->own,
	                           .origin = origin,
	                           .done = done,
	                           .context = context};
	scope_on_destroy(scope, release, self);
	return self;
}

static void finish(void *context)
{
	struct chain_run *self = context;
	scope_detach(self->scope);
	if (self->done)
		self->done(self->context, self->error.kind == ERROR_NONE ? NULL : &self->error);
	scope_destroy(self->scope);
}

static void start_next(struct chain_run *self);

/* A layout goes on after a failure, so that one missing program does not keep the others down. */
static void on_step_done(void *context, const struct error *error)
{
	struct chain_run *self = context;
	const char *place = self->chain->steps[self->next - 1].place;
	bool goes_on = !error || (place && error->kind != ERROR_CANCELLED);
	if (error)
		self->error = *error;
	if (error && goes_on) {
		error_wrap(&self->error, "%s", place);
		notice_error(self->app, &self->error);
	}
	if (goes_on && self->next < self->chain->count && !app_is_leaving(self->app))
		start_next(self);
	else
		finish(self);
}

static void start_next(struct chain_run *self)
{
	const struct chain_step *step = &self->chain->steps[self->next++];
	bool awaited = self->done || self->chain->count > 1;
	run_step(self->app, self->scope, step, self->origin, awaited, on_step_done, self);
}

void run_chain(struct app *app, const struct chain *chain, struct run_origin *origin)
{
	struct chain_run *self = create(app, app_scope(app), origin, NULL, NULL);
	self->chain = chain;
	start_next(self);
}

void run_line_from(struct app *app, struct scope *scope, const char *line,
                   struct run_origin *origin, run_completion *done, void *context)
{
	struct chain_run *self = create(app, scope, origin, done, context);
	if (chain_add(&self->own, keymap_commands(app_keymap(app)), span_of(line), NULL,
	              &self->error)) {
		self->error.kind = ERROR_NONE;
		start_next(self);
		return;
	}
	notice_error(app, &self->error);
	loop_defer(self->scope, finish, self);
}

void run_line(struct app *app, struct scope *scope, const char *line, run_completion *done,
              void *context)
{
	run_line_from(app, scope, line, NULL, done, context);
}
