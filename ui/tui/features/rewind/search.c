/* Searching through time, in one rewind view or in the past of every pane and their sandboxes'
 * records. */
#include <stdio.h>
#include <stdlib.h>

#include "client/attachment/attachment.h"
#include "client/inventory/inventory.h"
#include "client/rewind/job_past.h"
#include "loop/loop.h"
#include "tui/core/job_text.h"
#include "tui/core/subjects.h"
#include "tui/features/rewind/state.h"
#include "tui/features/session/open.h"
#include "tui/features/wall/wall.h"

enum {
	/* The newest are kept. A source that has found this many stops at a chapter's end. */
	MOST_HITS = 500,
	SHOW_EVERY_MS = 100,
	WAITING_MS = 50,
	/* The times of a pane and of a record differ by the way here, and by their clocks. */
	CLOCK_SLACK_MS = 1000,
};

struct search_source {
	struct results *results;
	struct past_search *past; /* NULL while its record is not loaded, or no longer */
	struct job_ref job;       /* of its pane; empty for the one rewind view */
	struct ref_text name;
	int64_t chapter; /* of its last hit */
	size_t hits;
	bool enough;

	bool is_record;
	struct recording record;
	int64_t started_ms; /* its job's, since 1970 */
	int64_t shift_ms;   /* from its times to the loop's */
	int64_t until_ms;   /* from then on, its pane's past has the same */
};

struct result {
	struct past_hit hit;
	const struct search_source *source;
	int64_t time_ms; /* on the scale of the results */
	char label[sizeof(struct past_hit) + 96];
};

struct results {
	struct modal *modal;
	struct view *only; /* the rewind view that was searched; NULL for every pane */
	struct time_scale scale;
	struct search *search;
	struct search_source *sources;
	size_t source_count, source_capacity, turn;
	size_t next_record; /* sources before this one have had their record loaded */
	bool is_loading;
	size_t unreadable;
	struct loop_timer *timer;

	/* The menu's items are in the order of `shown`, which the finding leaves alone. */
	struct result found[MOST_HITS], shown[MOST_HITS];
	size_t found_count;
	uint64_t shown_ms;
};

static void on_hit(void *context, const struct past_hit *hit)
{
	struct search_source *source = context;
	struct results *results = source->results;
	int64_t time_ms = hit->time_ms + source->shift_ms;
	if (source->is_record && time_ms >= source->until_ms)
		return;
	source->enough |= source->hits++ >= MOST_HITS && hit->moment.chapter != source->chapter;
	source->chapter = hit->moment.chapter;

	size_t at = 0;
	while (at < results->found_count && results->found[at].time_ms > time_ms)
		at++;
	if (at == MOST_HITS)
		return;
	results->found_count += results->found_count < MOST_HITS;
	struct result *result = &results->found[at];
	memmove(result + 1, result, (results->found_count - 1 - at) * sizeof(*result));
	*result = (struct result){*hit, source, time_ms};
	snprintf(result->label, sizeof(result->label), "%s  %.60s%s%s",
	         time_scale_format(results->scale, time_ms).text, source->name.text,
	         results->only ? "" : "  ", hit->text);
}

static void show(struct results *results, bool finished)
{
	struct menu_item items[MOST_HITS + 1];
	size_t count = results->found_count;
	memcpy(results->shown, results->found, count * sizeof(*results->found));
	for (size_t i = 0; i < count; i++)
		items[i] = (struct menu_item){results->shown[i].label};
	const char *note = !finished                 ? "Searching"
	                   : results->unreadable > 0 ? "Some records could not be read"
	                   : count == 0              ? "No match"
	                   : count == MOST_HITS      ? "Older matches are left out"
	                                             : NULL;
	if (note)
		items[count++] = (struct menu_item){note, .disabled = true};
	menu_set_items(results->modal->dialog, items, count);
	results->shown_ms = app_now(results->modal->app);
	app_redraw(results->modal->app);
}

static void bring_forward(struct app *app, struct view *view)
{
	struct view *wall = wall_on_screen(app);
	if (wall && wall_find(wall, &view->subject) == view) {
		wall_zoom_on(wall, &view->subject);
		return;
	}
	app_go_to_pane(app, workspace_find(app_workspace(app), &view->subject));
}

