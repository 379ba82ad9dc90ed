#include "tui/features/broadcast/broadcast.h"

#include "client/attachment/attachment.h"
#include "loop/loop.h"
#include "tui/core/subjects.h"
#include "tui/core/typing.h"
#include "tui/features/broadcast/recipients.h"
#include "tui/features/wall/wall.h"

extern const struct feature broadcast_feature;

enum {
	CHECK_MS = 50,
	TIMEOUT_MS = 5000,
};

struct recipient {
	struct broadcast *broadcast;
	struct job_ref job;
	struct ref_text name;
	struct stream *stream;
	struct paste paste;
	struct buffer outgoing;
	bool missed;
};

struct broadcast {
	struct app *app;
	struct scope *scope;
	struct recipient *recipients;
	size_t count;
	struct loop_timer *draining; /* NULL until it is stopped */
	uint64_t drained_ms;
};

/* It points to NULL while there is no broadcast. */
static struct broadcast **current(const struct app *app)
{
	return app_state(app, &broadcast_feature);
}

static void note_miss(struct recipient *recipient)
{
	recipient->missed = true;
	app_redraw(recipient->broadcast->app);
}

static void on_notice(void *context, enum stream_notice notice)
{
	note_miss(context);
}

static void release(void *context)
{
	struct broadcast *broadcast = context;
	for (size_t i = 0; i < broadcast->count; i++) {
		stream_destroy(broadcast->recipients[i].stream);
		buffer_finish(&broadcast->recipients[i].outgoing);
	}
}

static void start(struct app *app, const struct job_ref *sessions, size_t count)
{
	static const struct stream_callbacks callbacks = {.notice = on_notice};
	struct scope *scope = scope_create(app_scope(app));
	struct broadcast *broadcast = *current(app) = scope_alloc(scope, sizeof(*broadcast));
	*broadcast = (struct broadcast){
		app, scope, scope_alloc(scope, count * sizeof(struct recipient)), count};
	for (size_t i = 0; i < count; i++) {
		struct recipient *recipient = &broadcast->recipients[i];
		*recipient =
			(struct recipient){broadcast, sessions[i], subject_text(app, &sessions[i])};
		recipient->stream =
			stream_open(app_client(app), &(struct stream_options){.job = sessions[i]},
		                    &callbacks, recipient);
	}
	scope_on_destroy(scope, release, broadcast);
	app_changed(app);
}

/* Returns how many there are. */
static size_t name_those_who_missed(const struct broadcast *broadcast, struct buffer *out)
{
	size_t count = 0;
	for (size_t i = 0; i < broadcast->count; i++) {
		if (broadcast->recipients[i].missed)
			buffer_printf(out, "%s%s", count++ ? ", " : "",
			              broadcast->recipients[i].name.text);
	}
	return count;
}

static void report(struct broadcast *broadcast)
{
	struct app *app = broadcast->app;
	struct buffer names = {0};
	if (name_those_who_missed(broadcast, &names) == 0)
		notice_show(app, TONE_GOOD, "Broadcast over: none missed input");
	else if (app_is_leaving(app))
		buffer_printf(app_exit_summary(app), "These missed broadcast input: %s\n",
		              names.data);
	else
		notice_show(app, TONE_DANGER, "Broadcast over. These missed input: %s", names.data);
	buffer_finish(&names);
}

static void drain(void *context)
{
	struct broadcast *broadcast = context;
	for (size_t i = 0; i < broadcast->count; i++) {
		struct recipient *recipient = &broadcast->recipients[i];
		if (stream_pending_input(recipient->stream) == 0 || recipient->missed)
			continue;
		if (broadcast->drained_ms < TIMEOUT_MS) {
			broadcast->drained_ms += CHECK_MS;
			loop_timer_start(broadcast->draining, CHECK_MS);
			return;
		}
		recipient->missed = true;
	}
	report(broadcast);
	scope_destroy(broadcast->scope);
}

/* Waits a little for what is on its way, and then names those that missed any. */
static void stop(struct app *app)
{
	struct broadcast *broadcast = *current(app);
	if (!broadcast)
		return;
	*current(app) = NULL;
	app_delay_exit(app, broadcast->scope);
	broadcast->draining = loop_timer_create(broadcast->scope, drain, broadcast);
	drain(broadcast);
}

