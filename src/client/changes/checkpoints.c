#include "client/changes/checkpoints.h"

#include <stdio.h>
#include <stdlib.h>

#include "client/changes/states.h"
#include "client/changes/upload.h"

struct checkpoint_job {
	struct copy_job job;
	bool is_automatic;
	unsigned wanted;
	struct checkpoint taken;
	checkpoint_done *done;
};

static void report_checkpoint(struct copy_job *job, const struct error *error)
{
	struct checkpoint_job *self = (struct checkpoint_job *)job;
	self->done(job->context, error, !error && self->taken.number ? &self->taken : NULL);
}

static bool save(struct copy_job *job, struct error *error)
{
	struct checkpoint_job *self = (struct checkpoint_job *)job;
	/* A session that has just come to rest shows that the sandbox runs. */
	enum copy_waking waking = !self->is_automatic         ? WAKE_IF_KEPT
	                          : self->taken.session_id[0] ? WAKE_IF_UNKNOWN
	                                                      : WAKE_NEVER;
	if (!copy_job_open(job, COPY_CHANGE, error) || !copy_job_reach(job, waking, error) ||
	    !copy_job_scan(job, &job->sandbox, NULL, error))
		return false;
	return (self->is_automatic && states_end_with(&job->store, &job->sandbox.listing.tree)) ||
	       (states_add(job, &self->taken, error) && states_keep_to_budget(job, error));
}

void client_save_checkpoint(struct client *client, struct scope *scope,
                            const struct checkpoint_request *request, checkpoint_done *done,
                            void *context)
{
	static const struct copy_job_type type = {save, report_checkpoint};
	struct checkpoint_job *self =
		copy_job_create(client, &request->sandbox, sizeof(*self), &type, context);
	self->is_automatic = request->is_automatic;
	snprintf(self->taken.session, REF_NAME_SIZE, "%s",
	         request->session ? request->session : "");
	snprintf(self->taken.session_id, REF_NAME_SIZE, "%s",
	         request->session_id ? request->session_id : "");
	self->done = done;
	copy_job_start(&self->job, scope);
}

static bool restore(struct copy_job *job, struct error *error)
{
	struct checkpoint_job *self = (struct checkpoint_job *)job;
	struct copy_state state;
	return copy_job_open(job, COPY_CHANGE, error) &&
	       states_find(&job->store, self->wanted, &state, error) &&
	       copy_job_reach(job, WAKE_ALWAYS, error) &&
	       copy_job_scan(job, &job->sandbox, NULL, error) &&
	       (!job->is_lost || upload_check_empty(job, error)) &&
	       states_add(job, &self->taken, error) &&
	       (!job->is_lost || (upload_project(job, NULL, error) &&
	                          copy_job_scan(job, &job->sandbox, NULL, error))) &&
	       states_restore(job, &state, error);
}

void client_restore_checkpoint(struct client *client, struct scope *scope,
                               const struct sandbox_ref *sandbox, unsigned number,
                               checkpoint_done *done, void *context)
{
	static const struct copy_job_type type = {restore, report_checkpoint};
	struct checkpoint_job *self =
		copy_job_create(client, sandbox, sizeof(*self), &type, context);
	self->wanted = number;
	self->done = done;
	copy_job_start(&self->job, scope);
}

struct checkpoint_listing {
	struct copy_job job;
	struct checkpoint *items;
	size_t count;
	checkpoints_done *done;
};

static bool list(struct copy_job *job, struct error *error)
{
	struct checkpoint_listing *self = (struct checkpoint_listing *)job;
	if (!copy_job_open(job, COPY_READ, error))
		return false;
	const json_t *stored = json_object_get(job->store.record, "checkpoints");
	self->items = xcalloc(json_array_size(stored) + 1, sizeof(*self->items));
	for (; self->count < json_array_size(stored); self->count++)
		self->items[self->count] = states_describe(json_array_get(stored, self->count));
	return true;
}

static void report_listing(struct copy_job *job, const struct error *error)
{
	struct checkpoint_listing *self = (struct checkpoint_listing *)job;
	self->done(job->context, error, self->items, self->count);
}

static void release_listing(struct copy_job *job)
{
	free(((struct checkpoint_listing *)job)->items);
}

void client_list_checkpoints(struct client *client, struct scope *scope,
                             const struct sandbox_ref *sandbox, checkpoints_done *done,
                             void *context)
{
	static const struct copy_job_type type = {list, report_listing, release_listing};
	struct checkpoint_listing *self =
		copy_job_create(client, sandbox, sizeof(*self), &type, context);
	self->done = done;
	copy_job_start(&self->job, scope);
}
