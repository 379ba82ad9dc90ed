#include "tui/features/attention/attention.h"

#include "client/attention/alerts.h"
#include "client/inventory/inventory.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/marks.h"
#include "tui/core/subjects.h"
#include "tui/features/session/open.h"
#include "tui/features/wall/wall.h"
#include "tui/keys/keymap.h"

struct call {
	struct job_ref job;
	struct attention attention;
};

struct calls {
	struct app *app;
	struct alerts *alerts;
	struct buffer known; /* of `struct call`: as of the last refresh */
};

static const struct call *calls_in(const struct buffer *list, size_t *count)
{
	*count = list->length / sizeof(struct call);
	return (const struct call *)list->data;
}

static void show_alert(void *context, const char *title, const char *body)
{
	struct app *app = context;
	tty_notify(app->tty, title, body);
	notice_show(app, TONE_WARNING, "%s: %s (%s)", title, body,
	            keymap_chord(app->keymap, "attend").text);
}

static void release(void *context)
{
	struct calls *calls = context;
	alerts_destroy(calls->alerts);
	buffer_finish(&calls->known);
}

struct calls *calls_create(struct app *app)
{
	struct calls *calls = scope_alloc(app->scope, sizeof(*calls));
	*calls = (struct calls){app, alerts_create(app->client, show_alert, app)};
	scope_on_destroy(app->scope, release, calls);
	return calls;
}

void calls_announce(struct calls *calls, const struct job_ref *job, const char *reason)
{
	const struct job *listed = inventory_find_job(calls->app->inventory, job);
	if (!calls->app->presenting)
		alerts_raise(calls->alerts, job, listed ? job_label(listed).text : job->id, reason);
}

static void collect_from(struct app *app, const struct sandbox_ref *sandbox, struct buffer *list)
{
	struct job_listing listing = inventory_jobs(app->inventory, sandbox);
	for (size_t i = 0; i < listing.count; i++) {
		struct call call = {
			job_ref_make(sandbox, listing.jobs[i].kind, listing.jobs[i].id)};
		call.attention = job_attention(app, &call.job);
		if (call.attention.state == ATTENTION_NEEDED)
			buffer_append(list, &call, sizeof(call));
	}
}

static struct buffer collect(struct app *app)
{
	struct buffer list = {0};
	for (struct sandbox_walk walk = {0}; sandbox_walk_next(app, &walk);)
		collect_from(app, &walk.ref, &list);
	return list;
}

static const struct call *find(const struct buffer *list, const struct job_ref *job)
{
	size_t count;
	const struct call *calls = calls_in(list, &count);
	for (size_t i = 0; i < count; i++) {
		if (job_ref_equals(&calls[i].job, job))
			return &calls[i];
	}
	return NULL;
}

void calls_refresh(struct calls *calls)
{
	struct app *app = calls->app;
	struct buffer list = collect(app);
	size_t count;
	const struct call *items = calls_in(&list, &count);
	for (size_t i = 0; i < count; i++) {
		const struct call *call = &items[i];
		if (call->attention.since_ms > app->opened_ms && !find(&calls->known, &call->job) &&
		    !job_view(app, &call->job))
			calls_announce(calls, &call->job, call->attention.reason);
	}
	buffer_finish(&calls->known);
	calls->known = list;
}

/* Within one list, so that those who began to wait in the same millisecond have an order too. */
static bool waited_longer(const struct call *one, const struct call *other)
{
	uint64_t since = one->attention.since_ms;
	return since < other->attention.since_ms ||
	       (since == other->attention.since_ms && one < other);
}

/* The one that has waited longest, of those that come after `after`, which may be NULL. */
static const struct call *longest(const struct buffer *list, const struct call *after)
{
	size_t count;
	const struct call *calls = calls_in(list, &count);
	const struct call *best = NULL;
	for (size_t i = 0; i < count; i++) {
		if ((!after || waited_longer(after, &calls[i])) &&
		    (!best || waited_longer(&calls[i], best)))
			best = &calls[i];
	}
	return best;
}

void calls_answer(struct app *app)
{
	struct view *wall = wall_on_screen(app);
	const struct view *here = wall && !wall_is_zoomed(wall) ? NULL : app_subject_view(app);
	struct buffer list = collect(app);
	const struct call *next = longest(&list, here ? find(&list, &here->subject) : NULL);
	if (!next)
		next = longest(&list, NULL);
	if (!next)
		notice_show(app, TONE_PLAIN, "No session needs attention");
	else if (!wall || !wall_zoom_on(wall, &next->job))
		open_job(app, &next->job, PLACE_TAB);
	buffer_finish(&list);
}
