#include "tui/files/draft.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "local/tree.h"
#include "net/loop.h"
#include "net/work.h"

enum {
	LONGEST_NAME = 200
};

struct snapshot_job {
	char *from, *to;
	unsigned mode;
	snapshot_done *done;
	bool taken;
	struct error error;
	char checksum[CHECKSUM_SIZE];
};

static void copy_and_digest(void *context, const struct work *work)
{
	struct snapshot_job *job = context;
	struct buffer contents = {0};
	job->taken = file_read(job->from, DRAFT_MAX_SIZE, &contents, &job->error) &&
	             file_replace(job->to, buffer_span(&contents), job->mode, &job->error);
	digest_of(buffer_span(&contents), job->checksum);
	buffer_finish(&contents);
}

static void report_snapshot(void *context, void *finished)
{
	struct snapshot_job *job = finished;
	job->done(context, job->taken ? NULL : &job->error, job->checksum);
}

static void release_snapshot(void *context)
{
	struct snapshot_job *job = context;
	free(job->from);
	free(job->to);
	free(job);
}

void draft_take_snapshot(struct draft *draft, unsigned mode, snapshot_done *done, void *context)
{
	static const struct work_type type = {copy_and_digest, report_snapshot, release_snapshot};
	struct snapshot_job *job = xmalloc(sizeof(*job));
	*job = (struct snapshot_job){xstrdup(draft->path), xstrdup(draft->snapshot),
	                             (mode & ACCESSPERMS) | S_IRUSR, done};
	work_start(draft->scope, &type, job, context);
}

/* Editors save by writing in place or by renaming, and write swap files beside: only ours counts.
 */
static void on_folder_event(void *context, unsigned events)
{
	struct draft *draft = context;
	_Alignas(struct inotify_event) char bytes[4096];
	const char *name = strrchr(draft->path, '/') + 1;
	bool saved = false;
	ssize_t length = read(draft->watch_fd, bytes, sizeof(bytes));
	for (ssize_t at = 0; at < length;) {
		const struct inotify_event *event = (const void *)&bytes[at];
		saved |= event->len == 0 || text_equals(event->name, name);
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	if (saved)
		draft->saved(draft->context);
}

static void release(void *context)
{
	struct draft *draft = context;
	struct error ignored;
	if (draft->watch_fd >= 0)
		close(draft->watch_fd);
	if (draft->keep)
		unlink(draft->snapshot);
	else
		tree_remove(draft->folder, &ignored);
}

static const char *keep_joined(struct scope *scope, const char *folder, const char *name)
{
	char *path = path_join(folder, name);
	const char *kept = scope_strdup(scope, path);
	free(path);
	return kept;
}

/* Without inotify, saves are still uploaded when the editor ends. */
static void watch_for_saves(struct draft *draft)
{
	draft->watch_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (draft->watch_fd >= 0 &&
	    inotify_add_watch(draft->watch_fd, draft->folder, IN_CLOSE_WRITE | IN_MOVED_TO) >= 0)
		loop_watch_set(
			loop_watch_create(draft->scope, draft->watch_fd, on_folder_event, draft),
			LOOP_READABLE);
}

struct draft *draft_create(struct scope *scope, const char *name, scope_callback saved,
                           void *context, struct error *error)
{
	const char *temporary = getenv("TMPDIR");
	temporary = temporary && *temporary == '/' ? temporary : "/tmp";
	char *folder = path_join(temporary, "dunemux-edit-XXXXXX");
	if (!mkdtemp(folder)) {
		error_set_errno(error, errno, "cannot make a folder in %s", temporary);
		free(folder);
		return NULL;
	}
	struct draft *draft = scope_alloc(scope, sizeof(*draft));
	*draft = (struct draft){.scope = scope, .saved = saved, .context = context};
	draft->folder = scope_strdup(scope, folder);
	free(folder);

	/* The two have the same name, which the queue shows, and so need a folder each. */
	char printable[LONGEST_NAME];
	text_copy_printable(printable, sizeof(printable), span_of(name));
	const char *outbox =
		keep_joined(scope, draft->folder, printable[0] == '.' ? "outbox" : ".outbox");
	mkdir(outbox, S_IRWXU);
	draft->path = keep_joined(scope, draft->folder, printable);
	draft->snapshot = keep_joined(scope, outbox, printable);
	scope_on_destroy(scope, release, draft);
	watch_for_saves(draft);
	return draft;
}
