#include "client/monitor/fleet.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "client/attachment/attachment.h"
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "loop/loop.h"

struct fleet_job {
	struct job_ref ref; /* first, so that a ref can be looked up in a tree of these */
	struct list link;
	struct fleet_sandbox *sandbox;
	struct ref_text label;
	struct attention attention;    /* as last told */
	struct attachment *attachment; /* where no agent judges it */
	bool initial;
};

struct fleet_sandbox {
	struct list link;
	struct fleet *fleet;
	struct sandbox_ref ref;
	bool named;   /* by fleet_add_sandbox */
	bool matched; /* by a pattern, in the latest listing */
	enum sandbox_state state;
	bool initial; /* its jobs have not been listed yet, and are older than the fleet */
	bool refused; /* to be attached to, which has been told */
	enum error_kind trouble;
	bool retells_trouble;
	struct list jobs;
	void *job_tree; /* of the same, for tsearch */
};

struct fleet_pattern {
	struct list link;
	struct target target; /* its endpoint is `endpoint` */
	const char *endpoint;
	bool listed;
	enum error_kind trouble;
};

struct fleet {
	struct client *client;
	struct scope *scope;
	struct inventory *inventory;
	struct loop_timer *update_timer;
	struct list patterns, sandboxes;
	bool insists;
	fleet_listener *listener;
	void *context;
};

static void tell(struct fleet *fleet, const struct sandbox_ref *sandbox, struct fleet_event event)
{
	event.subject.sandbox = *sandbox;
	event.target = sandbox_ref_format(fleet->client, sandbox, NULL);
	fleet->listener(fleet->context, &event);
}

static void tell_of_job(const struct fleet_job *job, struct fleet_event event)
{
	struct fleet *fleet = job->sandbox->fleet;
	event.subject = job->ref;
	event.target = sandbox_ref_format(fleet->client, &job->ref.sandbox, job->label.text);
	event.initial = job->initial;
	fleet->listener(fleet->context, &event);
}

static void tell_trouble(struct fleet *fleet, const struct sandbox_ref *sandbox,
                         enum error_kind *known, const struct error *error)
{
	enum error_kind kind = error ? error->kind : ERROR_NONE;
	if (kind != *known)
		tell(fleet, sandbox, (struct fleet_event){FLEET_TROUBLE, .error = error});
	*known = kind;
}

static void update_attention(struct fleet_job *job, struct attention now, struct exit_status exit)
{
	struct attention before = job->attention;
	if (now.state == ATTENTION_UNKNOWN || before.state == ATTENTION_EXITED)
		return;
	job->attention = now;
	if (now.state != before.state || now.stuck != before.stuck ||
	    attention_has_new_reason(&before, &now))
		tell_of_job(job,
		            (struct fleet_event){
				    now.state == ATTENTION_EXITED ? FLEET_EXITED : FLEET_ATTENTION,
				    .attention = now,
				    .came_to_rest = before.state == ATTENTION_WORKING &&
		                                    now.state != ATTENTION_WORKING,
				    .exit = exit});
	job->initial = false;
}

static void update_soon(struct fleet *fleet)
{
	loop_timer_start(fleet->update_timer, 0);
}

static void on_attachment_changed(void *context)
{
	struct fleet_job *job = context;
	const struct attention *attention = attachment_attention(job->attachment);
	update_attention(job, *attention, stream_status(attachment_stream(job->attachment))->exit);
}

static void attach(struct fleet_job *job)
{
	static const struct attachment_callbacks callbacks = {.changed = on_attachment_changed};
	struct fleet_sandbox *sandbox = job->sandbox;
	struct fleet *fleet = sandbox->fleet;
	struct error error;
	struct backend *backend = client_endpoint(fleet->client, sandbox->ref.endpoint, &error);
	bool keeps_awake = backend && backend_can(backend, WAKEFUL_FOR_CLIENTS);
	if (fleet->insists || (!keeps_awake && job->ref.kind == JOB_SESSION)) {
		struct attachment_options options = {job->ref, .read_only = true,
		                                     .passive = !fleet->insists};
		job->attachment = attachment_open(fleet->client, &options, &callbacks, job);
	} else if (keeps_awake && !sandbox->refused) {
		sandbox->refused = true;
		error_set(&error, ERROR_UNSUPPORTED,
		          "on this bridge, watching would keep the sandbox awake");
		tell(fleet, &sandbox->ref, (struct fleet_event){FLEET_TROUBLE, .error = &error});
	}
}

static int compare_job_refs(const void *first, const void *second)
{
	const struct job_ref *left = first, *right = second;
	return left->kind != right->kind ? (int)left->kind - (int)right->kind
	                                 : strcmp(left->id, right->id);
}

static void drop_job(struct fleet_job *job)
{
	attachment_destroy(job->attachment);
	tdelete(job, &job->sandbox->job_tree, compare_job_refs);
	list_remove(&job->link);
	free(job);
}

