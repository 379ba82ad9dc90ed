#include "client/changes/job.h"

#include <stdlib.h>
#include <string.h>

#include "client/core/client.h"
#include "client/core/resolve.h"
#include "loop/loop.h"

enum {
	/* Each look that finds a change adds a pack, and git slows down among many. */
	MOST_PACKS = 100
};

void *copy_job_create(struct client *client, const struct sandbox_ref *sandbox, size_t size,
                      const struct copy_job_type *type, void *context)
{
	struct copy_job *job = xcalloc(1, size);
	job->type = type;
	job->context = context;
	job->client = client;
	job->backend = client_endpoint(client, sandbox->endpoint, &job->error);
	job->ref = job->backend ? sandbox_ref_make(backend_name(job->backend), sandbox->name)
	                        : *sandbox;
	job->operand = sandbox_ref_operand(client, &job->ref);
	job->yours = (struct copy_side){"yours", &job->store, .umask = process_umask()};
	job->sandbox = (struct copy_side){"sandbox", &job->store, .umask = job->yours.umask};
	return job;
}

static void close_side(struct copy_side *side)
{
	if (side->volume)
		side->volume->operations->destroy(side->volume);
	side_forget_listing(side, false);
	free(side->path);
}

static void run(struct copy_thread *thread, void *context)
{
	struct copy_job *job = context;
	job->thread = thread;
	store_init(&job->store, &job->ref, thread);
	job->yours.volume = local_volume_create(thread, &job->progress, 0);
	struct error error = {0};
	if (job->backend && !job->type->run(job, &error))
		job->error = error;
	else if (job->store.lock >= 0 && store_measure(&job->store).count > MOST_PACKS)
		copy_job_compact(job, &error);
	close_side(&job->yours);
	close_side(&job->sandbox);
	ignore_rules_destroy(job->rules);
	store_finish(&job->store);
}

static void release(void *context)
{
	struct copy_job *job = context;
	if (job->type->release)
		job->type->release(job);
	free(job);
}

static void on_ended(void *context)
{
	struct copy_job *job = context;
	job->type->report(job, job->error.kind == ERROR_NONE ? NULL : &job->error);
	release(job);
}

struct failed_start {
	struct scope *scope;
	struct copy_job *job;
};

static void report_failed_start(void *context)
{
	struct failed_start *failed = context;
	scope_detach(failed->scope);
	failed->job->type->report(failed->job, &failed->job->error);
	scope_destroy(failed->scope);
}

void copy_job_start(struct copy_job *job, struct scope *scope)
{
	static const struct copy_thread_callbacks callbacks = {run, on_ended, release};
	if (copy_thread_start(scope, &callbacks, job, &job->error))
		return;
	struct scope *own = scope_create(scope);
	struct failed_start *failed = scope_alloc(own, sizeof(*failed));
	*failed = (struct failed_start){own, job};
	scope_on_destroy(own, release, job);
	loop_defer(own, report_failed_start, failed);
}

struct state_query {
	struct loop_call call;
	const struct copy_job *job;
	enum sandbox_state state;
	bool keeps_files;
	bool is_shared; /* it works in a folder of this machine, by --dir */
	char *host_path;
};

static void on_found(void *call, const struct error *error, const struct sandbox_ref *ref,
                     const struct sandbox *sandbox)
{
	struct state_query *search = call;
	if (!error) {
		search->state = sandbox->state;
		search->keeps_files = backend_can(search->job->backend, CAN_KEEP_FILES);
		search->host_path = xstrdup(sandbox->host_path);
		search->is_shared = sandbox->host_path && sandbox->settings.directory;
	}
	loop_call_end(call, error);
}

static void start_search(struct loop_call *call)
{
	const struct copy_job *job = ((struct state_query *)call)->job;
	client_find_sandbox(job->client, call->scope, &job->ref, on_found, call);
}

static bool fail_as_no_copy(const struct copy_job *job, struct error *error)
{
	error_set(error, ERROR_UNSUPPORTED, "sandbox \"%s\" is no copy of a folder of this machine",
	          job->ref.name);
	return error_advise(error, "make one with: dunemux new NAME --copy .");
}

/* It was started by an older release, or for something that is neither a session nor a process. */
static bool fail_as_unrecorded(const struct copy_job *job, struct error *error)
{
	error_set(error, ERROR_UNSUPPORTED,
	          "the files of sandbox \"%s\" were not recorded when it started", job->ref.name);
	return error_advise(
		error,
		"to follow changes from now on, restart it: dunemux stop %s && dunemux new %s",
		job->operand.text, job->operand.text);
}

bool copy_job_reach(struct copy_job *job, enum copy_waking waking, struct error *error)
{
	struct copy_side *side = &job->sandbox;
	struct state_query search = {{start_search}, job};
	if (side->volume || !loop_call_run(job->thread, &search.call, error))
		return side->volume != NULL;
	free(side->path);
	side->path = search.host_path ? search.host_path : xstrdup("/workspace");
	if (search.is_shared && !job->yours.path)
		return fail_as_unrecorded(job, error);
	if (job->is_shared && strcmp(side->path, job->yours.path) != 0)
		return fail_as_no_copy(job, error);
	job->is_lost = search.state == SANDBOX_STOPPED && !search.keeps_files;
	if (search.host_path)
		side->volume = local_volume_create(job->thread, &job->progress, 0);
	else if (search.state == SANDBOX_RUNNING ||
	         (search.state == SANDBOX_UNKNOWN && waking != WAKE_NEVER) ||
	         waking == WAKE_ALWAYS || (waking == WAKE_IF_KEPT && !job->is_lost))
		side->volume = remote_volume_create(job->thread, &job->progress, job->backend,
		                                    job->ref.endpoint, job->ref.name);
	return true;
}

