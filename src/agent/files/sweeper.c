#include "agent/files/sweeper.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "tree/manifest.h"

enum {
	ABANDONED_AFTER_SECONDS = 24 * 60 * 60,
	REVISIT_AFTER_MS = 60 * 60 * 1000,
	ENTRIES_PER_SLICE = 1000,
};

static void remove_if_abandoned(int folder, const char *name)
{
	struct stat status;
	if (span_starts_with(span_of(name), TEMPORARY_PREFIX) &&
	    fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode) &&
	    status.st_mtime < time(NULL) - ABANDONED_AFTER_SECONDS)
		unlinkat(folder, name, 0);
}

static void sweep_slice(void *context)
{
	struct sweeper *sweeper = context;
	for (int i = 0; i < ENTRIES_PER_SLICE; i++) {
		const struct dirent *entry = readdir(sweeper->folder);
		if (!entry) {
			closedir(sweeper->folder);
			sweeper->folder = NULL;
			return;
		}
		remove_if_abandoned(dirfd(sweeper->folder), entry->d_name);
	}
	server_timer_start(sweeper->timer, 0);
}

void sweeper_init(struct sweeper *sweeper, struct server *server)
{
	*sweeper = (struct sweeper){server_timer_create(server, sweep_slice, sweeper)};
}

void sweeper_finish(struct sweeper *sweeper)
{
	server_timer_destroy(sweeper->timer);
	if (sweeper->folder)
		closedir(sweeper->folder);
	free(sweeper->last_path);
}

void sweeper_visit(struct sweeper *sweeper, const char *folder)
{
	uint64_t now = clock_monotonic_ms();
	if (sweeper->folder ||
	    (text_equals(folder, sweeper->last_path) && now - sweeper->last_ms < REVISIT_AFTER_MS))
		return;
	xstrset(&sweeper->last_path, folder);
	sweeper->last_ms = now;
	sweeper->folder = opendir(folder);
	if (sweeper->folder)
		server_timer_start(sweeper->timer, 0);
}