static bool is_fetching(const struct journal *journal)
{
	return journal && journal_reach(journal) == REACH_FETCHING;
}

static bool more_is_coming(const struct results *results)
{
	if (results->only)
		return is_fetching(rewind_of(results->only)->journal);
	for (size_t i = 0; i < results->source_count; i++) {
		const struct view *view = job_view(results->modal->app, &results->sources[i].job);
		if (view && is_fetching(attachment_journal(view->attachment)))
			return true;
	}
	return false;
}

static void on_record_loaded(void *context, const struct error *error)
{
	struct search_source *source = context;
	struct results *results = source->results;
	results->is_loading = false;
	results->unreadable += error && error->kind != ERROR_NOT_FOUND;
	if (error)
		return;
	source->past = past_search_create(source->record.timeline, results->search);
	source->shift_ms =
		(int64_t)source->record.started_ms - results->scale.wall_ms + results->scale.now_ms;
}

/* Where the past that is searched in the job's pane begins; INT64_MAX if there is none. */
static int64_t pane_start_ms(const struct results *results, const struct job_ref *job)
{
	const struct view *view = job_view(results->modal->app, job);
	for (size_t i = 0; view && i < results->source_count; i++) {
		if (!results->sources[i].is_record && job_ref_equals(&results->sources[i].job, job))
			return timeline_start_ms(
				journal_timeline(attachment_journal(view->attachment)));
	}
	return INT64_MAX;
}

static void drop_source(struct search_source *source)
{
	if (source->past)
		past_search_destroy(source->past);
	source->past = NULL;
	recording_finish(&source->record);
}

/* One at a time, and only those with a match stay in memory. Returns false after the last. */
static bool load_next_record(struct results *results)
{
	while (!results->is_loading && results->next_record < results->source_count) {
		struct search_source *source = &results->sources[results->next_record++];
		if (!source->is_record)
			continue;
		if (source > results->sources && source[-1].is_record && source[-1].hits == 0)
			drop_source(source - 1);
		source->until_ms = pane_start_ms(results, &source->job);
		int64_t started_ms =
			source->started_ms - results->scale.wall_ms + results->scale.now_ms;
		if (source->until_ms <= started_ms + CLOCK_SLACK_MS)
			continue;
		results->is_loading = true;
		job_past_load(app_client(results->modal->app), results->modal->scope, &source->job,
		              &source->record, on_record_loaded, source);
	}
	return results->is_loading;
}

/* One step of one source, so that keys get a turn in between. */
static void on_turn(void *context)
{
	struct results *results = context;
	bool worked = false;
	for (size_t tried = 0; tried < results->source_count && !worked; tried++) {
		struct search_source *source =
			&results->sources[results->turn++ % results->source_count];
		worked = source->past && !source->enough &&
		         past_search_step(source->past, on_hit, source);
	}
	bool finished = !worked && !more_is_coming(results) && !load_next_record(results);
	if (!finished)
		loop_timer_start(results->timer, worked ? 0 : WAITING_MS);
	if (!worked || app_now(results->modal->app) - results->shown_ms >= SHOW_EVERY_MS)
		show(results, finished);
}

/* Over the job's pane, or else over the focused one. */
static struct view *open_record(struct app *app, const struct search_source *source)
{
	struct view *below = job_view(app, &source->job);
	if (below) {
		bring_forward(app, below);
	} else {
		app_show_panes(app);
		below = workspace_focused(app_workspace(app));
	}
	struct view *view =
		rewind_open_past(app, below, &source->job, &source->record, source->name.text);
	if (!below)
		open_view(app, view, PLACE_TAB);
	return view;
}

static bool on_chosen(struct modal *modal)
{
	struct app *app = modal->app;
	const struct results *results = modal->context;
	const struct result *result = &results->shown[menu_choice(modal->dialog)];
	struct view *view = results->only;
	if (result->source->is_record) {
		view = open_record(app, result->source);
	} else if (!view) {
		struct view *pane = job_view(app, &result->source->job);
		if (!pane) {
			notice_show(app, TONE_WARNING, "That pane has been closed");
			return true;
		}
		bring_forward(app, pane);
		view = rewind_open(pane);
	}
	if (view)
		rewind_show_hit(view, &result->hit);
	return true;
}

