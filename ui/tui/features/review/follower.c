#include "tui/features/review/follower.h"

#include <stdio.h>
#include <sys/param.h>

#include "client/changes/prepare.h"
#include "client/inventory/inventory.h"
#include "tui/core/marks.h"
#include "tui/core/pacer.h"
#include "tui/core/subjects.h"

enum {
	MOST_FOLLOWED = 256,
	MOST_LOOKING = 2, /* for counts alone */
	CLOSE_PAUSE_MS = 700,
	WORKING_PAUSE_MS = 3000,
	IDLE_PAUSE_MS = 15000,
	/* Where a look takes long, the pause after it lasts this many times as long. */
	CLOSE_PAUSE_FACTOR = 3,
	WORKING_PAUSE_FACTOR = 20,
	IDLE_PAUSE_FACTOR = 200,
};

/* What the inventory says of a sandbox. Its files are worth a look when any of it changes. */
struct sandbox_activity {
	enum sandbox_state state;
	size_t jobs;
	bool is_working;
	bool is_live; /* some job is known to run, so that the sandbox is awake in any case */
};

struct followed_sandbox {
	struct app *app;
	struct scope *scope;
	struct sandbox_ref ref;
	struct sandbox_activity activity;
	bool has_store, is_looking, is_due;
	uint64_t shown_ms, started_ms, ended_ms;

	struct changes changes; /* with no `folder` until a look has succeeded */
	struct error error;
	unsigned version;
};

struct follower {
	struct followed_sandbox *followed[MOST_FOLLOWED];
	size_t count;
	unsigned looking, version;
};

static struct follower *follower_of(struct app *app)
{
	return app_state(app, &follower_feature);
}

static void release(void *context)
{
	struct followed_sandbox *followed = context;
	follower_of(followed->app)->looking -= followed->is_looking;
	changes_finish(&followed->changes);
}

/* With no room left, the one that was shown longest ago makes way. */
static struct followed_sandbox *find_or_add(struct app *app, const struct sandbox_ref *ref)
{
	struct follower *follower = follower_of(app);
	size_t place = 0;
	for (size_t i = 0; i < follower->count; i++) {
		if (sandbox_ref_equals(&follower->followed[i]->ref, ref))
			return follower->followed[i];
		if (follower->followed[i]->shown_ms < follower->followed[place]->shown_ms)
			place = i;
	}
	if (follower->count < MOST_FOLLOWED)
		place = follower->count++;
	else
		scope_destroy(follower->followed[place]->scope);
	struct scope *scope = scope_create(app_scope(app));
	struct followed_sandbox *added = scope_alloc(scope, sizeof(*added));
	*added = (struct followed_sandbox){app, scope, *ref, .is_due = true};
	scope_on_destroy(scope, release, added);
	return follower->followed[place] = added;
}

static void on_listed(void *context, const struct error *error, const struct changes *changes)
{
	struct followed_sandbox *followed = context;
	struct follower *follower = follower_of(followed->app);
	follower->looking--;
	followed->is_looking = false;
	followed->ended_ms = app_now(followed->app);
	followed->version = ++follower->version;
	followed->error = error ? *error : (struct error){0};
	if (!error || !followed->has_store)
		changes_finish(&followed->changes);
	if (!error)
		followed->changes = changes_clone(changes);
	app_redraw(followed->app);
}

static void on_checked(void *context, const struct error *error, const struct copy_request *checked,
                       bool has_store)
{
	struct followed_sandbox *followed = context;
	struct changes_request request = {followed->ref,
	                                  .wakes = followed->activity.state == SANDBOX_UNKNOWN &&
	                                           followed->activity.is_live};
	followed->has_store = has_store;
	const struct sandbox *sandbox =
		inventory_find_sandbox(app_inventory(followed->app), &followed->ref);
	/* For a folder of --dir that has no store, the listing's error says how to get one. */
	if (has_store || (sandbox && sandbox->settings.directory)) {
		client_list_changes(app_client(followed->app), followed->scope, &request, on_listed,
		                    followed);
		return;
	}
	struct error no_copy;
	error_set(&no_copy, ERROR_UNSUPPORTED, "%s has no project from this machine",
	          followed->ref.name);
	error_advise(&no_copy, "Bring one in with \"dunemux .\" in its folder.");
	on_listed(followed, &no_copy, NULL);
}

