#include "tui/features/attention/attention.h"

#include "client/attention/alerts.h"
#include "client/inventory/inventory.h"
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
};

static const struct waiting_job *jobs_in(const struct buffer *list, size_t *count)
{
	*count = list->length / sizeof(struct waiting_job);
	return (const struct waiting_job *)list->data;
}

static void show_alert(void *context, const char *title, const char *body)
{
	struct app *app = context;
	tty_notify(app_tty(app), title, body);
	notice_show(app, TONE_WARNING, "%s: %s (%s)", title, body,
	            keymap_chord(app_keymap(app), "attend").text);
}

static void release(void *context)
{
	struct announcer *announcer = context;
	alerts_destroy(announcer->alerts);
	buffer_finish(&announcer->known);
}

static void start(struct app *app)
{
	struct announcer *announcer = app_state(app, &attention_feature);
	announcer->alerts = alerts_create(app_client(app), show_alert, app);
	scope_on_destroy(app_scope(app), release, announcer);
}

void attention_announce(struct app *app, const struct job_ref *job, const char *reason)
{
	struct announcer *announcer = app_state(app, &attention_feature);
	const struct job *listed = inventory_find_job(app_inventory(app), job);
	if (!app_screen(app)->discreet)
		alerts_raise(announcer->alerts, job, listed ? job_label(listed).text : job->id,
		             reason);
}

static void collect_from(struct app *app, const struct sandbox_ref *sandbox, struct buffer *list)
{
	struct job_listing listing = inventory_jobs(app_inventory(app), sandbox);
	for (size_t i = 0; i < listing.count; i++) {
		struct waiting_job waiting = {
			job_ref_make(sandbox, listing.jobs[i].kind, listing.jobs[i].id)};
		waiting.attention = job_attention(app, &waiting.job);
		if (waiting.attention.state == ATTENTION_NEEDED)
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

/* Announces those that only the listings tell of. */
static void refresh(struct app *app)
{
	struct announcer *announcer = app_state(app, &attention_feature);
	struct buffer list = collect(app);
	size_t count;
	const struct waiting_job *items = jobs_in(&list, &count);
	for (size_t i = 0; i < count; i++) {
		const struct waiting_job *waiting = &items[i];
		if (waiting->attention.since_ms > app_screen(app)->opened_ms &&
		    !find(&announcer->known, &waiting->job) && !job_view(app, &waiting->job))
			attention_announce(app, &waiting->job, waiting->attention.reason);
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
		if ((!after || waited_longer(after, &jobs[i])) &&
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

const struct feature attention_feature = {
	.state_size = sizeof(struct announcer), .start = start, .refresh = refresh};
