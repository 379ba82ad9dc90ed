#include "client/changes/prepare.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/text.h"
#include "client/changes/states.h"
#include "client/changes/upload.h"
#include "loop/work.h"
#include "tree/removal.h"

/* A request that owns its strings. */
struct kept_request {
	struct copy_request request;
	char *folder;
	struct strv includes;
};

static void keep_request(struct kept_request *kept, const struct copy_request *request)
{
	*kept = (struct kept_request){*request, xstrdup(request->folder)};
	strv_extend(&kept->includes, request->includes);
}

static void kept_request_finish(struct kept_request *kept)
{
	free(kept->folder);
	strv_finish(&kept->includes);
}

struct copy_check {
	struct kept_request kept;
	bool has_store;
	struct error error;
	copy_checked *checked;
	backend_done *forgotten;
};

static bool take_source(struct kept_request *kept, struct error *error)
{
	struct store store;
	store_init(&store, &kept->request.from.sandbox, NULL);
	bool found = store_read(&store, error) &&
	             states_find(&store, kept->request.from.number, &(struct copy_state){0}, error);
	kept_request_finish(kept);
	kept->folder = record_path(store.record, "folder");
	json_get_strings(store.record, "include", &kept->includes);
	store_finish(&store);
	return found;
}

static bool resolve_folder(struct kept_request *kept, struct error *error)
{
	char *real = realpath(kept->folder, NULL);
	struct stat status;
	if (!real || stat(real, &status) != 0) {
		error_set(error, ERROR_SYSTEM, "cannot copy %s: %s", kept->folder, strerror(errno));
		free(real);
		return false;
	}
	free(kept->folder);
	kept->folder = real;
	if (!S_ISDIR(status.st_mode))
		return error_set(error, ERROR_SYSTEM, "cannot copy %s: it is not a folder", real);

	char *given_home = path_expand_home("~"), *home = realpath(given_home, NULL);
	bool is_private = strcmp(real, "/") == 0 || (home && path_within(home, real));
	for (enum user_directory which = USER_CONFIG; which <= USER_DATA; which++) {
		char *given = path_user_directory(which), *own = realpath(given, NULL);
		is_private |= own && path_within(real, own);
		free(own);
		free(given);
	}
	free(home);
	free(given_home);
	if (!is_private)
		return true;
	error_set(error, ERROR_CONFLICT,
	          "%s holds your home folder or dunemux's own files, and so your keys", real);
	return error_advise(error, "copy a project's folder instead");
}

static void check(void *job, const struct work *work)
{
	struct copy_check *self = job;
	struct kept_request *kept = &self->kept;
	struct store store;
	store_init(&store, &kept->request.sandbox, NULL);
	self->has_store = access(store.path, F_OK) == 0;
	store_finish(&store);
	if (kept->request.from.number && !take_source(kept, &self->error))
		return;
	if (kept->folder)
		resolve_folder(kept, &self->error);
}

static void report_check(void *context, void *job)
{
	struct copy_check *self = job;
	self->kept.request.folder = self->kept.folder;
	self->kept.request.includes = strv_items(&self->kept.includes);
	self->checked(context, self->error.kind == ERROR_NONE ? NULL : &self->error,
	              &self->kept.request, self->has_store);
}

static void release_check(void *job)
{
	kept_request_finish(&((struct copy_check *)job)->kept);
	free(job);
}

void client_check_copy(struct scope *scope, const struct copy_request *request, copy_checked *done,
                       void *context)
{
	static const struct work_type type = {check, report_check, release_check};
	struct copy_check *self = xcalloc(1, sizeof(*self));
	keep_request(&self->kept, request);
	self->checked = done;
	work_start(scope, &type, self, context);
}

static void forget(void *job, const struct work *work)
{
	struct copy_check *self = job;
	struct store store;
	store_init(&store, &self->kept.request.sandbox, NULL);
	store_remove(&store, &self->error);
	store_finish(&store);
}

static void report_forgotten(void *context, void *job)
{
	((struct copy_check *)job)->forgotten(context, NULL);
}

void client_forget_copy(struct scope *scope, const struct sandbox_ref *sandbox, backend_done *done,
                        void *context)
{
	static const struct work_type type = {forget, report_forgotten, release_check};
	struct copy_check *self = xcalloc(1, sizeof(*self));
	self->kept.request.sandbox = *sandbox;
	self->forgotten = done;
	work_start(scope, &type, self, context);
}

struct preparation {
	struct copy_job job;
	struct kept_request kept;
	bool is_stale, is_removable, writable_git;
	struct strv notices;
	copy_prepared *done;
};

static bool check_same_copy(struct preparation *self, struct error *error)
{
	struct copy_job *job = &self->job;
	struct strv included = {0};
	json_get_strings(job->store.record, "include", &included);
	bool is_same = !job->is_shared && text_equals(self->kept.folder, job->yours.path) &&
	               !self->kept.request.from.number;
	for (size_t i = 0; i < self->kept.includes.count; i++)
		is_same &= strv_contains(&included, self->kept.includes.items[i]);
	strv_finish(&included);
	if (is_same)
		return true;
	error_set(error, ERROR_CONFLICT,
	          "sandbox \"%s\" was made from %s already, with other settings", job->ref.name,
	          job->yours.path);
	return error_advise(error, "choose another name, or add files to it with: dunemux cp -r");
}

