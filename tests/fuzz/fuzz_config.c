/* The config file, with its profiles, commands and keys. */
#include "harness.h"
#include "proto/settings.h"
#include "store/config.h"
#include "store/profiles.h"
#include "tui/keys/keymap.h"
#include "tui/shell/tui.h"

static void apply_profiles(const struct config *config)
{
	struct sandbox_settings settings = {0};
	struct strv names = {0};
	struct error error;
	profiles_list(config, &names);
	for (size_t i = 0; i < names.count; i++)
		if (!profile_apply(config, names.items[i], &settings, &error) ||
		    !sandbox_settings_check(&settings, &error))
			check_error(&error);
	sandbox_settings_finish(&settings);
	strv_finish(&names);
}

void fuzz_config(struct span input)
{
	struct config *config = config_parse("config", input);
	struct keymap *keymap = tui_keymap_create();
	keymap_load(keymap, config);
	keymap_destroy(keymap);
	apply_profiles(config);
	for (size_t i = 0; i < config->problem_count; i++) {
		CHECK(is_printable(config->problems[i].text));
		CHECK(i == 0 || config->problems[i - 1].line <= config->problems[i].line);
	}
	CHECK(config->scrollback >= 0);
	config_destroy(config);
}
