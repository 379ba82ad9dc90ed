/* Finding the user's tools and dotfiles, for `setup` to propose. It blocks, and runs nothing. */
#pragma once

#include "base/strv.h"

/* Full paths. */
struct found_tools {
	struct strv paths;
	struct strv withheld; /* those that seem to hold credentials */
	char *shell;          /* the user's, unless it is the one that sandboxes have anyway */
};

void tools_search(struct found_tools *found);
void found_tools_finish(struct found_tools *found);