static bool start_from_checkpoint(struct preparation *self, struct error *error)
{
	struct copy_job *job = &self->job;
	struct store source;
	struct copy_state state;
	store_init(&source, &self->kept.request.from.sandbox, job->thread);
	bool found = store_lock(&source, error) &&
	             states_find(&source, self->kept.request.from.number, &state, error);
	if (found)
		store_share_packs(&job->store, source.git.directory);
	store_finish(&source);
	return found && copy_job_scan(job, &job->sandbox, NULL, error) &&
	       states_restore(job, &state, error);
}

static void begin_record(struct preparation *self)
{
	json_t *record = self->job.store.record;
	json_object_clear(record);
	json_object_set_new(record, "folder", json_path(self->kept.folder));
	json_object_set_new(record, "include", json_string_array(strv_items(&self->kept.includes)));
	copy_job_adopt_record(&self->job);
}

/* Sets `*is_needed` unless the copy that was asked for is there. */
static bool plan_copy(struct preparation *self, bool *is_needed, struct error *error)
{
	struct copy_job *job = &self->job;
	bool is_finished = record_id(job->store.record, "base").hex[0];
	*is_needed = !is_finished;
	if (!self->kept.folder)
		return true;
	struct error refusal;
	bool is_empty = upload_check_empty(job, &refusal);
	/* A sandbox that cannot be removed is emptied instead, to take another project. */
	if (is_empty &&
	    (!job->yours.path || (!self->is_removable && !check_same_copy(self, error)))) {
		begin_record(self);
		return *is_needed = true;
	}
	if (job->yours.path && (!check_same_copy(self, error) || !copy_job_check_mark(job, error)))
		return false;
	if (!is_empty &&
	    (!job->yours.path || refusal.kind != ERROR_CONFLICT || (is_finished && job->is_lost))) {
		*error = refusal;
		return false;
	}
	if (!is_finished || !is_empty)
		return true;
	/* It has lost its files, or deleted them. What was last seen of them is kept. */
	*is_needed = job->is_lost = true;
	return copy_job_scan(job, &job->sandbox, NULL, error) && states_add_if_new(job, error);
}

static bool is_unfinished(const struct store *store)
{
	return json_object_size(store->record) > 0 && !json_get_flag(store->record, "isShared") &&
	       !record_id(store->record, "base").hex[0];
}

static bool prepare(struct copy_job *job, struct error *error)
{
	struct preparation *self = (struct preparation *)job;
	struct store *store = &job->store;
	if (self->is_stale && !store_remove(store, error))
		return false;
	/* A record that cannot be read is for the commands that need it to report. */
	if (!self->kept.folder && !(store_read(store, error) && is_unfinished(store)))
		return true;
	if (!store_lock(store, error))
		return false;
	copy_job_adopt_record(job);
	bool is_needed;
	return copy_job_reach(job, WAKE_ALWAYS, error) && plan_copy(self, &is_needed, error) &&
	       (!is_needed || !job->yours.path ||
	        (upload_project(job, &self->notices, error) &&
	         (!self->kept.request.from.number || start_from_checkpoint(self, error))));
}

static bool record_shared(struct copy_job *job, struct error *error)
{
	struct preparation *self = (struct preparation *)job;
	struct store *store = &job->store;
	struct error failure;
	if (!store_lock(store, &failure))
		return true;
	begin_record(self);
	json_object_set_new(store->record, "isShared", json_true());
	copy_job_adopt_record(job);
	remove_recursively(store->git.directory, NULL, NULL, &failure);
	/* The sandbox is not looked up, since it may still be starting. */
	job->sandbox.path = xstrdup(self->kept.folder);
	job->sandbox.volume = local_volume_create(job->thread, &job->progress, 0);
	if (!upload_record_shared(job, self->writable_git, &failure)) {
		json_object_set_new(store->record, "failure", json_string(failure.cause));
		store_save(store, &failure);
	}
	return true;
}

static void report(struct copy_job *job, const struct error *error)
{
	struct preparation *self = (struct preparation *)job;
	self->done(job->context, error, &self->notices);
}

static void release(struct copy_job *job)
{
	struct preparation *self = (struct preparation *)job;
	kept_request_finish(&self->kept);
	strv_finish(&self->notices);
}

void client_prepare_copy(struct client *client, struct scope *scope,
                         const struct copy_request *checked, bool is_stale, copy_prepared *done,
                         void *context)
{
	static const struct copy_job_type type = {prepare, report, release};
	struct preparation *self =
		copy_job_create(client, &checked->sandbox, sizeof(*self), &type, context);
	keep_request(&self->kept, checked);
	self->is_stale = is_stale;
	self->is_removable =
		self->job.backend && backend_can(self->job.backend, CAN_REMOVE_SANDBOX);
	self->done = done;
	copy_job_start(&self->job, scope);
}

void client_record_shared_folder(struct client *client, struct scope *scope,
                                 const struct sandbox_ref *sandbox,
                                 const struct sandbox_settings *settings, copy_prepared *done,
                                 void *context)
{
	static const struct copy_job_type type = {record_shared, report, release};
	struct preparation *self = copy_job_create(client, sandbox, sizeof(*self), &type, context);
	self->kept.folder = xstrdup(settings->directory);
	self->writable_git = settings->writable_git;
	self->done = done;
	copy_job_start(&self->job, scope);
}
