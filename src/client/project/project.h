/* What `dunemux PATH` and the TUI's new-sandbox dialog share. Nothing here touches a file. */
#pragma once

#include "client/core/client.h"

/* "." or "..", or anything with a slash or a leading ~: no command or sandbox has such a name. */
bool project_is_path(const char *word);
/* ERROR_USAGE if the full path holds the home, which nobody means as a project. */
bool project_check(const char *folder, struct error *error);
/* For its sandbox: the folder's name, with "-2" and so on from the second `attempt`. To free. */
NEVER_NULL char *project_sandbox_name(const char *folder, unsigned attempt);
/* Whether [profile.default] gives a sandbox any way out. */
bool project_has_usual_network(const struct client *client);
/* Whether there is no [profile.default] yet, so that `setup` is worth offering. */
bool project_lacks_setup(const struct client *client);
