#include "backend/drivers/bridge/names.h"

#include <stdio.h>
#include <string.h>

#include "backend/drivers/bridge/script_text.h"
#include "backend/wire/endpoint.h"
#include "backend/wire/request.h"
#include "base/clock.h"
#include "base/text.h"
#include "term/activity.h"

/* No real name has a slash. */
static const char hidden_mark = '/';
static const char detached_mark[] = "detached/";

struct name_change {
	const struct call *call;
	const char *id, *name;
	/* For a number. */
	json_t *older;
	const struct job_list *jobs;
	struct job *job;
};

static bool read_names(const struct call *call, json_t *stored, struct remembered_names *names,
                       struct error *error)
{
	return remembered_names_read(stored, call_endpoint(call)->url, call->sandbox, names, error);
}

static bool set_name(void *context, json_t *stored, struct error *error)
{
	const struct name_change *change = context;
	return remembered_set_name(stored, call_endpoint(change->call)->url, change->call->sandbox,
	                           change->id, change->name, error);
}

void names_set(struct call *call, const char *id, const char *name, state_changed *next)
{
	struct name_change change = {call, id, name};
	stored_state_change(call, &remembered_file, set_name,
	                    call_keep(call, &change, sizeof(change)), next);
}

void names_hide(struct call *call)
{
	names_set(call, call->job.id, route_format(call, "%c%s", hidden_mark, call->job.id),
	          call_end);
}

void names_note_detached(struct call *call, const char *id, state_changed *next)
{
	names_set(call, id, route_format(call, "%s%s", detached_mark, id), next);
}

/* As an agent would. A session's failure is seen by whoever is attached to it. */
static void note_failure(struct job *process)
{
	struct job_activity *activity = &process->activity;
	uint64_t now_ms = clock_wall_ms();
	if (!activity_describe_failure(process->exit, activity->alert))
		return;
	activity->alert_id = 1;
	if (process->ended_ms > 0 && process->ended_ms < now_ms)
		activity->alert_ms = now_ms - process->ended_ms;
}

bool names_apply(const struct call *call, json_t *stored, struct job_list *jobs,
                 struct error *error)
{
	struct remembered_names names = {0};
	bool readable = read_names(call, stored, &names, error);
	size_t kept = 0;
	for (size_t i = 0; i < jobs->count; i++) {
		struct job *job = &jobs->items[i];
		const char *name = remembered_name_of(&names, job->id);
		struct error ignored;
		if (script_is_ours(job) || (name && name[0] == hidden_mark && job->exited)) {
			job_finish(job);
			continue;
		}
		if (name && job_name_check(name, &ignored))
			snprintf(job->name, sizeof(job->name), "%s", name);
		if (name && job->kind == JOB_PROCESS && job->exited)
			note_failure(job);
		script_unwrap(&job->command);
		jobs->items[kept++] = *job;
	}
	jobs->count = kept;
	remembered_names_finish(&names);
	return readable;
}

bool names_check_free(const struct job_list *jobs, const char *name, const char *id,
                      struct error *error)
{
	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = &jobs->items[i];
		if (job->exited || strcmp(job->name, name) != 0 || text_equals(job->id, id))
			continue;
		error_set(error, ERROR_CONFLICT, "a running %s is already called \"%s\"",
		          job_kind_name(job->kind), name);
		return error_advise(error, "choose another name, or end that one first");
	}
	return true;
}

static bool is_running(const struct job_list *jobs, const char *id)
{
	for (size_t i = 0; i < jobs->count; i++) {
		if (strcmp(jobs->items[i].id, id) == 0)
			return !jobs->items[i].exited;
	}
	return false;
}

static const char *holder_of(const struct remembered_names *names, const char *name)
{
	for (size_t i = 0; i < names->ids.count; i++) {
		if (strcmp(names->names.items[i], name) == 0)
			return names->ids.items[i];
	}
	return NULL;
}

static bool set_free_number(void *context, json_t *stored, struct error *error)
{
	struct name_change *change = context;
	struct job *job = change->job;
	struct remembered_names names = {0}, older = {0};
	bool readable = read_names(change->call, stored, &names, error) &&
	                read_names(change->call, change->older, &older, error);
	for (unsigned number = 1;; number++) {
		snprintf(job->name, sizeof(job->name), "%u", number);
		const char *holder = holder_of(&names, job->name);
		if (!holder ||
		    (strv_contains(&older.ids, holder) && !is_running(change->jobs, holder)))
			break;
	}
	remembered_names_finish(&older);
	remembered_names_finish(&names);
	return readable && set_name(change, stored, error);
}

void names_give_number(struct call *call, json_t *stored, const struct job_list *jobs,
                       struct job *job, state_changed *next)
{
	struct name_change change = {call, job->id, job->name, stored, jobs, job};
	stored_state_change(call, &remembered_file, set_free_number,
	                    call_keep(call, &change, sizeof(change)), next);
}

static bool add_sandbox(void *context, json_t *stored, struct error *error)
{
	const struct call *call = context;
	return remembered_add_sandbox(stored, call_endpoint(call)->url, call->sandbox, error);
}

void names_add_sandbox(struct call *call, state_changed *next)
{
	stored_state_change(call, &remembered_file, add_sandbox, call, next);
}

static bool forget_sandbox(void *context, json_t *stored, struct error *error)
{
	const struct call *call = context;
	return remembered_forget_sandbox(stored, call_endpoint(call)->url, call->sandbox, error);
}

void names_forget_sandbox(struct call *call)
{
	stored_state_change(call, &remembered_file, forget_sandbox, call, call_end);
}
