/* The command palette: every command, sandbox and session, found by a few letters; or a typed line.
 */
#include <stdlib.h>
#include <string.h>

#include "client/inventory/inventory.h"
#include "tui/core/job_text.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/session/open.h"
#include "tui/widgets/list_view.h"

struct palette_choice {
	const struct command *command; /* or else `place` */
	struct job_ref place;
};

/* `items[i]` shows `choices[i]`, and its texts are in `texts`. */
struct palette {
	struct palette_choice *choices;
	struct menu_item *items;
	size_t count, choice_capacity, item_capacity;
	struct strv texts;
};

static const char *keep(struct palette *palette, const char *text)
{
	strv_push(&palette->texts, text);
	return palette->texts.items[palette->texts.count - 1];
}

static void add(struct palette *palette, struct palette_choice choice, struct menu_item item)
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

static void add_command(struct app *app, struct palette *palette, const struct command *command)
{
	const char *obstacle = command_obstacle(app, command);
	struct chord chord = keymap_first_key(app_keymap(app), command);
	if (chord.text[0])
		chord = keymap_chord(app_keymap(app), command->name);
	strv_pushf(&palette->texts, "%s %s", command->name,
	           command->synonyms ? command->synonyms : "");
	add(palette, (struct palette_choice){command},
	    (struct menu_item){command->summary, obstacle ? obstacle : chord.text,
	                       .disabled = obstacle,
	                       .synonyms = palette->texts.items[palette->texts.count - 1]});
}

static void add_sandbox(struct app *app, struct palette *palette, const struct sandbox_walk *walk)
{
	struct sandbox_ref ref = walk->ref;
	add(palette, (struct palette_choice){.place.sandbox = ref},
	    (struct menu_item){place_text(app, &ref, NULL).text,
	                       sandbox_state_name(walk->sandbox->state)});
	struct job_listing listing = inventory_jobs(app_inventory(app), &ref);
	for (size_t i = 0; i < listing.count; i++) {
		const struct job *job = &listing.jobs[i];
		struct ref_text target = place_text(app, &ref, job_label(job).text);
		struct short_text state = job->exited ? exit_text(job->exit) : job_program(job);
		add(palette,
		    (struct palette_choice){.place = job_ref_make(&ref, job->kind, job->id)},
		    (struct menu_item){target.text, state.text});
	}
}

static void fill(struct modal *modal)
{
	struct app *app = modal->app;
	struct palette *palette = modal->context;
	palette->count = 0;
	strv_finish(&palette->texts);
	for (const struct command *const *each = keymap_commands(app_keymap(app)); *each; each++) {
		if (!text_equals((*each)->name, "palette"))
			add_command(app, palette, *each);
	}
	for (struct sandbox_walk walk = {0}; sandbox_walk_next(app, &walk);)
		add_sandbox(app, palette, &walk);
	menu_set_items(modal->dialog, palette->items, palette->count);
}

/* Whether the text is commands with arguments, although it may also match an item. */
static bool is_line(struct app *app, const char *text)
{
	struct chain chain = {0};
	bool valid = chain_add(&chain, keymap_commands(app_keymap(app)), span_of(text), NULL,
	                       &(struct error){0});
	struct span trimmed = span_trim(span_of(text));
	chain_finish(&chain);
	return valid && memchr(trimmed.data, ' ', trimmed.length);
}

static bool on_chosen(struct modal *modal)
{
	const struct palette *palette = modal->context;
	const char *typed = menu_typed(modal->dialog);
	if (menu_choice(modal->dialog) == LIST_NO_ITEM || is_line(modal->app, typed)) {
		run_soon(modal->app, typed);
		return true;
	}
	const struct palette_choice *choice = &palette->choices[menu_choice(modal->dialog)];
	if (choice->command)
		run_soon(modal->app, choice->command->name);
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

static void open_palette(struct command_run *run)
{
	struct menu_spec spec = {
		.title = "Commands, sandboxes and sessions", .picker = true, .takes_words = true};
	struct modal *modal = run_open(run, menu_create(&spec), on_chosen);
	modal->context = scope_alloc(modal->scope, sizeof(struct palette));
	scope_on_destroy(modal->scope, release, modal->context);
	modal->refresh = fill;
	modal->lists_every_job = true;
	fill(modal);
}

static const struct command commands[] = {
	{"palette", ":", "Find a command, sandbox or session", open_palette, .hint = "commands"},
};

static const struct command_table table = {"General", commands, COUNT_OF(commands)};

const struct feature palette_feature = {.tables = {&table}};
