#include "tui/core/settings.h"

#include "client/core/client.h"
#include "tui/core/app.h"
#include "tui/features/copy/copy_keys.h"
#include "tui/keys/keymap.h"

enum {
	PROBLEMS_SHOWN = 4
};

static void show_problems(struct app *app, const struct config *config)
{
	struct buffer text = {0};
	for (size_t i = 0; i < config->problem_count && i < PROBLEMS_SHOWN; i++)
		buffer_printf(&text, "%s%s", i ? "\n" : "", config->problems[i].text);
	if (config->problem_count > PROBLEMS_SHOWN)
		buffer_printf(&text, "\nand %zu more", config->problem_count - PROBLEMS_SHOWN);
	notice_show(app, TONE_DANGER, "%s", buffer_text(&text));
	buffer_finish(&text);
}

void app_settings_apply(struct app *app)
{
	struct config *config = client_config(app->client);
	keymap_destroy(app->keymap);
	app->keymap = keymap_create(config);
	if (app->copy_keys)
		copy_keys_reload(app->copy_keys, config);
	else
		app->copy_keys = copy_keys_create(config);
	app->mouse = config->mouse;
	app_settings_apply_theme(app);
	if (config->problem_count > 0)
		show_problems(app, config);
}

void app_settings_apply_theme(struct app *app)
{
	const struct config *config = client_config(app->client);
	bool ascii = config->borders == BORDERS_ASCII ||
	             (config->borders == BORDERS_AUTO && !tty_has_unicode(app->tty));
	app->theme = theme_make(config->theme, tty_palette(app->tty), ascii);
	app_refresh(app);
}

void app_settings_reload(struct app *app)
{
	struct config *config = config_load(app->options.config_path);
	client_replace_config(app->client, config);
	notice_show(app, TONE_GOOD, "Reloaded %s", config->path);
	app_settings_apply(app);
}

void app_settings_finish(struct app *app)
{
	keymap_destroy(app->keymap);
	copy_keys_destroy(app->copy_keys);
}
