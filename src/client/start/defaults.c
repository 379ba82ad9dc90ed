#include "client/start/defaults.h"

#include "backend/sandboxes.h"
#include "store/profiles.h"

void defaults_apply(const struct client *client, const struct backend *backend, const char *chosen,
                    struct sandbox_settings *settings, struct strv *passed_over)
{
	const struct config *config = client_config(client);
	const struct sandbox_settings *all = profile_settings(config, DEFAULT_PROFILE);
	if (!all)
		return;
	struct sandbox_settings usable = sandbox_settings_clone(all);
	for (const struct setting *setting = setting_table; setting->name; setting++) {
		bool honoured = backend_honours(backend, setting);
		if (!honoured && setting_is_set(setting, all))
			strv_push(passed_over, setting->name);
		if (!honoured || profile_turns_off(config, chosen, setting->name))
			setting_clear(setting, &usable);
	}
	settings_put_beneath(settings, &usable);
	sandbox_settings_finish(&usable);
}
