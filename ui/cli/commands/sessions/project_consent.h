/* What a project's .dunemux file asks for, and the user's consent to it. */
#pragma once

#include "cli/invocation.h"
#include "command/chain.h"
#include "store/project_file.h"

/* Starts zero-filled, but for the first three fields. */
struct project_wishes {
	const char *folder;
	const struct backend *backend;
	const struct sandbox *sandbox; /* the project's, or NULL if it has none yet */

	struct project_file file; /* less the settings that the endpoint does not take */
	struct chain layout;
	bool layout_is_own; /* the user's, which may use any command */
	bool changed;       /* since the user last agreed to it */
};

/* Reads the file, if any, and asks for consent unless that has been given to this very text. */
bool project_wishes_read(struct invocation *invocation, struct project_wishes *wishes,
                         struct error *error);
/* Passes a change on to the sandbox, if there is one, and remembers the consent. */
bool project_wishes_grant(struct invocation *invocation, const struct project_wishes *wishes,
                          struct error *error);
/* Takes the layout from the user's own file instead. */
bool project_wishes_use_layout(struct invocation *invocation, struct project_wishes *wishes,
                               const char *path, struct error *error);
void project_wishes_finish(struct project_wishes *wishes);