/* `timeline` is NULL for a record, which is loaded later. */
static struct search_source *add_source(struct results *results, struct timeline *timeline)
{
	results->sources = xgrow(results->sources, &results->source_capacity,
	                         results->source_count + 1, sizeof(*results->sources));
	struct search_source *source = &results->sources[results->source_count++];
	*source = (struct search_source){results};
	if (timeline)
		source->past = past_search_create(timeline, results->search);
	return source;
}

static void add_view(struct results *results, struct view *view)
{
	if (!view->attachment || job_view(view->app, &view->subject) != view)
		return;
	struct journal *journal = attachment_journal(view->attachment);
	const struct job *job = inventory_find_job(app_inventory(view->app), &view->subject);
	if (timeline_is_empty(journal_timeline(journal)) || (job && job->from_record))
		return;
	journal_reach_back(journal);
	struct search_source *source = add_source(results, journal_timeline(journal));
	source->job = view->subject;
	source->name = view_describe(view).title;
}

static void add_records(struct results *results, struct view *view)
{
	const struct sandbox_ref *sandbox = &view->subject.sandbox;
	for (size_t i = 0; i < results->source_count; i++) {
		if (results->sources[i].is_record &&
		    sandbox_ref_equals(&results->sources[i].job.sandbox, sandbox))
			return;
	}
	struct job_listing listing = inventory_jobs(app_inventory(view->app), sandbox);
	for (size_t i = listing.count; i-- > 0;) {
		const struct job *job = &listing.jobs[i];
		if (!job->has_record)
			continue;
		struct search_source *source = add_source(results, NULL);
		source->is_record = true;
		source->job = job_ref_make(sandbox, job->kind, job->id);
		source->name = place_text(view->app, sandbox, job_label(job).text);
		source->started_ms = (int64_t)job->started_ms;
	}
}

static void add_all(struct results *results, struct app *app,
                    void (*add)(struct results *results, struct view *view))
{
	struct view *wall = wall_on_screen(app);
	for (size_t i = 0; wall && wall_tile_at(wall, i); i++)
		add(results, wall_tile_at(wall, i));
	for (size_t i = 0; i < app_workspace(app)->pane_count; i++)
		add(results, app_workspace(app)->panes[i].view);
}

static void release(void *context)
{
	struct results *results = context;
	for (size_t i = 0; i < results->source_count; i++)
		drop_source(&results->sources[i]);
	free(results->sources);
	search_destroy(results->search);
}

static void list_matches(struct command_run *run, struct view *only, struct search *search,
                         const char *query)
{
	struct app *app = run->app;
	struct dialog *menu = menu_create(&(struct menu_spec){.title = query, .picker = true});
	struct modal *modal = run_open(run, menu, on_chosen);
	struct results *results = scope_alloc(modal->scope, sizeof(*results));
	modal->context = results;
	results->modal = modal;
	results->only = only;
	results->search = search;
	results->scale = only ? rewind_scale(rewind_of(only)) : time_scale_live(app_now(app));
	results->timer = loop_timer_create(modal->scope, on_turn, results);
	scope_on_destroy(modal->scope, release, results);
	if (only) {
		add_source(results, rewind_of(only)->timeline);
	} else {
		add_all(results, app, add_view);
		add_all(results, app, add_records);
	}
	on_turn(results);
}

static void search_in(struct command_run *run, struct view *only, const char *title)
{
	const char *query =
		run_ask(run, &(struct prompt_spec){title, "Text, or a /regular expression/"});
	if (!query)
		return;
	size_t length = strlen(query);
	bool is_regex = length > 2 && query[0] == '/' && query[length - 1] == '/';
	char *pattern = xstrndup(query + is_regex, is_regex ? length - 2 : length);
	struct error error;
	struct search *search =
		search_create(pattern, SEARCH_SMART_CASE | (is_regex ? SEARCH_REGEX : 0), &error);
	free(pattern);
	if (search)
		list_matches(run, only, search, query);
	else
		run_fail(run, &error);
}

void search_everywhere(struct command_run *run)
{
	search_in(run, NULL, "Search the past of every pane");
}

void search_rewound(struct command_run *run)
{
	rewind_play(rewind_of(run->view), false);
	search_in(run, run->view, "Search through time");
}
