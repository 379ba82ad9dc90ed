#include "tui/features/files/draft.h"

#include <errno.h>
#include <stdlib.h>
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

unsigned draft_snapshot_mode(unsigned mode)
{
	return (mode & ACCESSPERMS) | S_IRUSR;
}

void draft_take_snapshot(struct editor_draft *draft, unsigned mode, snapshot_done *done,
                         void *context)
{
	static const struct work_type type = {copy_and_digest, report_snapshot, release_snapshot};
	struct snapshot_job *job = xmalloc(sizeof(*job));
	*job = (struct snapshot_job){xstrdup(draft->path), xstrdup(draft->snapshot),
	                             draft_snapshot_mode(mode), done};
	work_start(draft->scope, &type, job, context);
}

/* Editors also write swap files and backups in the folder, which are no save. */
static void on_seen(void *context, const struct error *error, const struct entry *file)
{
	struct editor_draft *draft = context;
	if (error || file->type == ENTRY_MISSING ||
	    (file->size == draft->size && file->modified_ms == draft->modified_ms))
		return;
	draft->size = file->size;
	draft->modified_ms = file->modified_ms;
	draft->saved(draft->context);
}

static void on_settled(void *context)
{
	struct editor_draft *draft = context;
	place_stat(draft->scope, &(struct place){.path = draft->path}, on_seen, draft);
}

static void on_folder_changed(void *context)
{
	struct editor_draft *draft = context;
	loop_timer_start(draft->settling, SETTLE_MS);
}

static void remove_folder(void *path, const struct work *work)
{
	struct error ignored;
	tree_remove(path, &ignored);
}

static void release(void *context)
{
	static const struct work_type type = {remove_folder, .release = free};
	struct editor_draft *draft = context;
	char *folder = path_dirname(draft->keep ? draft->snapshot : draft->path);
	work_start(loop_scope(scope_loop(draft->scope)), &type, folder, NULL);
}

struct folder_job {
	char name[LONGEST_NAME];
	char *folder, *outbox; /* a template for mkdtemp at first; and NULL until it is made */
	int failure;
};

/* The draft and its snapshot have the same name, which the queue shows, and so a folder each. */
static void make_folders(void *context, const struct work *work)
{
	struct folder_job *job = context;
	if (mkdtemp(job->folder))
		job->outbox = path_join(job->folder, job->name[0] == '.' ? "outbox" : ".outbox");
	if (!job->outbox || mkdir(job->outbox, S_IRWXU) != 0)
		job->failure = errno;
}

static void on_folders_made(void *context, void *finished)
{
	struct editor_draft *draft = context;
	const struct folder_job *job = finished;
	struct error error;
	if (job->failure) {
		error_set_errno(&error, job->failure, "cannot make the folder %s", job->folder);
		draft->ready(draft->context, &error);
		return;
	}
	draft->path = path_join(job->folder, job->name);
	draft->snapshot = path_join(job->outbox, job->name);
	scope_on_destroy(draft->scope, free, draft->path);
	scope_on_destroy(draft->scope, free, draft->snapshot);
	scope_on_destroy(draft->scope, release, draft);
	draft->settling = loop_timer_create(draft->scope, on_settled, draft);
	/* If the folder cannot be watched, the last save is still uploaded when the editor ends. */
	folder_watch(draft->scope, job->folder, on_folder_changed, draft);
	draft->ready(draft->context, NULL);
}

static void release_folder_job(void *context)
{
	struct folder_job *job = context;
	free(job->folder);
	free(job->outbox);
	free(job);
}

struct editor_draft *draft_create(struct scope *scope, const char *name, backend_done *ready,
                                  scope_callback saved, void *context)
{
	static const struct work_type type = {make_folders, on_folders_made, release_folder_job};
	struct editor_draft *draft = scope_alloc(scope, sizeof(*draft));
	*draft = (struct editor_draft){
		.scope = scope, .ready = ready, .saved = saved, .context = context};
	const char *temporary = getenv("TMPDIR");
	struct folder_job *job = xcalloc(1, sizeof(*job));
	job->folder = path_join(temporary && *temporary == '/' ? temporary : "/tmp",
	                        "dunemux-edit-XXXXXX");
	text_copy_printable(job->name, sizeof(job->name), span_of(name));
	work_start(scope, &type, job, draft);
	return draft;
}
