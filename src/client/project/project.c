#include "client/project/project.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "proto/settings_edit.h"
#include "proto/target.h"
#include "store/profiles.h"

enum {
	STEM_LIMIT = 24
};

bool project_is_path(const char *word)
{
	return text_equals(word, ".") || text_equals(word, "..") || word[0] == '~' ||
	       strchr(word, '/');
}

bool project_check(const char *folder, struct error *error)
{
	char *home = path_absolute("~");
	bool holds_home = path_within(home, folder);
	free(home);
	if (!holds_home)
		return true;
	error_set(error, ERROR_USAGE, "%s is no project: it holds all of your home", folder);
	return error_advise(error, "name a project's folder");
}

char *project_sandbox_name(const char *folder, unsigned attempt)
{
	char *last = path_basename(folder);
	struct buffer name = {0};
	bool after_gap = false;
	for (const unsigned char *at = (unsigned char *)last; *at && name.length < STEM_LIMIT;
	     at++) {
		bool is_plain = *at < 0x80 && isalnum(*at);
		if (is_plain)
			buffer_printf(&name, "%s%c", after_gap && name.length > 0 ? "-" : "",
			              tolower(*at));
		after_gap = !is_plain;
	}
	free(last);
	if (!sandbox_name_check(buffer_text(&name), &(struct error){0})) {
		buffer_truncate(&name, 0);
		buffer_append_text(&name, "project");
	}
	if (attempt > 1)
		buffer_printf(&name, "-%u", attempt);
	return buffer_take(&name);
}

bool project_has_usual_network(const struct client *client)
{
	const struct sandbox_settings *usual =
		profile_settings(client_config(client), DEFAULT_PROFILE);
	return usual && settings_lead_out(usual);
}

bool project_lacks_setup(const struct client *client)
{
	return !profile_settings(client_config(client), DEFAULT_PROFILE);
}
