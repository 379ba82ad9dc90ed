/* The sandbox writes its home, so every step here is from a descriptor and follows no link. */
#include "local/launch/home_links.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "base/paths.h"
#include "local/launch/populate.h"
#include "local/system/path_set.h"

/*
 * The places of the links, each ending in a NUL. It lies in the home, so that it travels with a
 * snapshot. The format's version is in the name, so no release misreads or replaces a later one's.
 */
#define RECORD_NAME ".dunemux-links-1"

enum {
	RECORD_LIMIT = 1024 * 1024
};

/* The folder that holds `place`, or -1. */
static int open_parent(int home, const char *place, bool create)
{
	int folder = fcntl(home, F_DUPFD_CLOEXEC, 0);
	for (const char *slash; folder >= 0 && (slash = strchr(place, '/')); place = slash + 1) {
		char *name = xstrndup(place, (size_t)(slash - place));
		if (create)
			mkdirat(folder, name, 0755);
		int next = strcmp(name, "..") == 0
		                   ? -1
		                   : openat(folder, name,
		                            O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
		close(folder);
		folder = next;
		free(name);
	}
	return folder;
}

/* With `target` NULL it takes the link away. Nothing but a link is ever deleted or replaced. */
static void set_link(int home, const char *place, const char *target, bool is_ours)
{
	int folder = open_parent(home, place, target != NULL);
	if (folder < 0)
		return;
	char *name = path_basename(place), *kept = xasprintf("%s.before-with", name), byte;
	if (is_ours && readlinkat(folder, name, &byte, 1) > 0)
		unlinkat(folder, name, 0);
	if (target) {
		renameat2(folder, name, folder, kept, RENAME_NOREPLACE);
		if (symlinkat(target, folder, name) != 0)
			log_debug("local: cannot link ~/%s", place);
	} else {
		renameat2(folder, kept, folder, name, RENAME_NOREPLACE);
	}
	free(kept);
	free(name);
	close(folder);
}

static void read_record(int home, struct strv *places)
{
	int fd = openat(home, RECORD_NAME, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return;
	char *text = xcalloc(1, RECORD_LIMIT + 1);
	ssize_t length = read(fd, text, RECORD_LIMIT);
	for (ssize_t at = 0; at < length && text[at]; at += (ssize_t)strlen(text + at) + 1)
		strv_push(places, text + at);
	free(text);
	close(fd);
}

static void write_record(int home, const struct strv *places)
{
	unlinkat(home, RECORD_NAME, 0);
	int fd = places->count > 0
	                 ? openat(home, RECORD_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644)
	                 : -1;
	for (size_t i = 0; fd >= 0 && i < places->count; i++)
		write_all(fd, (struct span){places->items[i], strlen(places->items[i]) + 1});
	if (fd >= 0)
		close(fd);
}

void home_links_update(const char *home, const struct strv *shown)
{
	int fd = open(home, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return;
	char *ours = path_absolute("~"), *real = path_resolve_partly(ours);
	struct strv before = {0}, places = {0}, targets = {0};
	for (size_t i = 0; i < shown->count; i++) {
		const char *path = shown->items[i], *rest = path_within(path, ours);
		rest = rest ? rest : path_within(path, real);
		if (rest && rest[0] && !path_within(path, SANDBOX_HOME)) {
			strv_push(&places, rest + 1);
			strv_push(&targets, path);
		}
	}
	read_record(fd, &before);
	for (size_t i = 0; i < before.count; i++)
		if (!strv_contains(&places, before.items[i]))
			set_link(fd, before.items[i], NULL, true);
	write_record(fd, &places);
	for (size_t i = 0; i < places.count; i++)
		set_link(fd, places.items[i], targets.items[i],
		         strv_contains(&before, places.items[i]));
	strv_finish(&before);
	strv_finish(&places);
	strv_finish(&targets);
	free(real);
	free(ours);
	close(fd);
}
