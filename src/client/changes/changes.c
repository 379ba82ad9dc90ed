#include "client/changes/changes.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "client/changes/side/names.h"
#include "client/changes/states.h"
#include "client/changes/store/trees.h"

struct changes changes_clone(const struct changes *changes)
{
	struct changes clone = *changes;
	clone.files = (struct file_changes){0};
	changes_choose(&changes->files, &(struct strv){0}, &clone.files);
	clone.patch = (struct buffer){0};
	buffer_append_span(&clone.patch, buffer_span(&changes->patch));
	clone.folder = xstrdup(changes->folder);
	clone.unreadable = (struct strv){0};
	strv_extend(&clone.unreadable, strv_items(&changes->unreadable));
	return clone;
}

void changes_finish(struct changes *changes)
{
	file_changes_finish(&changes->files);
	buffer_finish(&changes->patch);
	free(changes->folder);
	strv_finish(&changes->unreadable);
	*changes = (struct changes){0};
}

struct changes_job {
	struct copy_job job;
	struct changes_request request; /* without its pointers */
	struct strv paths;
	char *relative_to;
	struct changes result;
	changes_done *done;
};

/* Makes them start at the project's top. The top itself leaves none, which stands for all. */
static bool resolve_paths(struct changes_job *self, struct error *error)
{
	const char *top = self->job.yours.path;
	char *real = self->relative_to ? realpath(self->relative_to, NULL) : NULL;
	bool resolved = true, has_top = false;
	for (size_t i = 0; resolved && i < self->paths.count; i++) {
		char *whole = path_normalize(real && path_within(real, top) ? real : top,
		                             self->paths.items[i]);
		const char *rest = path_within(whole, top);
		resolved = rest || error_set(error, ERROR_USAGE, "%s is outside %s", whole, top);
		has_top |= rest && !*rest;
		if (rest && *rest)
			xstrset(&self->paths.items[i], rest + 1);
		free(whole);
	}
	if (has_top)
		strv_finish(&self->paths);
	free(real);
	return resolved;
}

static void count_hidden(struct copy_job *job, struct changes *result)
{
	const struct side_listing *listing = &job->sandbox.listing;
	for (size_t i = 0; i < listing->count; i++) {
		struct listed_folder *folder = listing->folders[i];
		for (size_t j = 0;
		     folder->has_left_out && !folder->is_gone && j < listing_entries(folder)->count;
		     j++) {
			const struct entry *entry = &folder->entries.items[j];
			if (entry->type != ENTRY_OTHER || entry->target_type == ENTRY_OTHER ||
			    name_is_plumbing(entry->name) ||
			    record_has_path(job->store.record, "ignoredAtStart", entry->name))
				continue;
			result->hidden_folders += entry->target_type == ENTRY_DIRECTORY;
			result->hidden_files += entry->target_type != ENTRY_DIRECTORY;
		}
	}
}

static bool look_at_sandbox(struct changes_job *self, struct error *error)
{
	struct copy_job *job = &self->job;
	struct changes *result = &self->result;
	if (!copy_job_reach(job, self->request.wakes ? WAKE_IF_KEPT : WAKE_NEVER, error) ||
	    !copy_job_scan(job, &job->sandbox, NULL, error))
		return false;
	result->to = job->sandbox.listing.tree;
	result->is_last_seen = !job->sandbox.volume || job->is_lost;
	strv_extend(&result->unreadable, strv_items(&job->sandbox.unreadable));
	count_hidden(job, result);
	return true;
}

static bool find_ends(struct changes_job *self, struct error *error)
{
	const struct store *store = &self->job.store;
	struct copy_state from = {0}, to = {.base = record_id(store->record, "base")};
	if ((self->request.from && !states_find(store, self->request.from, &from, error)) ||
	    (self->request.to && !states_find(store, self->request.to, &to, error)))
		return false;
	self->result.from = self->request.from ? from.files : to.base;
	self->result.to = to.files;
	return self->request.to || look_at_sandbox(self, error);
}

static bool make_patch(struct changes_job *self, struct error *error)
{
	struct changes *result = &self->result;
	/* A rename shows only if git is given both of its names. */
	for (size_t i = 0; self->paths.count > 0 && i < result->files.count; i++) {
		const struct file_change *change = &result->files.items[i];
		if (change->kind == FILE_RENAMED)
			strv_extend(&self->paths, GIT_ARGUMENTS(change->old_path, change->path));
	}
	return result->files.count == 0 ||
	       trees_patch(&self->job.store.git, &result->from, &result->to, &self->paths, true,
	                   &result->patch, error);
}

static bool list_changes(struct copy_job *job, struct error *error)
{
	struct changes_job *self = (struct changes_job *)job;
	struct changes *result = &self->result;
	struct file_changes all = {0};
	if (!copy_job_open(job, self->request.to ? COPY_READ : COPY_LOOK, error) ||
	    !resolve_paths(self, error) || !find_ends(self, error) ||
	    !trees_compare(&job->store.git, &result->from, &result->to,
	                   COMPARE_RENAMES | COMPARE_LINES, &all, error))
		return false;
	changes_choose(&all, &self->paths, &result->files);
	file_changes_finish(&all);

	char *hooks = record_path(job->store.record, "hooks");
	for (size_t i = 0; i < result->files.count; i++) {
		struct file_change *change = &result->files.items[i];
		change->runs_unasked =
			change->kind != FILE_DELETED && name_runs_unasked(change->path, hooks);
		result->added += change->added;
		result->removed += change->removed;
	}
	free(hooks);
	struct object_id branched = record_id(job->store.record, "branched");
	result->is_on_branch = object_id_equals(&branched, &result->to);
	result->folder = xstrdup(job->yours.path);
	result->is_shared = job->is_shared;
	return !self->request.with_patch || make_patch(self, error);
}

static void report(struct copy_job *job, const struct error *error)
{
	struct changes_job *self = (struct changes_job *)job;
	self->done(job->context, error, error ? NULL : &self->result);
}

static void release(struct copy_job *job)
{
	struct changes_job *self = (struct changes_job *)job;
	strv_finish(&self->paths);
	free(self->relative_to);
	changes_finish(&self->result);
}

void client_list_changes(struct client *client, struct scope *scope,
                         const struct changes_request *request, changes_done *done, void *context)
{
	static const struct copy_job_type type = {list_changes, report, release};
	struct changes_job *self =
		copy_job_create(client, &request->sandbox, sizeof(*self), &type, context);
	self->request = *request;
	strv_extend(&self->paths, request->paths);
	self->relative_to = xstrdup(request->relative_to);
	self->done = done;
	copy_job_start(&self->job, scope);
}
