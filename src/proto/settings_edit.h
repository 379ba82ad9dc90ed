/* A change to a sandbox's settings, as `set` asks for one. */
#pragma once

#include "proto/settings.h"

struct settings_edit {
	struct strv unset; /* NAME, or NAME=VALUE for one item of a list; these come first */
	bool no_network;   /* takes away every way out */
	struct sandbox_settings set;
	bool restart; /* a running sandbox may be restarted for it */
};

struct settings_edit settings_edit_clone(const struct settings_edit *edit);
void settings_edit_finish(struct settings_edit *edit);

/* ERROR_USAGE if it names what is not there to unset. `settings` may then be half changed. */
bool settings_edit_apply(const struct settings_edit *edit, struct sandbox_settings *settings,
                         struct error *error);
/* Merges `earlier` beneath `settings`, leaving out what cannot go with them. */
void settings_put_beneath(struct sandbox_settings *settings,
                          const struct sandbox_settings *earlier);
/* Whether they give a sandbox any way out. */
bool settings_lead_out(const struct sandbox_settings *settings);
/* For a name that is no setting's: false, with ERROR_USAGE and a suggestion. */
bool setting_refuse_name(const char *name, struct error *error);
/* The first setting that differs between the two and can change only in that way; or NULL. */
const struct setting *settings_find_change(const struct sandbox_settings *before,
                                           const struct sandbox_settings *after,
                                           enum setting_change change);
