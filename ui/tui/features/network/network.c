/* Showing the connections that a sandbox was refused, and allowing their hosts. */
#include <inttypes.h>

#include "base/clock.h"
#include "client/manage/manage.h"
#include "client/network/traffic_watch.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"

extern const struct feature network_feature;

enum {
	MOST_WATCHED = 64,
	MOST_CHOICES = 200,
	/* A program that keeps trying would otherwise keep a notice on screen. */
	NOTICE_PAUSE_MS = 5000,
	SAME_HOST_PAUSE_MS = 60000,
};

struct watched_sandbox {
	struct app *app;
	struct scope *scope; /* NULL in a place that is not used */
	struct sandbox_ref sandbox;
	bool is_wanted;
	struct host_text refused; /* the latest, until the user has looked at the list */
	struct host_text noticed;
	uint64_t noticed_ms;
};

struct network_state {
	struct watched_sandbox watched[MOST_WATCHED];
};

/* With NULL, finds a place that is not used. */
static struct watched_sandbox *find(const struct app *app, const struct sandbox_ref *sandbox)
{
	struct network_state *state = app_state(app, &network_feature);
	for (struct watched_sandbox *each = state->watched; each < state->watched + MOST_WATCHED;
	     each++)
		if (sandbox ? each->scope && sandbox_ref_equals(&each->sandbox, sandbox)
		            : !each->scope)
			return each;
	return NULL;
}

static void on_seen(void *context, const struct traffic *traffic, uint64_t added)
{
	struct watched_sandbox *watched = context;
	struct app *app = watched->app;
	if (traffic->allowed || (!traffic->remedy.text[0] && !traffic->problem[0]))
		return;
	struct host_text host = watched->refused = host_rule_for(traffic->host, traffic->port);
	app_redraw(app);
	bool is_same = text_equals(host.text, watched->noticed.text);
	if (watched->noticed.text[0] &&
	    app_now(app) - watched->noticed_ms < (is_same ? SAME_HOST_PAUSE_MS : NOTICE_PAUSE_MS))
		return;
	watched->noticed = host;
	watched->noticed_ms = app_now(app);
	struct ref_text place = place_text(app, &watched->sandbox, NULL);
	if (traffic->problem[0])
		notice_show(app, TONE_WARNING, "%s was refused %s: %s", place.text, host.text,
		            traffic->problem);
	else
		notice_show(app, TONE_WARNING, "%s was refused %s: %s allows it", place.text,
		            host.text, keymap_chord(app_keymap(app), "allow-host").text);
}

/* Every running sandbox with an allow-list is watched, whether or not it is on screen. */
static void follow_sandboxes(struct app *app)
{
	struct network_state *state = app_state(app, &network_feature);
	if (app_options(app)->read_only)
		return;
	for (struct sandbox_walk walk = {0}; sandbox_walk_next(app, &walk);) {
		struct watched_sandbox *watched = find(app, &walk.ref);
		if (walk.sandbox->state != SANDBOX_RUNNING ||
		    !sandbox_has_gateway(&walk.sandbox->settings))
			continue;
		if (!watched && (watched = find(app, NULL))) {
			*watched = (struct watched_sandbox){app, scope_create(app_scope(app)),
			                                    walk.ref};
			traffic_watch_start(app_client(app), watched->scope, &walk.ref,
			                    clock_wall_ms() - NOTICE_PAUSE_MS, on_seen, watched);
		}
		if (watched)
			watched->is_wanted = true;
	}
	for (struct watched_sandbox *each = state->watched; each < state->watched + MOST_WATCHED;
	     each++) {
		if (!each->is_wanted) {
			scope_destroy(each->scope);
			each->scope = NULL;
		}
		each->is_wanted = false;
	}
}

static void describe(const struct view *view, struct status_text *out)
{
	const struct watched_sandbox *watched = find(view->app, &view->subject.sandbox);
	if (!watched || !watched->refused.text[0])
		return;
	out->style = tone_style(app_theme(view->app), TONE_WARNING);
	snprintf(out->text, sizeof(out->text), "refused");
	snprintf(out->extra, sizeof(out->extra), " %.200s", watched->refused.text);
}

