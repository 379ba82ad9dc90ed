/* Searching through time, in one rewind view or in the past of every pane. */
#include <stdio.h>
#include <stdlib.h>

#include "client/attachment/attachment.h"
#include "loop/loop.h"
#include "tui/core/subjects.h"
#include "tui/features/rewind/state.h"
#include "tui/features/wall/wall.h"

enum {
	/* The newest are kept. A source that has found this many stops at a chapter's end. */
	MOST_HITS = 500,
	SHOW_EVERY_MS = 100,
	WAITING_MS = 50,
};

struct search_source {
	struct results *results;
	struct past_search *past;
	struct job_ref job; /* of its pane; empty for the one rewind view */
	struct ref_text name;
	int64_t chapter; /* of its last hit */
	size_t hits;
	bool enough;
};

struct result {
	struct past_hit hit;
	const struct search_source *source;
	char label[sizeof(struct past_hit) + 96];
};

struct results {
	struct modal *modal;
	struct view *only; /* the rewind view that was searched; NULL for every pane */
	struct time_scale scale;
	struct search *search;
	struct search_source *sources;
	size_t source_count, source_capacity, turn;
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
	source->enough |= source->hits++ >= MOST_HITS && hit->moment.chapter != source->chapter;
	source->chapter = hit->moment.chapter;

	size_t at = 0;
	while (at < results->found_count && results->found[at].hit.time_ms > hit->time_ms)
		at++;
	if (at == MOST_HITS)
		return;
	results->found_count += results->found_count < MOST_HITS;
	struct result *result = &results->found[at];
	memmove(result + 1, result, (results->found_count - 1 - at) * sizeof(*result));
	*result = (struct result){*hit, source};
	snprintf(result->label, sizeof(result->label), "%s  %.60s%s%s",
	         time_scale_format(results->scale, hit->time_ms).text, source->name.text,
	         results->only ? "" : "  ", hit->text);
}

static void show(struct results *results, bool finished)
{
	struct menu_item items[MOST_HITS + 1];
	size_t count = results->found_count;
	memcpy(results->shown, results->found, count * sizeof(*results->found));
	for (size_t i = 0; i < count; i++)
		items[i] = (struct menu_item){results->shown[i].label};
	const char *note = !finished            ? "Searching"
	                   : count == 0         ? "No match"
	                   : count == MOST_HITS ? "Older matches are left out"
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
	workspace_focus(app_workspace(app), workspace_find(app_workspace(app), &view->subject));
	app_show_panes(app);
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

/* One step of one source, so that keys get a turn in between. */
static void on_turn(void *context)
{
	struct results *results = context;
	bool worked = false;
	for (size_t tried = 0; tried < results->source_count && !worked; tried++) {
		struct search_source *source =
			&results->sources[results->turn++ % results->source_count];
		worked = !source->enough && past_search_step(source->past, on_hit, source);
	}
	bool finished = !worked && !more_is_coming(results);
	if (!finished)
		loop_timer_start(results->timer, worked ? 0 : WAITING_MS);
	if (!worked || app_now(results->modal->app) - results->shown_ms >= SHOW_EVERY_MS)
		show(results, finished);
}

static bool on_chosen(struct modal *modal)
{
	struct app *app = modal->app;
	const struct results *results = modal->context;
	const struct result *result = &results->shown[menu_choice(modal->dialog)];
	struct view *view = results->only;
	if (!view) {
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

static struct search_source *add_source(struct results *results, struct timeline *timeline)
{
	results->sources = xgrow(results->sources, &results->source_capacity,
	                         results->source_count + 1, sizeof(*results->sources));
	struct search_source *source = &results->sources[results->source_count++];
	*source = (struct search_source){results, past_search_create(timeline, results->search)};
	return source;
}

static void add_view(struct results *results, struct view *view)
{
	if (!view->attachment || job_view(view->app, &view->subject) != view)
		return;
	struct journal *journal = attachment_journal(view->attachment);
	if (timeline_is_empty(journal_timeline(journal)))
		return;
	journal_reach_back(journal);
	struct search_source *source = add_source(results, journal_timeline(journal));
	source->job = view->subject;
	source->name = view_describe(view).title;
}

static void add_all_views(struct results *results, struct app *app)
{
	struct view *wall = wall_on_screen(app);
	for (size_t i = 0; wall && wall_tile_at(wall, i); i++)
		add_view(results, wall_tile_at(wall, i));
	for (size_t i = 0; i < app_workspace(app)->pane_count; i++)
		add_view(results, app_workspace(app)->panes[i].view);
}

static void release(void *context)
{
	struct results *results = context;
	for (size_t i = 0; i < results->source_count; i++)
		past_search_destroy(results->sources[i].past);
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
	if (only)
		add_source(results, rewind_of(only)->timeline);
	else
		add_all_views(results, app);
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
