#include "tui/features/attention/attention.h"

#include "client/attention/alerts.h"
#include "client/inventory/inventory.h"
#include "client/monitor/handover.h"
#include "tui/core/app.h"
#include "tui/core/marks.h"
#include "tui/core/subjects.h"

extern const struct feature attention_feature;

struct waiting_job {
	struct job_ref job;
	struct attention attention;
};

struct announcer {
	struct alerts *alerts;
	struct buffer known; /* of `struct waiting_job`: as of the last refresh */
	struct buffer
		handed_over; /* of `struct job_ref`: the panes' jobs, as the monitor was told */
};

static const struct waiting_job *jobs_in(const struct buffer *list, size_t *count)
{
	*count = list->length / sizeof(struct waiting_job);
	return (const struct waiting_job *)list->data;
}

static void show_notice(struct app *app, const char *title, const char *body)
{
	notice_show(app, TONE_WARNING, "%s: %s (%s)", title, body,
	            keymap_chord(app_keymap(app), "attend").text);
}

static void show_alert(void *context, const char *title, const char *body)
{
	tty_notify(app_tty(context), title, body);
	show_notice(context, title, body);
}

static void release(void *context)
{
	struct announcer *announcer = context;
	alerts_destroy(announcer->alerts);
	buffer_finish(&announcer->known);
	buffer_finish(&announcer->handed_over);
}

static void start(struct app *app)
{
	struct announcer *announcer = app_state(app, &attention_feature);
	announcer->alerts = alerts_create(app_client(app), show_alert, app);
	scope_on_destroy(app_scope(app), release, announcer);
}

void attention_announce(struct app *app, const struct job_ref *job,
                        const struct attention *attention)
{
	struct announcer *announcer = app_state(app, &attention_feature);
	const struct view *focused = app_focused_view(app);
	/* Many terminals never tell that their window is in the background. */
	bool is_seen = focused && focused->attachment && job_ref_equals(&focused->subject, job) &&
	               !app_screen(app)->unfocused && !attention->notified;
	bool is_silent = is_seen || app_screen(app)->discreet;
	struct ref_text title = subject_text(app, job);
	if (!is_silent)
		show_notice(app, title.text, attention->reason);
	alerts_claim(announcer->alerts, job, attention, is_silent ? NULL : title.text);
}

static void collect_from(struct app *app, const struct sandbox_ref *sandbox, struct buffer *list)
{
	struct job_listing listing = inventory_jobs(app_inventory(app), sandbox);
	for (size_t i = 0; i < listing.count; i++) {
		struct waiting_job waiting = {
			job_ref_make(sandbox, listing.jobs[i].kind, listing.jobs[i].id)};
		waiting.attention = job_attention(app, &waiting.job);
		if (waiting.attention.reason[0])
			buffer_append(list, &waiting, sizeof(waiting));
	}
}

static struct buffer collect(struct app *app)
{
	struct buffer list = {0};
	for (struct sandbox_walk walk = {0}; sandbox_walk_next(app, &walk);)
		collect_from(app, &walk.ref, &list);
	return list;
}

static const struct waiting_job *find(const struct buffer *list, const struct job_ref *job)
{
	size_t count;
	const struct waiting_job *jobs = jobs_in(list, &count);
	for (size_t i = 0; i < count; i++) {
		if (job_ref_equals(&jobs[i].job, job))
			return &jobs[i];
	}
	return NULL;
}

/* Announces all but those that an attachment judges, which announces its own. */
static void announce_listed(struct app *app)
{
	struct announcer *announcer = app_state(app, &attention_feature);
	struct buffer list = collect(app);
	size_t count;
	const struct waiting_job *items = jobs_in(&list, &count);
	for (size_t i = 0; i < count; i++) {
		const struct waiting_job *waiting = &items[i];
		const struct waiting_job *before = find(&announcer->known, &waiting->job);
		if (waiting->attention.since_ms > app_screen(app)->opened_ms &&
		    (!before ||
		     attention_has_new_reason(&before->attention, &waiting->attention)) &&
		    (waiting->attention.by_agent || !job_view(app, &waiting->job)))
			attention_announce(app, &waiting->job, &waiting->attention);
	}
	buffer_finish(&announcer->known);
	announcer->known = list;
}

/* Within one list, so that those who began to wait in the same millisecond have an order too. */
static bool waited_longer(const struct waiting_job *one, const struct waiting_job *other)
{
	uint64_t since = one->attention.since_ms;
	return since < other->attention.since_ms ||
	       (since == other->attention.since_ms && one < other);
}

/* The one that has waited longest, of those that come after `after`, which may be NULL. */
static const struct waiting_job *longest(const struct buffer *list, const struct waiting_job *after)
{
	size_t count;
	const struct waiting_job *jobs = jobs_in(list, &count);
	const struct waiting_job *best = NULL;
	for (size_t i = 0; i < count; i++) {
		if (jobs[i].attention.state == ATTENTION_NEEDED &&
		    (!after || waited_longer(after, &jobs[i])) &&
		    (!best || waited_longer(&jobs[i], best)))
			best = &jobs[i];
	}
	return best;
}

bool attention_longest_waiting(struct app *app, const struct job_ref *here, struct job_ref *job)
{
	struct buffer list = collect(app);
	const struct waiting_job *next = longest(&list, here ? find(&list, here) : NULL);
	if (!next)
		next = longest(&list, NULL);
	if (next)
		*job = next->job;
	buffer_finish(&list);
	return next != NULL;
}

struct handing_over {
	struct app *app;
	struct scope *scope;
};

static void on_handed_over(void *context, const struct error *error)
{
	struct handing_over *handing = context;
	if (error)
		notice_show(handing->app, TONE_WARNING, "%s", error->cause);
	scope_destroy(handing->scope);
}

static void hand_over(struct app *app, const struct sandbox_ref *sandbox)
{
	const struct tui_options *options = app_options(app);
	struct scope *scope = scope_create(app_scope(app));
	struct handing_over *handing = scope_alloc(scope, sizeof(*handing));
	*handing = (struct handing_over){app, scope};
	app_delay_exit(app, scope);
	handover_start(
		scope,
		&(struct handover_request){options->endpoints, options->config_path, *sandbox},
		on_handed_over, handing);
}

/* As soon as a job has a pane, and not on leaving, since the client may die at any time. */
static void hand_over_panes(struct app *app)
{
	struct announcer *announcer = app_state(app, &attention_feature);
	const struct workspace *workspace = app_workspace(app);
	struct buffer jobs = {0};
	for (size_t i = 0; i < workspace->pane_count && app_options(app)->endpoints; i++) {
		const struct job_ref *job = &workspace->panes[i].view->subject;
		const struct job *listed = inventory_find_job(app_inventory(app), job);
		if (!listed || listed->exited || app_options(app)->read_only)
			continue;
		const struct job_ref *known = (const struct job_ref *)announcer->handed_over.data;
		size_t count = announcer->handed_over.length / sizeof(*known);
		while (count > 0 && !job_ref_equals(&known[count - 1], job))
			count--;
		if (count == 0)
			hand_over(app, &job->sandbox);
		buffer_append(&jobs, job, sizeof(*job));
	}
	buffer_finish(&announcer->handed_over);
	announcer->handed_over = jobs;
}

static void refresh(struct app *app)
{
	announce_listed(app);
	hand_over_panes(app);
}

const struct feature attention_feature = {.settled = hand_over_panes,
                                          .state_size = sizeof(struct announcer),
                                          .start = start,
                                          .refresh = refresh};
