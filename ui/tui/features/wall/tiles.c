#include <stdlib.h>

#include "client/attachment/attachment.h"
#include "client/inventory/inventory.h"
#include "tui/core/subjects.h"
#include "tui/features/session/session.h"
#include "tui/features/wall/state.h"
#include "tui/widgets/fuzzy.h"

enum {
	TILE_LIMIT = 1000
};

bool tiles_want(struct view *view, const struct sandbox_ref *sandbox)
{
	const struct tui_options *options = app_options(view->app);
	for (size_t i = 0; i < options->pattern_count; i++) {
		if (subject_matches(view->app, sandbox, &options->patterns[i]))
			return true;
	}
	return options->pattern_count == 0;
}

struct view *wall_find(struct view *view, const struct job_ref *job)
{
	const struct wall *wall = wall_of(view);
	for (size_t i = 0; i < wall->count; i++) {
		if (job_ref_equals(&wall->tiles[i].view->subject, job))
			return wall->tiles[i].view;
	}
	return NULL;
}

struct view *wall_tile_at(struct view *view, size_t index)
{
	const struct wall *wall = wall_of(view);
	return index < wall->count ? wall->tiles[index].view : NULL;
}

/* Ended processes, and jobs of earlier runs, are left out: a sandbox keeps dozens of them. */
static void add_jobs(struct wall *wall, const struct sandbox_ref *sandbox)
{
	struct job_listing listing = inventory_jobs(app_inventory(wall->view.app), sandbox);
	for (size_t i = 0; i < listing.count && wall->count < TILE_LIMIT; i++) {
		const struct job *job = &listing.jobs[i];
		struct job_ref ref = job_ref_make(sandbox, job->kind, job->id);
		if ((job->exited && job->kind == JOB_PROCESS) || job->from_record ||
		    wall_find(&wall->view, &ref))
			continue;
		wall->tiles =
			xgrow(wall->tiles, &wall->capacity, wall->count + 1, sizeof(*wall->tiles));
		wall->tiles[wall->count++] = (struct tile){
			session_view_create_watcher(wall->view.app, &ref, job), wall->arrivals++};
	}
}

static void add_new(struct wall *wall)
{
	struct app *app = wall->view.app;
	for (struct sandbox_walk walk = {0}; sandbox_walk_next(app, &walk);) {
		if (tiles_want(&wall->view, &walk.ref))
			add_jobs(wall, &walk.ref);
	}
}

/* A tile whose sandbox died stays for as long as the sandbox is listed: it may say why. */
static bool is_obsolete(const struct wall *wall, const struct view *view)
{
	const struct inventory *inventory = app_inventory(view->app);
	if (!view->attachment ||
	    (wall->zoomed && job_ref_equals(&view->subject, &wall->view.subject)))
		return false;
	enum stream_state state = view_stream_status(view)->state;
	if (!stream_state_is_final(state) || inventory_find_job(inventory, &view->subject))
		return false;
	return state != STREAM_LOST || !inventory_find_sandbox(inventory, &view->subject.sandbox);
}

static void drop_obsolete(struct wall *wall)
{
	size_t kept = 0;
	for (size_t i = 0; i < wall->count; i++) {
		struct tile tile = wall->tiles[i];
		view_reap(&tile.view);
		if (tile.view && !is_obsolete(wall, tile.view))
			wall->tiles[kept++] = tile;
		else
			view_destroy(tile.view);
	}
	wall->count = kept;
}

/* Numbers count by their value, so that class-2 comes before class-10. */
static int compare_names(const char *one, const char *other)
{
	static const char digits[] = "0123456789";
	for (; *one && *other; one++, other++) {
		size_t ones = strspn(one, digits);
		size_t others = strspn(other, digits);
		if (ones > 0 && others > 0 && ones != others)
			return ones < others ? -1 : 1;
		if (*one != *other)
			break;
	}
	return (unsigned char)*one - (unsigned char)*other;
}

static int compare_tiles(const void *left, const void *right)
{
	const struct tile *one = left;
	const struct tile *other = right;
	if (one->urgency != other->urgency)
		return other->urgency - one->urgency;
	if (one->since_ms != other->since_ms)
		return one->since_ms < other->since_ms ? -1 : 1;
	int order =
		strcmp(one->view->subject.sandbox.endpoint, other->view->subject.sandbox.endpoint);
	if (order == 0)
		order = compare_names(one->view->subject.sandbox.name,
		                      other->view->subject.sandbox.name);
	return order != 0 ? order
	                  : (one->arrival > other->arrival) - (one->arrival < other->arrival);
}

static void apply_filter(struct wall *wall)
{
	const char *filter = line_editor_text(&wall->filter);
	size_t selected = wall->selected;
	wall->shown = xreallocarray(wall->shown, wall->count + 1, sizeof(*wall->shown));
	wall->shown_count = 0;
	for (size_t i = 0; i < wall->count; i++) {
		struct view *view = wall->tiles[i].view;
		bool was_selected = (wall->chosen || wall->zoomed) &&
		                    job_ref_equals(&view->subject, &wall->view.subject);
		if (filter[0] && !(was_selected && wall->zoomed) &&
		    fuzzy_score(filter, view_describe(view).title.text) == 0)
			continue;
		if (was_selected)
			selected = wall->shown_count;
		wall->shown[wall->shown_count++] = i;
	}
	tiles_select(wall, selected);
}

void tiles_update(struct wall *wall)
{
	drop_obsolete(wall);
	add_new(wall);
	for (size_t i = 0; i < wall->count; i++) {
		wall->tiles[i] = (struct tile){wall->tiles[i].view, wall->tiles[i].arrival};
		if (wall->as_list)
			wall_list_rank(&wall->tiles[i]);
	}
	if (wall->count > 1)
		qsort(wall->tiles, wall->count, sizeof(*wall->tiles), compare_tiles);
	apply_filter(wall);
}

void tiles_select(struct wall *wall, size_t shown_index)
{
	size_t last = wall->shown_count > 0 ? wall->shown_count - 1 : 0;
	wall->selected = shown_index < last ? shown_index : last;
	const struct view *view = tiles_selected(wall);
	wall->view.subject = view ? view->subject : (struct job_ref){0};
}

struct view *tiles_selected(const struct wall *wall)
{
	return wall->shown_count > 0 ? wall->tiles[wall->shown[wall->selected]].view : NULL;
}

void tiles_finish(struct wall *wall)
{
	for (size_t i = 0; i < wall->count; i++)
		view_destroy(wall->tiles[i].view);
	free(wall->tiles);
	free(wall->shown);
}
