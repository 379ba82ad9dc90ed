#include "tui/features/palette/palette.h"

#include <stdlib.h>

#include "client/inventory/inventory.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/job_text.h"
#include "tui/core/modal.h"
#include "tui/core/subjects.h"
#include "tui/features/session/open.h"
#include "tui/keys/keymap.h"

struct choice {
	const struct action *action; /* or else `place` */
	struct job_ref place;
};

/* `items[i]` shows `choices[i]`, and its texts are in `texts`. */
struct palette {
	struct choice *choices;
	struct menu_item *items;
	size_t count, choice_capacity, item_capacity;
	struct strv texts;
};

static const char *keep(struct palette *palette, const char *text)
{
	strv_push(&palette->texts, text);
	return palette->texts.items[palette->texts.count - 1];
}

static void add(struct palette *palette, struct choice choice, struct menu_item item)
{
	size_t count = palette->count + 1;
	palette->choices =
		xgrow(palette->choices, &palette->choice_capacity, count, sizeof(choice));
	palette->items = xgrow(palette->items, &palette->item_capacity, count, sizeof(item));
	item.label = keep(palette, item.label);
	item.detail = keep(palette, item.detail);
	palette->choices[palette->count] = choice;
	palette->items[palette->count++] = item;
}

/* Its name in the config, and what people who know tmux would type for it. */
static const char *synonyms_of(struct palette *palette, const struct action *action)
{
	static const struct {
		const char *action, *words;
	} habits[] = {
		{"help", "list-keys"},
		{"detach", "quit exit detach-client"},
		{"focus-sidebar", "choose-tree list-sessions"},
		{"reload-config", "source-file"},
		{"split-beside", "split-window -h"},
		{"split-below", "split-window -v"},
		{"close-pane", "kill-pane"},
		{"new-tab", "new-window new-session"},
		{"next-tab", "next-window"},
		{"previous-tab", "previous-window"},
		{"last-tab", "last-window"},
		{"rename-tab", "rename-window"},
		{"close-tab", "kill-window"},
		{"signal", "kill interrupt"},
		{"end-session", "kill-session"},
		{"stop-sandbox", "kill-server"},
		{"remove-sandbox", "delete"},
		{"revive", "respawn-pane"},
		{"paste", "paste-buffer"},
		{"record", "pipe-pane"},
		{"broadcast", "setw synchronize-panes"},
		{"next-layout", "select-layout"},
	};
	const char *words = "";
	for (size_t i = 0; i < COUNT_OF(habits); i++) {
		if (text_equals(habits[i].action, action->name))
			words = habits[i].words;
	}
	strv_pushf(&palette->texts, "%s %s", action->name, words);
	return palette->texts.items[palette->texts.count - 1];
}

static void add_action(struct app *app, struct palette *palette, const struct action *action)
{
	const char *obstacle = action_obstacle(app, action);
	struct key_name key;
	struct chord chord = {""};
	if (keymap_first_key(app->keymap, action, &key))
		chord = keymap_chord(app->keymap, action->name);
	add(palette, (struct choice){action},
	    (struct menu_item){action->summary, obstacle ? obstacle : chord.text,
	                       .disabled = obstacle, .synonyms = synonyms_of(palette, action)});
}

static void add_sandbox(struct app *app, struct palette *palette, const struct sandbox_walk *walk)
{
	struct sandbox_ref ref = walk->ref;
	add(palette, (struct choice){.place.sandbox = ref},
	    (struct menu_item){place_text(app, &ref, NULL).text,
	                       sandbox_state_name(walk->sandbox->state)});
	struct job_listing listing = inventory_jobs(app->inventory, &ref);
	for (size_t i = 0; i < listing.count; i++) {
		const struct job *job = &listing.jobs[i];
		struct ref_text target = place_text(app, &ref, job_label(job).text);
		struct short_text state = job->exited ? exit_text(job->exit) : job_program(job);
		add(palette, (struct choice){.place = job_ref_make(&ref, job->kind, job->id)},
		    (struct menu_item){target.text, state.text});
	}
}

static void fill(struct modal *modal)
{
	struct app *app = modal->app;
	struct palette *palette = modal->context;
	palette->count = 0;
	strv_finish(&palette->texts);
	const struct action *action;
	for (size_t i = 0; (action = action_at(i)); i++) {
		if (action != action_named("palette"))
			add_action(app, palette, action);
	}
	for (struct sandbox_walk walk = {0}; sandbox_walk_next(app, &walk);)
		add_sandbox(app, palette, &walk);
	menu_set_items(modal->dialog, palette->items, palette->count);
}

static bool on_chosen(struct modal *modal)
{
	const struct palette *palette = modal->context;
	const struct choice *choice = &palette->choices[menu_choice(modal->dialog)];
	if (choice->action)
		action_run_soon(modal->app, choice->action);
	else if (choice->place.id[0])
		open_job(modal->app, &choice->place, PLACE_TAB);
	else
		open_sandbox(modal->app, &choice->place.sandbox, PLACE_TAB);
	return true;
}

static void release(void *context)
{
	struct palette *palette = context;
	free(palette->choices);
	free(palette->items);
	strv_finish(&palette->texts);
}

void palette_open(struct app *app)
{
	struct menu_spec spec = {.title = "Commands, sandboxes and sessions", .picker = true};
	struct modal *modal = modal_open(app, menu_create(&spec), on_chosen);
	modal->context = scope_alloc(modal->scope, sizeof(struct palette));
	scope_on_destroy(modal->scope, release, modal->context);
	modal->refresh = fill;
	modal->lists_every_job = true;
	fill(modal);
}
