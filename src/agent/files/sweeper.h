/* Clears away the temporary files of uploads that nobody has come back to for a day. */
#pragma once

#include <dirent.h>

#include "server/events.h"

struct sweeper {
	struct server_timer *timer;
	DIR *folder; /* NULL while idle */
	char *last_path;
	uint64_t last_ms;
};

void sweeper_init(struct sweeper *sweeper, struct server *server);
void sweeper_finish(struct sweeper *sweeper);
/* Goes through `folder` between turns of the loop, unless it is busy or has lately done so. */
void sweeper_visit(struct sweeper *sweeper, const char *folder);
