#include "client/changes/sync.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "client/changes/merging.h"
#include "client/changes/store/tree_writer.h"
#include "client/changes/store/trees.h"
#include "tree/name.h"

struct sync_job {
	struct merge_job merge;
	bool is_watching;
	json_t *edited;
	char *top;
	struct strv folders;
	sync_done *done;
};

void sync_add_folder(json_t *folders, const char *name)
{
	if (json_object_get(folders, name))
		return;
	name_set_add(folders, name);
	char *parent = path_dirname(name);
	sync_add_folder(folders, parent);
	free(parent);
}

/* Reads the rules in the folders on the way down to `name`, and asks about each step. */
static bool is_ignored_now(struct copy_side *yours, struct git_rules *rules, json_t *entered,
                           const char *name, bool *ignored, struct error *error)
{
	struct listed_folder *folder = listing_parent(&yours->listing, name);
	if (strchr(name, '/') &&
	    (!is_ignored_now(yours, rules, entered, folder->name, ignored, error) || *ignored))
		return *ignored;
	if (!json_object_get(entered, folder->name) &&
	    !git_rules_read(rules, listing_entries(folder), error))
		return false;
	name_set_add(entered, folder->name);
	*ignored = ignore_rules_match(git_rules_found(rules), name,
	                              listing_folder(&yours->listing, name));
	return true;
}

/* A new file stays behind if the user has since told git to ignore it: it may be a secret. */
static bool hold_back_ignored(struct copy_side *yours, const struct file_changes *edits,
                              struct file_changes *held, json_t *touched, struct error *error)
{
	struct git_rules *rules = NULL;
	json_t *entered = json_object();
	bool sound = true;
	for (size_t i = 0; sound && i < edits->count; i++) {
		const struct file_change *edit = &edits->items[i];
		bool ignored = false;
		if (edit->kind == FILE_ADDED && listing_parent(&yours->listing, edit->path))
			sound = (rules ||
			         (rules = git_rules_create(yours->volume, yours->path, error))) &&
			        is_ignored_now(yours, rules, entered, edit->path, &ignored, error);
		if (ignored)
			file_changes_add(held, edit);
		else
			sync_add_folder(touched, edit->path);
	}
	json_decref(entered);
	git_rules_destroy(rules);
	return sound;
}

/*
 * After a save, only the folders that it touches are looked at in the sandbox. That misses a file
 * which was moved elsewhere there, and so a conflict is checked against all of them.
 */
static bool merge_edits(struct sync_job *self, const struct merge_step *step, const json_t *touched,
                        struct error *error)
{
	struct merge_job *merge = &self->merge;
	if (self->edited) {
		struct merge_step quick = *step;
		quick.scanned = touched;
		if (!copy_job_scan_awake(&merge->job, touched, error) ||
		    !merge_into(merge, &quick, error))
			return false;
		if (merge->result.conflicts.count == 0)
			return true;
		strv_finish(&merge->result.conflicts);
	}
	return copy_job_scan_awake(&merge->job, NULL, error) && merge_into(merge, step, error);
}

static bool is_base(const struct copy_job *job, const struct object_id *tree)
{
	struct object_id base = record_id(job->store.record, "base");
	return object_id_equals(&base, tree);
}

/* Whether each edit only gives new contents to a file that a remote sandbox was seen to have. */
static bool is_plain_save(struct sync_job *self, const struct file_changes *edits)
{
	struct copy_job *job = &self->merge.job;
	bool is_plain = self->edited && copy_job_reach(job, WAKE_NEVER, &(struct error){0}) &&
	                job->sandbox.volume && !job->sandbox.volume->is_local;
	for (size_t i = 0; is_plain && i < edits->count; i++) {
		const struct file_change *edit = &edits->items[i];
		const struct entry *listed = listing_find(side_listing(&job->sandbox), edit->path);
		is_plain = S_ISREG(edit->old_mode) && edit->new_mode == edit->old_mode && listed &&
		           listed->type == ENTRY_FILE;
	}
	return is_plain;
}

/* Looking first would cost two round trips, so that is done only if the sandbox refuses. */
static bool send_save(struct sync_job *self, const struct merge_step *step,
                      const struct file_changes *edits, const json_t *touched, struct error *error)
{
	struct merge_job *merge = &self->merge;
	if (merge_unseen(merge, step, edits, error))
		return true;
	return error->kind == ERROR_BUSY && merge_finish_unfinished(merge, error) &&
	       (is_base(&merge->job, &step->theirs) || merge_edits(self, step, touched, error));
}

