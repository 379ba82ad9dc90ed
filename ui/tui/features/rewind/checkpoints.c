/* A copy's checkpoints as marks on rewind's bar, and the commands that act on one. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "client/changes/checkpoints.h"
#include "client/inventory/inventory.h"
#include "loop/loop.h"
#include "tui/core/subjects.h"
#include "tui/features/review/follower.h"
#include "tui/features/review/review.h"
#include "tui/features/rewind/state.h"
#include "tui/features/session/open.h"
#include "tui/features/session/starting.h"

enum {
	LIST_AGAIN_MS = 1000
};

struct checkpoint_mark {
	unsigned number;
	int64_t time_ms; /* on the timeline */
};

struct checkpoint_marks {
	struct rewind *rewind;
	struct job_ref session;
	struct time_scale scale; /* taken once, so that a mark's time never moves */
	struct loop_timer *timer;
	struct checkpoint_mark *items; /* oldest first */
	size_t count;
	char remark[48];
};

static void on_listed(void *context, const struct error *error,
                      const struct checkpoint *checkpoints, size_t count)
{
	struct checkpoint_marks *marks = context;
	if (error)
		return;
	free(marks->items);
	marks->items = xcalloc(count + 1, sizeof(*marks->items));
	marks->count = count;
	for (size_t i = 0; i < count; i++)
		marks->items[i] = (struct checkpoint_mark){
			checkpoints[i].number,
			marks->scale.now_ms -
				(marks->scale.wall_ms - (int64_t)checkpoints[i].created_ms)};
	loop_timer_start(marks->timer, LIST_AGAIN_MS);
	view_redraw(&marks->rewind->view);
}

static void list(void *context)
{
	struct checkpoint_marks *marks = context;
	const struct view *view = &marks->rewind->view;
	client_list_checkpoints(app_client(view->app), view->scope, &marks->session.sandbox,
	                        on_listed, marks);
}

static void on_checked(void *context, const struct error *error, const struct copy_request *checked,
                       bool has_store)
{
	if (has_store)
		list(context);
}

static void release(void *context)
{
	free(((struct checkpoint_marks *)context)->items);
}

void checkpoints_follow(struct rewind *rewind, const struct job_ref *session)
{
	struct scope *scope = rewind->view.scope;
	struct checkpoint_marks *marks = rewind->checkpoints = scope_alloc(scope, sizeof(*marks));
	*marks = (struct checkpoint_marks){rewind, *session, rewind_scale(rewind),
	                                   loop_timer_create(scope, list, marks)};
	scope_on_destroy(scope, release, marks);
	client_check_copy(scope, &(struct copy_request){session->sandbox}, on_checked, marks);
}

bool checkpoints_exist(const struct rewind *rewind)
{
	return rewind->checkpoints && rewind->checkpoints->count > 0;
}

/* The one that ends the turn being shown: the first from now on, or else the last. */
static const struct checkpoint_mark *current(const struct rewind *rewind)
{
	const struct checkpoint_marks *marks = rewind->checkpoints;
	size_t index = 0;
	while (index + 1 < marks->count && marks->items[index].time_ms < rewind->clock_ms)
		index++;
	return &marks->items[index];
}

static void draw_mark(const struct rewind *rewind, const struct checkpoint_mark *mark,
                      bool is_current)
{
	const struct theme *theme = app_theme(rewind->view.app);
	int64_t start_ms = timeline_start_ms(rewind->timeline);
	int64_t length_ms = MAX(1, rewind_end_ms(rewind) - start_ms);
	int64_t col =
		MIN(length_ms, mark->time_ms - start_ms) * (rewind->track.cols - 1) / length_ms;
	if (mark->time_ms >= start_ms)
		area_text(rewind->track, (int)col, 0, is_current ? theme->warning : theme->text,
		          theme_symbol(theme, is_current ? SYMBOL_RUNNING : SYMBOL_STOPPED));
}

void checkpoints_draw(const struct rewind *rewind)
{
	if (!checkpoints_exist(rewind))
		return;
	for (size_t i = 0; i < rewind->checkpoints->count; i++)
		draw_mark(rewind, &rewind->checkpoints->items[i], false);
	draw_mark(rewind, current(rewind), true);
}

/* Pauses, so that it stays the same beneath a dialog. NULL, having said why, if there is none. */
static const struct checkpoint_mark *choose(struct command_run *run, bool writes)
{
	struct rewind *rewind = rewind_of(run->view);
	rewind_play(rewind, false);
	if (writes && app_options(run->app)->read_only)
		run_refuse(run, "This view is read-only");
	else if (!checkpoints_exist(rewind))
		run_refuse(run,
		           "No checkpoints: a copy gets one when a session rests after changes");
	else
		return run_keep(run, current(rewind), sizeof(struct checkpoint_mark));
	return NULL;
}

