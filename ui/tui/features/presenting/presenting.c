/* Presenter mode, and showing the keys that are pressed. */
#include <stdio.h>

#include "client/attachment/attachment.h"
#include "client/rewind/journal.h"
#include "tui/core/run.h"
#include "tui/features/presenting/keycast.h"

extern const struct feature presenting_feature;

/* It points to NULL while keys are not shown. */
static struct keycast **keycast_of(const struct app *app)
{
	return app_state(app, &presenting_feature);
}

static void toggle_presenting(struct command_run *run)
{
	struct app *app = run->app;
	app_screen(app)->discreet = !app_screen(app)->discreet;
	app_screen(app)->panel_focused = false;
	for (size_t i = 0; i < app_workspace(app)->pane_count; i++) {
		struct attachment *attachment = app_workspace(app)->panes[i].view->attachment;
		if (attachment && journal_recording(attachment_journal(attachment)))
			journal_mark(attachment_journal(attachment), app_screen(app)->discreet
			                                                     ? "presentation begins"
			                                                     : "presentation ends");
	}
	if (app_screen(app)->discreet) {
		notice_show(app, TONE_PLAIN, "Presenting; %s shows keys",
		            keymap_chord(app_keymap(app), "show-keys").text);
	} else {
		keycast_destroy(*keycast_of(app));
		*keycast_of(app) = NULL;
	}
}

static void toggle_keys(struct command_run *run)
{
	struct keycast **keycast = keycast_of(run->app);
	notice_show(run->app, TONE_PLAIN, "Keys are %s", *keycast ? "hidden" : "shown");
	struct keycast *old = *keycast;
	*keycast = old ? NULL : keycast_create(run->app);
	keycast_destroy(old);
}

static void on_key(struct app *app, struct key key, bool is_command)
{
	struct keycast *keycast = *keycast_of(app);
	if (keycast && is_command)
		keycast_command(keycast, key);
	else if (keycast)
		keycast_typed(keycast, app_focused_view(app), key);
}

static void describe_keys(const struct view *view, struct status_text *out)
{
	struct keycast *keycast = *keycast_of(view->app);
	const char *keys = keycast ? keycast_text(keycast) : "";
	out->style = app_theme(view->app)->badge;
	if (keys[0])
		snprintf(out->text, sizeof(out->text), " %s ", keys);
}

static const struct command commands[] = {
	{"present", "D", "Turn presenter mode on or off", toggle_presenting},
	{"show-keys", "K", "Show or hide the keys being pressed", toggle_keys},
};

static const struct command_table table = {"Teaching", commands, COUNT_OF(commands)};

const struct feature presenting_feature = {
	.tables = {&table},
	.status = {{"keys", describe_keys}},
	.state_size = sizeof(struct keycast *),
	.key_pressed = on_key,
};