/*
 * Many editors empty a file and then fill it, and some first move the old one away. Sent on, such
 * a state would reach running programs, and part the file from its move or mode in the sandbox.
 */
static int longest_save_ms(const struct copy_side *yours, const struct file_changes *edits)
{
	enum {
		GONE_MS = 50,
		EMPTY_MS = 1500,
	};
	int longest = 0;
	for (size_t i = 0; i < edits->count; i++) {
		const struct entry *file = listing_find(&yours->listing, edits->items[i].path);
		if (edits->items[i].kind == FILE_MODIFIED && file && file->size == 0)
			return EMPTY_MS;
		if (edits->items[i].kind == FILE_DELETED)
			longest = GONE_MS;
	}
	return longest;
}

/* A watch that may have caught a save half done looks again, at growing intervals. */
static bool find_edits(struct sync_job *self, struct file_changes *edits, struct error *error)
{
	enum {
		FIRST_PAUSE_MS = 25
	};
	struct copy_job *job = &self->merge.job;
	struct object_id base = record_id(job->store.record, "base");
	for (int waited_ms = 0, pause_ms = FIRST_PAUSE_MS;; pause_ms *= 2) {
		if (!copy_job_scan(job, &job->yours, self->edited, error) ||
		    !trees_compare(&job->store.git, &base, &job->yours.listing.tree, COMPARE_PATHS,
		                   edits, error))
			return false;
		if (!self->is_watching || waited_ms >= longest_save_ms(&job->yours, edits))
			return true;
		file_changes_finish(edits);
		if (!copy_thread_sleep(job->thread, pause_ms, error))
			return false;
		waited_ms += pause_ms;
	}
}

static bool sync_edits(struct copy_job *job, struct error *error)
{
	struct sync_job *self = (struct sync_job *)job;
	struct copy_side *yours = &job->yours;
	struct file_changes edits = {0}, held = {0};
	if (!copy_job_open(job, COPY_CHANGE, error) ||
	    !merge_finish_unfinished(&self->merge, error) || !find_edits(self, &edits, error))
		return false;
	self->top = xstrdup(yours->path);
	for (size_t i = 0; i < yours->listing.count; i++) {
		if (!yours->listing.folders[i]->is_gone)
			strv_push(&self->folders, yours->listing.folders[i]->name);
	}

	struct merge_step step = {&job->sandbox, record_id(job->store.record, "base"),
	                          yours->listing.tree, .moves_base = true};
	json_t *touched = json_object();
	bool synced =
		hold_back_ignored(yours, &edits, &held, touched, error) &&
		(held.count == edits.count ||
	         (tree_edit(&job->store.git, &step.theirs, &held, true, error) &&
	          (is_plain_save(self, &edits) ? send_save(self, &step, &edits, touched, error)
	                                       : merge_edits(self, &step, touched, error))));
	json_decref(touched);
	file_changes_finish(&held);
	file_changes_finish(&edits);
	return synced;
}

static void report_with_folders(struct copy_job *job, const struct error *error)
{
	struct sync_job *self = (struct sync_job *)job;
	self->done(job->context, error, error ? NULL : &self->merge.result, self->top,
	           self->top ? &self->folders : NULL);
}

static void release(struct copy_job *job)
{
	struct sync_job *self = (struct sync_job *)job;
	json_decref(self->edited);
	free(self->top);
	strv_finish(&self->folders);
	merge_job_release(job);
}

void sync_start(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                json_t *edited, sync_done *done, void *context)
{
	static const struct copy_job_type type = {sync_edits, report_with_folders, release};
	struct sync_job *self = copy_job_create(client, sandbox, sizeof(*self), &type, context);
	self->merge.skips_disk = edited != NULL;
	self->is_watching = true;
	self->edited = edited;
	self->done = done;
	copy_job_start(&self->merge.job, scope);
}

void client_sync(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                 bool with_markers, merge_done *done, void *context)
{
	static const struct copy_job_type type = {sync_edits, merge_job_report, release};
	struct sync_job *self = copy_job_create(client, sandbox, sizeof(*self), &type, context);
	self->merge.with_markers = with_markers;
	self->merge.done = done;
	copy_job_start(&self->merge.job, scope);
}