/* The view whose typing is broadcast now, or NULL. */
static struct view *source_of(const struct broadcast *broadcast)
{
	struct view *view = app_focused_view(broadcast->app);
	if (view == wall_on_screen(broadcast->app))
		return view->attachment ? NULL : view;
	for (size_t i = 0; i < broadcast->count && view->attachment; i++) {
		if (job_ref_equals(&broadcast->recipients[i].job, &view->subject))
			return view;
	}
	return NULL;
}

/* Its own where it is on show, and otherwise those of the session that the user is looking at. */
static const struct terminal_modes *modes_for(struct app *app, const struct job_ref *job)
{
	static const struct terminal_modes plain;
	const struct view *view = job_view(app, job);
	if (!view)
		view = app_subject_view(app);
	return view->attachment ? terminal_modes(attachment_terminal(view->attachment)) : &plain;
}

/* A bell soon after typing is no alert, as when Tab completes nothing. So tell each view of it. */
static void note_typing(struct app *app, const struct job_ref *job)
{
	struct view *shown = job_view(app, job);
	struct view *pane = workspace_find_view(app_workspace(app), job);
	if (shown)
		attachment_note_typing(shown->attachment);
	if (pane && pane != shown && pane->attachment)
		attachment_note_typing(pane->attachment);
}

static void forward(struct recipient *recipient, const struct input_event *event)
{
	const struct terminal_modes *modes = modes_for(recipient->broadcast->app, &recipient->job);
	struct buffer *outgoing = &recipient->outgoing;
	if (!typing_encode(modes, event, &recipient->paste, outgoing))
		return;
	if (outgoing->length > 0 && !stream_send(recipient->stream, buffer_span(outgoing)))
		note_miss(recipient);
	else if (outgoing->length > 0)
		note_typing(recipient->broadcast->app, &recipient->job);
	buffer_finish(outgoing);
}

bool broadcast_takes_input(struct app *app)
{
	return *current(app) && source_of(*current(app));
}

static bool take_input(struct app *app, const struct input_event *event)
{
	struct broadcast *broadcast = *current(app);
	const struct view *source = broadcast ? source_of(broadcast) : NULL;
	for (size_t i = 0; source && i < broadcast->count; i++)
		forward(&broadcast->recipients[i], event);
	return source;
}

/* Over the screen's first and last rows. */
static void draw(struct app *app, struct area screen)
{
	const struct broadcast *broadcast = *current(app);
	if (!broadcast)
		return;
	struct style style = app_theme(app)->badge_warning;
	struct area top = area_row(screen, 0);
	area_fill(top, style);
	area_printf(top, 1, 0, style, "BROADCASTING to %zu session%s%s. %s stops.",
	            broadcast->count, broadcast->count == 1 ? "" : "s",
	            source_of(broadcast) ? "" : ", but not from here",
	            keymap_chord(app_keymap(app), "broadcast").text);

	struct buffer names = {0};
	size_t missed = name_those_who_missed(broadcast, &names);
	if (missed > 0) {
		struct area bottom = area_row(screen, screen.rows - 1);
		area_fill(bottom, style);
		area_text_fitted(bottom,
		                 area_printf(bottom, 1, 0, style, "%zu MISSED INPUT: ", missed), 0,
		                 style, names.data);
	}
	buffer_finish(&names);
}

static void toggle(struct command_run *run)
{
	if (*current(run->app))
		stop(run->app);
	else
		recipients_choose(run, start);
}

static const struct command commands[] = {
	{"broadcast", "B", "Type into several sessions, or stop that", toggle, 0, NEEDS_WRITING,
         .synonyms = "setw synchronize-panes", .operands = "[shown | matching [PATTERN]]",
         .max_operands = 2},
};

static const struct command_table table = {"Teaching", commands, COUNT_OF(commands)};

const struct feature broadcast_feature = {
	.tables = {&table},
	.state_size = sizeof(struct broadcast *),
	.draw = draw,
	.take_input = take_input,
	.leaving = stop,
};