static void note_activity(struct followed_sandbox *followed)
{
	struct inventory *inventory = app_inventory(followed->app);
	const struct sandbox *sandbox = inventory_find_sandbox(inventory, &followed->ref);
	struct job_listing listing = inventory_jobs(inventory, &followed->ref);
	struct sandbox_activity now = {sandbox ? sandbox->state : SANDBOX_UNKNOWN, listing.count};
	for (size_t i = 0; followed->has_store && i < listing.count && !now.is_working; i++) {
		struct job_ref job =
			job_ref_make(&followed->ref, listing.jobs[i].kind, listing.jobs[i].id);
		enum attention_state state = job_attention(followed->app, &job).state;
		now.is_working = state == ATTENTION_WORKING;
		now.is_live |= state != ATTENTION_UNKNOWN && state != ATTENTION_EXITED;
	}
	const struct sandbox_activity *before = &followed->activity;
	followed->is_due |= now.state != before->state || now.jobs != before->jobs ||
	                    now.is_live > before->is_live || now.is_working < before->is_working;
	followed->activity = now;
}

/* UINT64_MAX if time alone is no reason to look. On a bridge, any request puts off its sleep. */
static uint64_t next_look_ms(const struct followed_sandbox *followed, bool closely)
{
	if (followed->is_due)
		return 0;
	if (!followed->has_store || (!followed->activity.is_live &&
	                             !endpoint_can(followed->app, &followed->ref, CAN_KEEP_FILES)))
		return UINT64_MAX;
	uint64_t took_ms = followed->ended_ms - followed->started_ms;
	if (closely)
		return followed->ended_ms + MAX(CLOSE_PAUSE_MS, took_ms * CLOSE_PAUSE_FACTOR);
	if (followed->activity.is_working)
		return followed->ended_ms + MAX(WORKING_PAUSE_MS, took_ms * WORKING_PAUSE_FACTOR);
	return followed->ended_ms + MAX(IDLE_PAUSE_MS, took_ms * IDLE_PAUSE_FACTOR);
}

static void look_if_due(struct followed_sandbox *followed, bool closely)
{
	struct follower *follower = follower_of(followed->app);
	uint64_t now_ms = app_now(followed->app), next_ms = next_look_ms(followed, closely);
	if (next_ms <= now_ms && (closely || follower->looking < MOST_LOOKING)) {
		follower->looking++;
		followed->is_looking = true;
		followed->is_due = false;
		followed->started_ms = now_ms;
		client_check_copy(followed->scope, &(struct copy_request){followed->ref},
		                  on_checked, followed);
	} else if (next_ms > now_ms && next_ms != UINT64_MAX) {
		pacer_request_in(app_pacer(followed->app), next_ms - now_ms);
	}
}

struct followed_changes follower_get(struct app *app, const struct sandbox_ref *sandbox,
                                     bool closely)
{
	struct followed_sandbox *followed = find_or_add(app, sandbox);
	followed->shown_ms = app_now(app);
	note_activity(followed);
	if (!followed->is_looking)
		look_if_due(followed, closely);
	return (struct followed_changes){
		followed->changes.folder ? &followed->changes : NULL,
		followed->error.kind != ERROR_NONE ? &followed->error : NULL, followed->version};
}

void follower_look_again(struct app *app, const struct sandbox_ref *sandbox)
{
	find_or_add(app, sandbox)->is_due = true;
	app_redraw(app);
}

static struct short_text count_text(const char *sign, size_t lines)
{
	struct short_text text;
	bool is_large = lines >= 10000;
	snprintf(text.text, sizeof(text.text), "%s%u%s", sign,
	         (unsigned)(is_large ? lines / 1000 : lines), is_large ? "k" : "");
	return text;
}

int line_counts_draw(struct area row, const struct theme *theme, size_t added, size_t removed)
{
	struct short_text plus = count_text("+", added),
			  minus = count_text(theme->ascii ? " -" : " −", removed);
	int start = row.cols - drawn_width(plus.text) - drawn_width(minus.text);
	if (start < 0) {
		start += drawn_width(minus.text);
		minus.text[0] = '\0';
	}
	if (start < 0)
		return row.cols;
	area_text(row, area_text(row, start, 0, theme->good, plus.text), 0, theme->danger,
	          minus.text);
	return start;
}

int follower_draw_counts(struct app *app, const struct sandbox_ref *sandbox, struct area row)
{
	const struct changes *changes = follower_get(app, sandbox, false).changes;
	return changes && changes->files.count > 0
	               ? line_counts_draw(row, app_theme(app), changes->added, changes->removed)
	               : row.cols;
}

const struct feature follower_feature = {.state_size = sizeof(struct follower)};
