#include "tui/features/yield/yield.h"

#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "loop/loop.h"
#include "tui/core/job_text.h"
#include "tui/core/run.h"

extern const struct feature yield_feature;

enum {
	HAND_BACK_MS = 2000
};

/* The last key that a program was given. */
struct yielded_key {
	struct job_ref job;
	struct key key;
	uint64_t until_ms; /* 0 once it has been handed back, or other keys have followed it */
};

static bool is_listed(const struct strv *names, struct key key)
{
	for (size_t i = 0; i < names->count; i++) {
		struct key listed;
		if (key_parse(names->items[i], &listed) &&
		    (key_equals(listed, key) || key_equals(listed, key_fallback(key))))
			return true;
	}
	return false;
}

bool yield_offer(struct app *app, struct key key)
{
	const struct config *config = client_config(app_client(app));
	const struct view *view = app_subject_view(app);
	const struct job *job = inventory_find_job(app_inventory(app), &view->subject);
	if (!is_listed(&config->yield.words, key) || !view->attachment || view->above || !job ||
	    job->exited || !strv_contains(&config->yield_to.words, job_program(job).text))
		return false;
	struct yielded_key *yielded = app_state(app, &yield_feature);
	*yielded = (struct yielded_key){view->subject, key, app_now(app) + HAND_BACK_MS};
	return true;
}

static void run_command(void *app)
{
	const struct yielded_key *yielded = app_state(app, &yield_feature);
	const struct command *command = keymap_find(app_keymap(app), &keys_direct, yielded->key);
	if (command && !modal_top(app))
		run_now(app, command->name);
}

bool yield_take_back(struct view *view)
{
	struct app *app = view->app;
	struct yielded_key *yielded = app_state(app, &yield_feature);
	if (app_now(app) >= yielded->until_ms || view != app_subject_view(app) ||
	    !job_ref_equals(&view->subject, &yielded->job))
		return false;
	yielded->until_ms = 0;
	loop_defer(app_scope(app), run_command, app);
	return true;
}

/* A bell after some other key is that key's. */
static void on_key(struct app *app, struct key key, bool is_command)
{
	struct yielded_key *yielded = app_state(app, &yield_feature);
	if (!key_equals(key, yielded->key))
		yielded->until_ms = 0;
}

const struct feature yield_feature = {.state_size = sizeof(struct yielded_key),
                                      .key_pressed = on_key};