static void on_changed(void *context, const struct error *error, const struct sandbox *sandbox)
{
	run_done(context, error);
}

static void allow(struct command_run *run, const char *host)
{
	struct settings_edit edit = {0};
	struct error error;
	if (setting_parse(setting_named("allow-host"), host, &edit.set, &error))
		client_change_sandbox(
			app_client(run->app), run->scope, &run->subject.sandbox, &edit, on_changed,
			run_wait(run,
		                 run_format(run, "%s may now reach %s",
		                            place_text(run->app, &run->subject.sandbox, NULL).text,
		                            host)));
	else
		run_fail(run, &error);
	settings_edit_finish(&edit);
}

static bool on_chosen(struct modal *modal)
{
	if (menu_word(modal->dialog)[0])
		allow(modal->run, menu_word(modal->dialog));
	else
		run_ask(modal->run, &(struct prompt_spec){"Allow a host", "HOST, or HOST:PORT"});
	return true;
}

static const char *detail_of(struct command_run *run, const struct traffic *traffic)
{
	if (traffic->problem[0])
		return run_format(run, "private, for %s", traffic->host);
	return run_format(run, "refused %" PRIu64 " time%s", traffic->count,
	                  traffic->count == 1 ? "" : "s");
}

static void offer(struct command_run *run, const struct traffic *traffic, struct menu_item *choices,
                  struct strv *offered)
{
	const char *host = traffic->remedy.text;
	if (!host[0] || offered->count == MOST_CHOICES || strv_contains(offered, host))
		return;
	choices[offered->count] = (struct menu_item){host, detail_of(run, traffic), .word = host};
	strv_push(offered, host);
}

/*
 * The key opens a list that then stands still, and does not allow the latest refusal outright: the
 * sandbox could make another between the notice and the key.
 */
static void on_listed(void *context, const struct error *error, const struct traffic *items,
                      size_t count)
{
	struct command_run *run = context;
	if (!error) {
		struct menu_item choices[MOST_CHOICES + 1];
		struct strv offered = {0};
		/* The one that the notice named comes first, and then the latest. */
		const struct watched_sandbox *watched = find(run->app, &run->subject.sandbox);
		for (size_t i = 0; watched && i < count; i++)
			if (text_equals(host_rule_for(items[i].host, items[i].port).text,
			                watched->noticed.text))
				offer(run, &items[i], choices, &offered);
		while (count-- > 0)
			offer(run, &items[count], choices, &offered);
		choices[offered.count] = (struct menu_item){"Another host…", .word = ""};
		const char *title =
			run_format(run, "Let %s reach",
		                   place_text(run->app, &run->subject.sandbox, NULL).text);
		run_open(run,
		         menu_create(&(struct menu_spec){title, NULL, choices, offered.count + 1}),
		         on_chosen);
		strv_finish(&offered);
	}
	run_done(run, error);
}

static void allow_host(struct command_run *run)
{
	const struct sandbox_ref *sandbox = &run->subject.sandbox;
	struct watched_sandbox *watched = find(run->app, sandbox);
	const char *host = run_operand(run);
	struct backend *backend = run_endpoint(run, sandbox->endpoint);
	if (watched)
		watched->refused.text[0] = '\0';
	if (backend && host) {
		allow(run, host);
	} else if (backend) {
		backend_list_traffic(backend, run->scope, sandbox->name, on_listed,
		                     run_wait(run, NULL));
	}
}

static const struct command commands[] = {
	{"allow-host", "A", "Allow a host that the sandbox was refused", allow_host, 0,
         NEEDS_WRITING | NEEDS_SANDBOX, .operands = "[HOST]", .max_operands = 1},
};

static const struct command_table table = {"Processes and ports", commands, COUNT_OF(commands)};

const struct feature network_feature = {
	.tables = {&table},
	.status = {{"refused", describe, 4, 6}},
	.state_size = sizeof(struct network_state),
	.refresh = follow_sandboxes,
};
