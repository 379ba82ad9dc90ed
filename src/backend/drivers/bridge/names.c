#include "backend/drivers/bridge/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/script_text.h"
#include "backend/wire/endpoint.h"
#include "base/text.h"
#include "store/remembered.h"

/* No real name has a slash. */
static const char hidden_mark = '/';

static bool read_names(const struct call *call, struct remembered_names *names, struct error *error)
{
	return remembered_names_read(call_endpoint(call)->url, call->sandbox, names, error);
}

bool names_set(const struct call *call, const char *id, const char *name, struct error *error)
{
	return remembered_set_name(call_endpoint(call)->url, call->sandbox, id, name, error);
}

bool names_hide(const struct call *call, struct error *error)
{
	char *name = xasprintf("%c%s", hidden_mark, call->job.id);
	bool stored = names_set(call, call->job.id, name, error);
	free(name);
	return stored;
}

bool names_apply(const struct call *call, struct job_list *jobs, struct error *error)
{
	struct remembered_names names = {0};
	bool readable = read_names(call, &names, error);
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

bool names_list_ids(const struct call *call, struct strv *ids, struct error *error)
{
	struct remembered_names names = {0};
	bool readable = read_names(call, &names, error);
	strv_extend(ids, strv_items(&names.ids));
	remembered_names_finish(&names);
	return readable;
}

static const char *holder_of(const struct remembered_names *names, const char *name)
{
	for (size_t i = 0; i < names->ids.count; i++) {
		if (strcmp(names->names.items[i], name) == 0)
			return names->ids.items[i];
	}
	return NULL;
}

bool names_give_number(const struct call *call, const struct strv *older_ids,
                       const struct job_list *jobs, struct job *job, struct error *error)
{
	struct remembered_names names = {0};
	bool readable = read_names(call, &names, error);
	for (unsigned number = 1;; number++) {
		snprintf(job->name, sizeof(job->name), "%u", number);
		const char *holder = holder_of(&names, job->name);
		if (!holder || (strv_contains(older_ids, holder) && !is_running(jobs, holder)))
			break;
	}
	remembered_names_finish(&names);
	return readable && names_set(call, job->id, job->name, error);
}
