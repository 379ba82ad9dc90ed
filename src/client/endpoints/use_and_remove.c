/* The changes of client/endpoints/edit.h that contact nothing, and need no passphrase. */
#include <stdlib.h>

#include "base/text.h"
#include "client/endpoints/edit.h"
#include "client/endpoints/registry.h"
#include "loop/work.h"

struct listing_change {
	struct endpoints *endpoints;
	struct endpoint_record record; /* a copy, for the thread */
	bool allowed, written, succeeded;
	struct error error;
	backend_done *done;
};

static void release(void *job)
{
	endpoint_record_finish(&((struct listing_change *)job)->record);
	free(job);
}

static void write_default(void *job, const struct work *work)
{
	struct listing_change *change = job;
	const char *name = change->record.name;
	change->written = change->allowed &&
	                  endpoint_file_set_default(text_equals(name, LOCAL_ENDPOINT) ? NULL : name,
	                                            &change->error);
}

static void on_default_written(void *context, void *job)
{
	struct listing_change *change = job;
	bool chosen =
		change->written && client_choose_endpoint(change->endpoints->client,
	                                                  change->record.name, &change->error);
	change->done(context, chosen ? NULL : &change->error);
}

static bool may_be_default(const struct endpoints *endpoints, const char *name, struct error *error)
{
	if (!text_equals(name, LOCAL_ENDPOINT) && !endpoints_find_stored(endpoints, name, error))
		return false;
	const struct config *config = client_config(endpoints->client);
	const char *configured = strv_items(&config->default_endpoint.words)[0];
	if (!configured || text_equals(configured, name))
		return true;
	error_set(error, ERROR_CONFLICT, "%s:%d makes \"%s\" the default", config->path,
	          config->default_endpoint.line, configured);
	return error_advise(error, "change or remove that line");
}

void endpoints_use(struct endpoints *endpoints, struct scope *scope, const char *name,
                   backend_done *done, void *context)
{
	static const struct work_type type = {write_default, on_default_written, release};
	struct listing_change *change = xmalloc(sizeof(*change));
	*change = (struct listing_change){endpoints, {.name = xstrdup(name)}, .done = done};
	change->allowed = may_be_default(endpoints, name, &change->error);
	work_start(scope, &type, change, context);
}

static void write_removal(void *job, const struct work *work)
{
	struct listing_change *change = job;
	change->written =
		change->allowed && endpoint_file_remove(change->record.name, &change->error);
	change->succeeded =
		change->written &&
		(registry_drop_secrets(&change->record, NULL, &change->error) ||
	         error_wrap(&change->error, "the endpoint is removed, but not its secrets"));
}

static void on_removal_written(void *context, void *job)
{
	const struct listing_change *change = job;
	struct credential_source *source = registry_find(change->endpoints, change->record.name);
	if (change->written && source) {
		source->retired = true;
		client_retire_endpoint(change->endpoints->client, change->record.name);
	}
	change->done(context, change->succeeded ? NULL : &change->error);
}

void endpoints_remove(struct endpoints *endpoints, struct scope *scope, const char *name,
                      backend_done *done, void *context)
{
	static const struct work_type type = {write_removal, on_removal_written, release};
	struct listing_change *change = xmalloc(sizeof(*change));
	*change = (struct listing_change){endpoints, .done = done};
	const struct endpoint_record *record =
		endpoints_find_stored(endpoints, name, &change->error);
	change->allowed = record != NULL;
	if (record)
		endpoint_record_copy(&change->record, record);
	work_start(scope, &type, change, context);
}
