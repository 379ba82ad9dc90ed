#include <stdio.h>
#include <sys/param.h>

#include "base/clock.h"
#include "client/attachment/attachment.h"
#include "client/core/client.h"
#include "client/rewind/recording.h"
#include "loop/loop.h"
#include "tui/features/rewind/state.h"

enum {
	FRAME_MS = 16,
	CLOCK_MS = 500, /* how often the bar is drawn while nothing else changes */
	WAITING_MS = 50,
	USUAL_IDLE_LIMIT_MS = 2000,
};

int64_t rewind_end_ms(const struct rewind *rewind)
{
	return rewind->journal ? (int64_t)app_now(rewind->view.app)
	                       : timeline_end_ms(rewind->timeline);
}

struct time_scale rewind_scale(const struct rewind *rewind)
{
	if (rewind->journal)
		return time_scale_live(app_now(rewind->view.app));
	int64_t wall_ms = (int64_t)clock_wall_ms();
	return (struct time_scale){rewind->started_ms != 0, wall_ms - rewind->started_ms, wall_ms};
}

/* Sleeps until the next frame is due, or the server's past may have come, or for good. */
static void schedule(struct rewind *rewind)
{
	rewind->ticked_ms = app_now(rewind->view.app);
	if (rewind->playing) {
		double due_ms = (double)player_next_ms(rewind->player) - (double)rewind->clock_ms;
		loop_timer_start(rewind->timer,
		                 (uint64_t)MAX(FRAME_MS, MIN(due_ms / rewind->speed, CLOCK_MS)));
	} else if (rewind->journal && journal_reach(rewind->journal) == REACH_FETCHING) {
		loop_timer_start(rewind->timer, WAITING_MS);
	} else {
		loop_timer_stop(rewind->timer);
	}
	view_redraw(&rewind->view);
}

static void forget_place(struct rewind *rewind)
{
	rewind->scrolled_rows = 0;
	rewind->marked_line = -1;
	rewind->remark = NULL;
}

void rewind_moved(struct rewind *rewind)
{
	forget_place(rewind);
	rewind->clock_ms = player_time_ms(rewind->player);
	rewind_play(rewind, false);
}

void rewind_seek(struct rewind *rewind, int64_t time_ms)
{
	forget_place(rewind);
	rewind->clock_ms =
		MAX(timeline_start_ms(rewind->timeline), MIN(time_ms, rewind_end_ms(rewind)));
	player_seek(rewind->player, rewind->clock_ms);
	schedule(rewind);
}

void rewind_play(struct rewind *rewind, bool playing)
{
	rewind->playing = playing;
	schedule(rewind);
}

void rewind_leave(struct rewind *rewind)
{
	if (rewind->is_everything)
		app_leave(rewind->view.app);
	else
		view_close(&rewind->view);
}

static void on_tick(void *context)
{
	struct rewind *rewind = context;
	int64_t next_ms = player_next_ms(rewind->player);
	if (!rewind->playing) {
		schedule(rewind);
	} else if (next_ms != INT64_MAX) {
		double elapsed_ms = (double)(app_now(rewind->view.app) - rewind->ticked_ms);
		int64_t time_ms = rewind->clock_ms + (int64_t)MAX(1, elapsed_ms * rewind->speed);
		bool idle = rewind->skips_idle && next_ms - time_ms > 0 &&
		            time_ms - player_time_ms(rewind->player) >= rewind->idle_limit_ms;
		rewind_seek(rewind, idle ? next_ms : time_ms);
	} else if (rewind->journal) {
		rewind_leave(rewind);
	} else {
		rewind_play(rewind, false);
	}
}

static void describe(struct view *view, struct view_label *label)
{
	struct rewind *rewind = rewind_of(view);
	label->mode = rewind->copy ? "copy" : "rewind";
	if (!rewind_has_bar(rewind)) {
		snprintf(label->state, sizeof(label->state), "%s %s",
		         rewind->playing ? "playing" : "paused",
		         time_scale_format(rewind_scale(rewind), rewind->clock_ms).text);
		label->tone = TONE_WARNING;
	}
	if (!rewind->journal)
		label->title = label->name = rewind->title;
}

static void release(void *context)
{
	player_destroy(((struct rewind *)context)->player);
}

static const struct view_type rewind_type = {
	.draw = rewind_draw,
	.input = rewind_input,
	.describe = describe,
	.hints = rewind_hints,
	.copy_and_leave = rewind_copy_and_leave,
};

static struct rewind *create(struct app *app, struct journal *journal, struct timeline *timeline)
{
	struct rewind *rewind = view_create(app, &rewind_type, sizeof(*rewind));
	rewind->journal = journal;
	rewind->timeline = timeline;
	rewind->player = player_create(timeline);
	rewind->speed = 1;
	rewind->skips_idle = true;
	rewind->idle_limit_ms = USUAL_IDLE_LIMIT_MS;
	rewind->timer = loop_timer_create(rewind->view.scope, on_tick, rewind);
	scope_on_destroy(rewind->view.scope, release, rewind);
	rewind_moved(rewind);
	return rewind;
}

struct view *rewind_open(struct view *below)
{
	struct app *app = below->app;
	struct journal *journal = attachment_journal(below->attachment);
	if (below->above && below->above->type == &rewind_type && !below->above->closed &&
	    rewind_of(below->above)->journal)
		return below->above;
	if (timeline_is_empty(journal_timeline(journal))) {
		notice_show(app, TONE_WARNING, "%s",
		            client_config(app_client(app))->rewind == 0
		                    ? "Rewind is off: set rewind under [terminal] in the config"
		                    : "There has been no output to rewind");
		return NULL;
	}
	journal_reach_back(journal);
	struct view *view = &create(app, journal, journal_timeline(journal))->view;
	checkpoints_follow(rewind_of(view), &below->subject);
	view_cover(below, view);
	return view;
}

static struct rewind *create_for_recording(struct app *app, const struct recording *recording,
                                           const char *title)
{
	struct rewind *rewind = create(app, NULL, recording->timeline);
	rewind->started_ms = recording->is_past ? (int64_t)recording->started_ms : 0;
	text_copy_printable(rewind->title.text, sizeof(rewind->title.text), span_of(title));
	return rewind;
}

struct view *rewind_open_past(struct app *app, struct view *below, const struct job_ref *job,
                              const struct recording *past, const char *title)
{
	struct view *view = &create_for_recording(app, past, title)->view;
	checkpoints_follow(rewind_of(view), job);
	if (below)
		view_cover(below, view);
	return view;
}

struct view *rewind_create_playback(struct app *app, const struct playback *playback)
{
	struct rewind *rewind = create_for_recording(app, playback->recording, playback->name);
	rewind->is_everything = true;
	rewind->speed = playback->speed;
	rewind->skips_idle = playback->idle_limit_ms > 0;
	if (rewind->skips_idle)
		rewind->idle_limit_ms = (int64_t)playback->idle_limit_ms;
	rewind->playing = true;
	rewind_seek(rewind, 0);
	return &rewind->view;
}

void rewind_show_hit(struct view *view, const struct past_hit *hit)
{
	struct rewind *rewind = rewind_of(view);
	player_go(rewind->player, hit->moment);
	rewind_moved(rewind);
	if (moment_compare(player_moment(rewind->player), hit->moment) == 0)
		rewind->marked_line =
			terminal_screen_line(player_terminal(rewind->player)) + hit->row;
	else
		rewind->remark = "That moment has made room for newer output";
}
