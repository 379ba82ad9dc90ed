/* The config's [profile.NAME] sections: sandbox settings under a name. */
#pragma once

#include "base/error.h"
#include "store/config.h"
#include "store/config_syntax.h"

struct sandbox_settings;

#define DEFAULT_PROFILE "default"

void profiles_list(const struct config *config, struct strv *names);
/* Borrowed from the config; NULL if there is no such section. */
const struct sandbox_settings *profile_settings(const struct config *config, const char *name);
/*
 * Puts the profile beneath `settings`, which own their strings and win wherever the two disagree.
 * ERROR_USAGE if there is no such section.
 */
bool profile_apply(const struct config *config, const char *name, struct sandbox_settings *settings,
                   struct error *error);
/* Whether that profile, if any, says `setting = off`. */
bool profile_turns_off(const struct config *config, const char *name, const char *setting);
/* Adds NAME = VALUE lines to [profile.default], and keeps all else in the file. It blocks. */
bool profile_append_to_file(const char *path, const struct strv *lines, struct error *error);

/* For the reader of the config. NULL if there are too many. */
struct profile *profile_enter(struct config *config, const char *name);
bool profile_read_line(struct profile *profile, const struct config_line *line,
                       struct error *error);
/* The same for a line that is no switch, into settings that are no profile's. */
bool settings_read_line(struct sandbox_settings *settings, const struct config_line *line,
                        struct error *error);
void profiles_destroy(struct profile *first);