static void update_job(struct fleet_sandbox *sandbox, const struct job *listed)
{
	struct job_ref ref = job_ref_make(&sandbox->ref, listed->kind, listed->id);
	struct fleet_job **found =
		(struct fleet_job **)tfind(&ref, &sandbox->job_tree, compare_job_refs);
	/* It ended in an earlier run of the sandbox, so it is no news. */
	if (!found && listed->from_record)
		return;
	struct fleet_job *job = found ? *found : xcalloc(1, sizeof(*job));
	job->label = job_label(listed);
	if (!found) {
		job->ref = ref;
		job->sandbox = sandbox;
		job->initial = sandbox->initial;
		list_append(&sandbox->jobs, &job->link);
		tsearch(job, &sandbox->job_tree, compare_job_refs);
		tell_of_job(job, (struct fleet_event){FLEET_STARTED});
		if (!listed->exited && !listed->activity.known)
			attach(job);
	}
	/* An attachment tells of the exit too, and knows whether somebody asked for it. */
	if (job->attachment &&
	    !stream_state_is_final(stream_status(attachment_stream(job->attachment))->state))
		return;
	update_attention(job, inventory_attention(sandbox->fleet->inventory, &ref), listed->exit);
	job->initial &= job->attachment != NULL;
}

static void end_unlisted_jobs(struct fleet_sandbox *sandbox)
{
	struct fleet *fleet = sandbox->fleet;
	LIST_FOR_EACH (struct fleet_job, job, &sandbox->jobs, link) {
		if (inventory_find_job(fleet->inventory, &job->ref))
			continue;
		update_attention(
			job,
			(struct attention){ATTENTION_EXITED, loop_now(client_loop(fleet->client))},
			(struct exit_status){.code = -1});
		drop_job(job);
	}
}

static void update_jobs(struct fleet_sandbox *sandbox)
{
	struct fleet *fleet = sandbox->fleet;
	struct job_listing listing = inventory_jobs(fleet->inventory, &sandbox->ref);
	bool is_gone = listing.error && listing.error->kind == ERROR_NOT_FOUND;
	if (!listing.loaded)
		return;
	if (sandbox->retells_trouble && listing.error)
		sandbox->trouble = ERROR_NONE;
	sandbox->retells_trouble = false;
	tell_trouble(fleet, &sandbox->ref, &sandbox->trouble, is_gone ? NULL : listing.error);
	if (sandbox->trouble != ERROR_NONE)
		return;
	size_t running = 0;
	for (size_t i = 0; i < listing.count; i++) {
		update_job(sandbox, &listing.jobs[i]);
		running += !listing.jobs[i].exited && !sandbox->refused;
	}
	end_unlisted_jobs(sandbox);
	sandbox->initial = false;
	tell(fleet, &sandbox->ref, (struct fleet_event){FLEET_LISTED, .running = running});
}

static struct fleet_sandbox *find_sandbox(const struct fleet *fleet, const struct sandbox_ref *ref)
{
	LIST_FOR_EACH (struct fleet_sandbox, sandbox, &fleet->sandboxes, link) {
		if (sandbox_ref_equals(&sandbox->ref, ref))
			return sandbox;
	}
	return NULL;
}

static struct fleet_sandbox *add_sandbox(struct fleet *fleet, const struct sandbox_ref *ref,
                                         bool initial)
{
	struct fleet_sandbox *sandbox = find_sandbox(fleet, ref);
	if (sandbox)
		return sandbox;
	sandbox = xmalloc(sizeof(*sandbox));
	*sandbox = (struct fleet_sandbox){.fleet = fleet, .ref = *ref, .initial = initial};
	list_init(&sandbox->jobs);
	list_append(&fleet->sandboxes, &sandbox->link);
	return sandbox;
}

static void drop_sandbox(struct fleet_sandbox *sandbox)
{
	LIST_FOR_EACH (struct fleet_job, job, &sandbox->jobs, link)
		drop_job(job);
	list_remove(&sandbox->link);
	free(sandbox);
}

static void set_state(struct fleet_sandbox *sandbox, enum sandbox_state state, bool initial)
{
	if (state != sandbox->state)
		tell(sandbox->fleet, &sandbox->ref,
		     (struct fleet_event){FLEET_SANDBOX, .initial = initial, .state = state});
	sandbox->state = state;
	sandbox->initial &= state != SANDBOX_STOPPED;
}

static void match_pattern(struct fleet *fleet, struct fleet_pattern *pattern,
                          struct sandbox_listing listing)
{
	struct sandbox_ref endpoint = sandbox_ref_make(listing.endpoint, "");
	tell_trouble(fleet, &endpoint, &pattern->trouble, listing.error);
	for (size_t i = 0; i < listing.count; i++) {
		if (!target_matches(&pattern->target, listing.sandboxes[i].name))
			continue;
		struct sandbox_ref ref =
			sandbox_ref_make(listing.endpoint, listing.sandboxes[i].name);
		struct fleet_sandbox *sandbox = add_sandbox(fleet, &ref, !pattern->listed);
		sandbox->matched = true;
		set_state(sandbox, listing.sandboxes[i].state, !pattern->listed);
	}
	pattern->listed |= listing.loaded && !listing.error;
}

