#include "tui/features/files/draft.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "local/system/remove_tree.h"
#include "loop/folder_watch.h"
#include "loop/loop.h"
#include "loop/work.h"

enum {
	LONGEST_NAME = 200,
	/* A save is many writes, and is taken to be over after this much silence. */
	SETTLE_MS = 100,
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

void draft_take_snapshot(struct editor_draft *draft, unsigned mode, snapshot_done *done,
                         void *context)
{
	static const struct work_type type = {copy_and_digest, report_snapshot, release_snapshot};
	struct snapshot_job *job = xmalloc(sizeof(*job));
	*job = (struct snapshot_job){xstrdup(draft->path), xstrdup(draft->snapshot),
	                             (mode & (S_IRWXU | S_IRWXG | S_IRWXO)) | S_IRUSR, done};
	work_start(draft->scope, &type, job, context);
}

static bool is_same_version(const struct stat *one, const struct stat *other)
{
	return one->st_ino == other->st_ino && one->st_size == other->st_size &&
	       one->st_mtim.tv_sec == other->st_mtim.tv_sec &&
	       one->st_mtim.tv_nsec == other->st_mtim.tv_nsec;
}

/* Editors also write swap files and backups in the folder, which are no save. */
static void on_settled(void *context)
{
	struct editor_draft *draft = context;
	struct stat status;
	if (stat(draft->path, &status) != 0 || is_same_version(&status, &draft->last_seen))
		return;
	draft->last_seen = status;
	draft->saved(draft->context);
}

static void on_folder_changed(void *context)
{
	struct editor_draft *draft = context;
	loop_timer_start(draft->settling, SETTLE_MS);
}

static void release(void *context)
{
	struct editor_draft *draft = context;
	struct error ignored;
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

struct editor_draft *draft_create(struct scope *scope, const char *name, scope_callback saved,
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
	struct editor_draft *draft = scope_alloc(scope, sizeof(*draft));
	*draft = (struct editor_draft){.scope = scope, .saved = saved, .context = context};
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
	draft->settling = loop_timer_create(scope, on_settled, draft);
	/* If the folder cannot be watched, the last save is still uploaded when the editor ends. */
	folder_watch(scope, draft->folder, on_folder_changed, draft);
	return draft;
}