void checkpoints_jump(struct command_run *run)
{
	struct rewind *rewind = rewind_of(run->view);
	struct checkpoint_marks *marks = rewind->checkpoints;
	if (!choose(run, false))
		return;
	size_t index = (size_t)(current(rewind) - marks->items);
	int64_t ahead_ms = marks->items[index].time_ms - rewind->clock_ms;
	if (ahead_ms * run->variant <= 0)
		index += (size_t)run->variant;
	if (index >= marks->count ||
	    marks->items[index].time_ms < timeline_start_ms(rewind->timeline)) {
		rewind->remark = run->variant < 0 ? "No earlier checkpoint" : "No later checkpoint";
		return;
	}
	rewind_seek(rewind, marks->items[index].time_ms);
	snprintf(marks->remark, sizeof(marks->remark), "Checkpoint %u", marks->items[index].number);
	rewind->remark = marks->remark;
}

void checkpoints_show_turn(struct command_run *run)
{
	const struct rewind *rewind = rewind_of(run->view);
	if (!choose(run, false))
		return;
	const struct checkpoint_marks *marks = rewind->checkpoints;
	const struct checkpoint_mark *mark = current(rewind);
	view_push(run->view,
	          review_create_for_turn(run->app, &marks->session,
	                                 mark > marks->items ? mark[-1].number : 0, mark->number));
}

static void on_restore_marked(void *run, const struct error *error,
                              const struct checkpoint *checkpoint)
{
	run_done(run, NULL);
}

static void on_restored(void *context, const struct error *error, const struct checkpoint *undoing)
{
	struct command_run *run = context;
	const struct sandbox_ref *sandbox = &run->subject.sandbox;
	follower_look_again(run->app, sandbox);
	if (!error) {
		notice_show(run->app, TONE_GOOD,
		            "Restored checkpoint %u. Checkpoint %u undoes that",
		            ((const struct checkpoint_mark *)run->state)->number, undoing->number);
		/* Otherwise the restore would show as part of the next turn. */
		client_save_checkpoint(app_client(run->app), run->scope,
		                       &(struct checkpoint_request){*sandbox, .is_automatic = true},
		                       on_restore_marked, run_wait(run, NULL));
	}
	run_done(run, error);
}

void checkpoints_restore(struct command_run *run)
{
	const struct checkpoint_mark *mark = choose(run, true);
	if (!mark)
		return;
	const struct checkpoint_marks *marks = rewind_of(run->view)->checkpoints;
	run->subject = marks->session;
	struct confirm_spec question = {
		run_format(run, "Restore checkpoint %u?", mark->number),
		run_format(run,
	                   "The files of %s go back to how they were at %s. A new checkpoint "
	                   "keeps them as they are now.",
	                   place_text(run->app, &run->subject.sandbox, NULL).text,
	                   time_scale_format(marks->scale, mark->time_ms).text),
		"Restore"};
	if (run_confirm(run, &question))
		client_restore_checkpoint(app_client(run->app), run->scope, &run->subject.sandbox,
		                          mark->number, on_restored, run_wait(run, NULL));
}

/* Only a local sandbox's settings are passed on: they may name secrets of this machine's. */
static struct sandbox_settings settings_like(struct app *app, const struct sandbox_ref *source)
{
	const struct sandbox *listed = inventory_find_sandbox(app_inventory(app), source);
	struct sandbox_settings settings = {0};
	if (listed && endpoint_can(app, source, IS_NEARBY))
		settings = listed->settings;
	settings.copy = settings.from = NULL;
	settings.includes = (struct strv){0};
	return settings;
}

void checkpoints_start_sandbox(struct command_run *run)
{
	const struct checkpoint_mark *mark = choose(run, true);
	if (!mark)
		return;
	const struct sandbox_ref *source = &rewind_of(run->view)->checkpoints->session.sandbox;
	const char *name = run_ask(
		run, &(struct prompt_spec){
			     run_format(run, "New sandbox from checkpoint %u", mark->number),
			     "Its name", run_format(run, "%s-%u", source->name, mark->number)});
	if (!name)
		return;
	struct start_plan plan = {.request = {sandbox_ref_make(source->endpoint, name),
	                                      .create = true,
	                                      .settings = settings_like(run->app, source),
	                                      .from_checkpoint = {*source, mark->number}}};
	struct error error;
	if (!sandbox_name_check(name, &error))
		run_fail(run, &error);
	else if (inventory_find_sandbox(app_inventory(run->app), &plan.request.sandbox))
		run_refuse(run, "There is a sandbox of that name already");
	else
		open_view(run->app, starting_view_create(run->app, &plan), PLACE_TAB);
}