void copy_job_adopt_record(struct copy_job *job)
{
	const json_t *record = job->store.record;
	free(job->yours.path);
	job->yours.path = record_path(record, "folder");
	job->is_shared = json_get_flag(record, "isShared");
	ignore_rules_destroy(job->rules);
	job->rules = job->yours.path ? ignore_rules_from_json(job->yours.path,
	                                                      json_object_get(record, "rules"))
	                             : NULL;
}

bool copy_job_open(struct copy_job *job, enum copy_access access, struct error *error)
{
	struct store *store = &job->store;
	if (!store_read(store, error) ||
	    (access != COPY_READ && json_object_size(store->record) > 0 &&
	     !store_lock(store, error)))
		return false;
	copy_job_adopt_record(job);
	/* Looking for it tells a slip in its name from a sandbox of another kind. */
	if (!job->yours.path)
		return copy_job_reach(job, WAKE_NEVER, error) && fail_as_no_copy(job, error);
	if (job->is_shared && access == COPY_CHANGE) {
		error_set(error, ERROR_UNSUPPORTED,
		          "sandbox \"%s\" works in %s itself, where changes may be your own",
		          job->ref.name, job->yours.path);
		return error_advise(error, "this needs a copy: dunemux new NAME --copy .");
	}
	if (record_id(store->record, "base").hex[0])
		return true;
	const char *failure = json_get_string(store->record, "failure");
	if (failure)
		return error_set(
			error, ERROR_UNSUPPORTED,
			"the files of sandbox \"%s\" were not recorded when it started: %s",
			job->ref.name, failure);
	error_set(error, ERROR_CONFLICT, "the copy into sandbox \"%s\" is not finished",
	          job->ref.name);
	return error_advise(error, "finish it with: dunemux new %s", job->operand.text);
}

bool copy_job_check_mark(struct copy_job *job, struct error *error)
{
	struct volume *volume = job->sandbox.volume;
	char *path = record_path(job->store.record, "mark");
	struct entry mark = {.type = ENTRY_FILE};
	bool checked = !path || !volume || volume->operations->stat(volume, path, &mark, error);
	job->is_lost |= checked && mark.type == ENTRY_MISSING;
	free(path);
	return checked;
}

static bool check_seen(struct copy_job *job, struct error *error)
{
	if (side_listing(&job->sandbox)->tree.hex[0])
		return true;
	job->sandbox.listing.tree = record_id(job->store.record, "base");
	return job->is_lost ||
	       error_set(error, ERROR_STOPPED, "sandbox \"%s\" is stopped", job->ref.name);
}

bool copy_job_scan(struct copy_job *job, struct copy_side *side, const json_t *only,
                   struct error *error)
{
	bool is_sandbox = side == &job->sandbox;
	if (is_sandbox && (!side->volume || job->is_lost))
		return check_seen(job, error);
	struct scan scan = {side, job->rules, .only = only, .most_files = MANIFEST_MAX_COUNT,
	                    .most_bytes = is_sandbox ? SANDBOX_READ_MAX_BYTES : UINT64_MAX};
	bool is_first = !side_listing(side)->tree.hex[0];
	/* A container that came back empty must not pass for one in which all was deleted. */
	bool scanned =
		scan_list(&scan, error) && (!is_sandbox || (scan.removed.count == 0 && !is_first) ||
	                                    copy_job_check_mark(job, error));
	if (scanned && is_sandbox && job->is_lost) {
		side_forget_listing(side, false);
		scanned = check_seen(job, error);
	} else {
		scanned = scanned && scan_import(&scan, error) &&
		          (!scan.has_news || side_save_listing(side, error));
	}
	scan_finish(&scan);
	if (!scanned)
		side_forget_listing(side, false);
	return scanned;
}

bool copy_job_scan_awake(struct copy_job *job, const json_t *only, struct error *error)
{
	if (!copy_job_reach(job, WAKE_IF_KEPT, error) ||
	    !copy_job_scan(job, &job->sandbox, only, error))
		return false;
	if (!job->is_lost)
		return true;
	error_set(error, ERROR_STOPPED, "sandbox \"%s\" has lost its files", job->ref.name);
	return error_advise(error,
	                    "restore a checkpoint, or copy again with: dunemux new %s --copy %s",
	                    job->operand.text, job->yours.path);
}

bool copy_job_settle(const struct copy_side *side, struct error *error)
{
	return side->volume->operations->finish(side->volume, side->path, error);
}

bool copy_job_compact(struct copy_job *job, struct error *error)
{
	side_forget_listing(&job->yours, false);
	side_forget_listing(&job->sandbox, false);
	const struct object_id seen[] = {side_listing(&job->yours)->tree,
	                                 side_listing(&job->sandbox)->tree};
	return store_compact(&job->store, seen, COUNT_OF(seen), error);
}

static bool is_among(const char *path, const struct strv *paths)
{
	for (size_t i = 0; i < paths->count; i++) {
		if (strcmp(path, paths->items[i]) == 0 || name_is_below(path, paths->items[i]))
			return true;
	}
	return paths->count == 0;
}

void changes_choose(const struct file_changes *all, const struct strv *paths,
                    struct file_changes *chosen)
{
	for (size_t i = 0; i < all->count; i++) {
		if (is_among(all->items[i].path, paths) || is_among(all->items[i].old_path, paths))
			file_changes_add(chosen, &all->items[i]);
	}
}