static void match_patterns(struct fleet *fleet)
{
	LIST_FOR_EACH (struct fleet_sandbox, sandbox, &fleet->sandboxes, link)
		sandbox->matched = false;
	for (size_t i = 0; i < client_endpoint_count(fleet->client); i++) {
		struct sandbox_listing listing = inventory_sandboxes(fleet->inventory, i);
		LIST_FOR_EACH (struct fleet_pattern, pattern, &fleet->patterns, link) {
			if (strcmp(pattern->endpoint, listing.endpoint) == 0)
				match_pattern(fleet, pattern, listing);
		}
	}
}

/* One that has stopped is watched until the ends of its jobs are known. */
static bool needs_listing(const struct fleet_sandbox *sandbox)
{
	bool has_running_job = false;
	LIST_FOR_EACH (struct fleet_job, job, &sandbox->jobs, link)
		has_running_job |= job->attention.state != ATTENTION_EXITED;
	return sandbox->named ||
	       (sandbox->matched && (sandbox->state != SANDBOX_STOPPED || has_running_job));
}

static void watch_wanted(struct fleet *fleet)
{
	struct buffer wanted = {0};
	LIST_FOR_EACH (struct fleet_sandbox, sandbox, &fleet->sandboxes, link) {
		if (needs_listing(sandbox))
			buffer_append(&wanted, &sandbox->ref, sizeof(sandbox->ref));
	}
	inventory_watch(fleet->inventory, (const struct sandbox_ref *)wanted.data,
	                wanted.length / sizeof(struct sandbox_ref));
	buffer_finish(&wanted);
}

static void update(void *context)
{
	struct fleet *fleet = context;
	match_patterns(fleet);
	LIST_FOR_EACH (struct fleet_sandbox, sandbox, &fleet->sandboxes, link)
		update_jobs(sandbox);
	watch_wanted(fleet);
	LIST_FOR_EACH (struct fleet_sandbox, sandbox, &fleet->sandboxes, link) {
		if (sandbox->named || sandbox->matched)
			continue;
		if (sandbox->state != SANDBOX_UNKNOWN) {
			end_unlisted_jobs(sandbox);
			set_state(sandbox, SANDBOX_UNKNOWN, false);
		}
		drop_sandbox(sandbox);
	}
}

static void release(void *context)
{
	struct fleet *fleet = context;
	LIST_FOR_EACH (struct fleet_sandbox, sandbox, &fleet->sandboxes, link)
		drop_sandbox(sandbox);
	inventory_destroy(fleet->inventory);
}

struct fleet *fleet_create(struct client *client, struct scope *scope, bool insists,
                           fleet_listener *listener, void *context)
{
	struct fleet *fleet = scope_alloc(scope, sizeof(*fleet));
	*fleet = (struct fleet){client,
	                        scope,
	                        inventory_create_empty(client, update, fleet),
	                        loop_timer_create(scope, update, fleet),
	                        .insists = insists,
	                        .listener = listener,
	                        .context = context};
	list_init(&fleet->patterns);
	list_init(&fleet->sandboxes);
	scope_on_destroy(scope, release, fleet);
	return fleet;
}

bool fleet_add_pattern(struct fleet *fleet, const struct target *pattern, struct error *error)
{
	struct backend *backend = client_endpoint(fleet->client, pattern->endpoint, error);
	if (!backend)
		return false;
	struct fleet_pattern *kept = scope_alloc(fleet->scope, sizeof(*kept));
	kept->target = *pattern;
	kept->endpoint = scope_strdup(fleet->scope, backend_name(backend));
	list_append(&fleet->patterns, &kept->link);
	inventory_watch_endpoint(fleet->inventory, backend);
	return true;
}

void fleet_add_sandbox(struct fleet *fleet, const struct sandbox_ref *sandbox)
{
	struct fleet_sandbox *added = add_sandbox(fleet, sandbox, true);
	/* Drops the listing that is held, which may lack the job that it is added for. */
	added->named = false;
	watch_wanted(fleet);
	added->named = true;
	added->retells_trouble = true;
	update_soon(fleet);
}

void fleet_remove_sandbox(struct fleet *fleet, const struct sandbox_ref *sandbox)
{
	struct fleet_sandbox *found = find_sandbox(fleet, sandbox);
	if (found && found->named) {
		found->named = false;
		update_soon(fleet);
	}
}

bool fleet_is_empty(const struct fleet *fleet)
{
	LIST_FOR_EACH (struct fleet_sandbox, sandbox, &fleet->sandboxes, link) {
		if (sandbox->named)
			return false;
	}
	return list_empty(&fleet->patterns);
}

bool fleet_trouble_is_final(const struct error *error)
{
	return error->kind == ERROR_DENIED || error->kind == ERROR_UNSUPPORTED;
}
