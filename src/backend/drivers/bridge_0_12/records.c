#include "backend/drivers/bridge_0_12/records.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/tunnels.h"
#include "backend/wire/endpoint.h"
#include "loop/scope.h"

enum {
	EXITED_JOBS_KEPT = 64
};

/* {"URL/SANDBOX": {"session": [SNAPSHOT...], "process": [SNAPSHOT...]}} */
const struct state_file records_file = {"jobs-0.12.json", 1};

struct record_edit {
	char *key;
	const char *id; /* to replace or drop; NULL drops the sandbox */
	struct job *job;
	bool wants_number;
	bool notes_exit; /* in place of `job`: the recorded one, with `exit` */
	struct exit_status exit;
};

static char *key_of(const struct call *call)
{
	return xasprintf("%s/%s", call_endpoint(call)->url, call->sandbox);
}

static bool load(const json_t *root, const char *key, struct job_list *jobs, struct error *error)
{
	const json_t *sandbox = json_object_get(root, key);
	for (enum job_kind kind = JOB_SESSION; sandbox && kind <= JOB_PROCESS; kind++)
		if (!job_list_from_json(json_object_get(sandbox, job_kind_name(kind)), kind, jobs,
		                        error))
			return state_file_damaged(&records_file, "a job in it makes no sense",
			                          error);
	return true;
}

static void release_jobs(void *context)
{
	job_list_finish(context);
}

struct job_list *records_parse(struct call *call, const struct error *failure, const json_t *root)
{
	struct job_list *jobs = scope_alloc(call->scope, sizeof(*jobs));
	scope_on_destroy(call->scope, release_jobs, jobs);
	struct error error;
	char *key = key_of(call);
	bool loaded = !failure && load(root, key, jobs, &error);
	free(key);
	if (loaded)
		return jobs;
	call_end(call, failure ? failure : &error);
	return NULL;
}

bool records_exist(const struct call *call, const json_t *root)
{
	char *key = key_of(call);
	bool exist = json_object_get(root, key) != NULL;
	free(key);
	return exist;
}

struct job *records_find(const struct job_list *jobs, const char *id)
{
	for (size_t i = 0; i < jobs->count; i++)
		if (strcmp(jobs->items[i].id, id) == 0)
			return &jobs->items[i];
	return NULL;
}

static void give_number(const struct job_list *jobs, struct job *job)
{
	bool taken = true;
	for (unsigned number = 1; taken; number++) {
		snprintf(job->name, sizeof(job->name), "%u", number);
		taken = false;
		for (size_t i = 0; i < jobs->count; i++)
			taken |= !jobs->items[i].exited &&
			         strcmp(jobs->items[i].name, job->name) == 0;
	}
}

static void add_snapshot(json_t *sandbox, const struct job *job)
{
	json_array_append_new(json_object_get(sandbox, job_kind_name(job->kind)),
	                      job_to_json(job, true));
}

static json_t *edited(const struct job_list *jobs, const struct record_edit *edit)
{
	json_t *sandbox =
		json_pack("{s[]s[]}", job_kind_name(JOB_SESSION), job_kind_name(JOB_PROCESS));
	size_t exited = 0;
	for (size_t i = 0; i < jobs->count; i++)
		exited += jobs->items[i].exited;
	/* One that has just ended moves to the end, so that it is the last to be forgotten. */
	const struct job *before = records_find(jobs, edit->id);
	bool goes_last = edit->job && (!before || (edit->job->exited && !before->exited));

	for (size_t i = 0; i < jobs->count; i++) {
		struct job *job = &jobs->items[i];
		/* As on the agent, a job that has exited gives its name up. */
		if (edit->job && !edit->job->exited && job->exited &&
		    strcmp(job->name, edit->job->name) == 0)
			job->name[0] = '\0';
		if (strcmp(job->id, edit->id) == 0)
			job = goes_last ? NULL : edit->job;
		else if (job->exited && exited-- > EXITED_JOBS_KEPT)
			job = NULL;
		if (job)
			add_snapshot(sandbox, job);
	}
	if (goes_last)
		add_snapshot(sandbox, edit->job);
	return sandbox;
}

static bool apply(void *context, json_t *root, struct error *error)
{
	struct record_edit edit = *(struct record_edit *)context;
	if (!edit.id) {
		json_object_del(root, edit.key);
		return true;
	}
	struct job_list jobs = {0};
	bool loaded = load(root, edit.key, &jobs, error);
	if (edit.wants_number)
		give_number(&jobs, edit.job);
	const struct job *recorded = records_find(&jobs, edit.id);
	struct job exited;
	if (edit.notes_exit && recorded) {
		exited = *recorded;
		exited.exited = true;
		exited.exit = edit.exit;
		edit.job = &exited;
	}
	if (loaded && (edit.job || recorded))
		json_object_set_new(root, edit.key, edited(&jobs, &edit));
	job_list_finish(&jobs);
	return loaded;
}

static struct record_edit *edit_create(struct scope *scope, const struct call *call, const char *id)
{
	if (!id)
		tunnels_forget(call);
	struct record_edit *edit = scope_alloc(scope, sizeof(*edit));
	*edit = (struct record_edit){key_of(call), scope_strdup(scope, id)};
	scope_on_destroy(scope, free, edit->key);
	return edit;
}

void records_put(struct call *call, struct job *job, state_changed *next)
{
	struct record_edit *edit = edit_create(call->scope, call, job->id);
	edit->job = job;
	edit->wants_number = job->kind == JOB_SESSION && !job->name[0] && !job->exited;
	stored_state_change(call, &records_file, apply, edit, next);
}

void records_drop(struct call *call, const char *id, state_changed *next)
{
	stored_state_change(call, &records_file, apply, edit_create(call->scope, call, id), next);
}

void records_note_gone(const struct call *call, const char *id)
{
	struct scope *scope = scope_create(call->scope);
	stored_state_change_later(scope, &records_file, apply, edit_create(scope, call, id));
}

void records_note_exit(const struct call *call, const char *id, struct exit_status status)
{
	struct scope *scope = scope_create(call->scope);
	struct record_edit *edit = edit_create(scope, call, id);
	edit->notes_exit = true;
	edit->exit = status;
	stored_state_change_later(scope, &records_file, apply, edit);
}
