#include "client/endpoints/edit.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "client/endpoints/address.h"
#include "client/endpoints/credentials.h"
#include "client/endpoints/registry.h"
#include "loop/loop.h"
#include "loop/work.h"
#include "proto/target.h"
#include "store/secret.h"

/* The draft is the endpoint as it will be, with its new secrets still in memory. */
struct endpoint_saving {
	struct scope *scope;
	struct endpoints *endpoints;
	struct credential_source *draft;
	struct backend *tested;
	bool is_new, untested;
	struct error error;
	endpoint_saved *done;
	void *context;
};

/* A step that reads or writes files, on a thread. It has copies of all that it needs. */
struct file_step {
	struct credential_source *draft;
	char *header_file, *ca_file;
	struct master_key *master;
	struct endpoint_record old; /* zero-filled for a new endpoint */
	bool succeeded;
	struct error error;
};

static struct file_step *file_step_create(const struct credential_source *draft)
{
	struct file_step *step = xcalloc(1, sizeof(*step));
	step->draft = credential_source_create(draft->keyring, &draft->record);
	secret_set(&step->draft->key, draft->key);
	secret_set(&step->draft->headers, draft->headers);
	return step;
}

static void file_step_destroy(void *job)
{
	struct file_step *step = job;
	credential_source_destroy(step->draft);
	free(step->header_file);
	free(step->ca_file);
	master_key_destroy(step->master);
	endpoint_record_finish(&step->old);
	free(step);
}

static bool refuse_local(struct error *error)
{
	return error_set(error, ERROR_USAGE, "the endpoint \"%s\" is built in", LOCAL_ENDPOINT);
}

bool endpoints_check_new(const struct endpoints *endpoints, const char *name, const char *url,
                         struct error *error)
{
	if (address_looks_like_url(name) && !address_looks_like_url(url))
		return error_set(error, ERROR_USAGE, "the name comes first, and then the URL");
	if (!endpoint_name_check(name, error))
		return false;
	if (text_equals(name, LOCAL_ENDPOINT))
		return refuse_local(error);
	if (registry_find(endpoints, name)) {
		error_set(error, ERROR_CONFLICT, "endpoint \"%s\" exists already", name);
		return error_advise(error, "change its key with: dunemux endpoint key %s", name);
	}
	char *normal = address_normalize(url, error);
	bool valid = normal != NULL;
	free(normal);
	return valid;
}

const struct endpoint_record *endpoints_find_stored(const struct endpoints *endpoints,
                                                    const char *name, struct error *error)
{
	if (!endpoint_name_check(name, error) || !client_endpoint(endpoints->client, name, error))
		return NULL;
	const struct endpoint_record *record = endpoints_record(endpoints, name);
	if (!record)
		refuse_local(error);
	return record;
}

static bool apply_access(struct credential_source *draft, const struct endpoint_access *access,
                         struct error *error)
{
	struct endpoint_record *record = &draft->record;
	if ((access->key || access->key_command || access->header_file || access->ca_file ||
	     access->allow_http) &&
	    !address_takes_key(record->url, error))
		return false;
	if (access->key || access->key_command) {
		record->key_id[0] = '\0';
		xstrset(&record->key_command, access->key_command);
	}
	if (access->key) {
		draft->key = credentials_clean_key(span_of(access->key), error);
		if (!draft->key)
			return false;
	}
	record->allow_http |= access->allow_http;
	return true;
}

static void read_access_files(void *job, const struct work *work)
{
	struct file_step *step = job;
	struct credential_source *draft = step->draft;
	if (step->header_file) {
		draft->record.headers_id[0] = '\0';
		draft->headers = credentials_read_headers(step->header_file, &step->error);
	}
	step->succeeded = (!step->header_file || draft->headers) &&
	                  (!step->ca_file ||
	                   credential_source_set_ca_file(draft, step->ca_file, &step->error)) &&
	                  credential_source_check_privacy(draft, &step->error);
}

static void finish(void *context)
{
	struct endpoint_saving *saving = context;
	bool failed = saving->error.kind != ERROR_NONE;
	scope_detach(saving->scope);
	saving->done(saving->context, failed ? &saving->error : NULL,
	             failed ? NULL : &saving->draft->record);
	scope_destroy(saving->scope);
}

bool registry_drop_secrets(const struct endpoint_record *record, const struct endpoint_record *kept,
                           struct error *error)
{
	bool drops_key = record->key_id[0] && (!kept || strcmp(record->key_id, kept->key_id) != 0);
	bool drops_headers = record->headers_id[0] &&
	                     (!kept || strcmp(record->headers_id, kept->headers_id) != 0);
	return (!drops_key || key_store_remove(record->key_id, error)) &&
	       (!drops_headers || key_store_remove(record->headers_id, error));
}

/* New secrets get new ids, so the old record stays good until the new one is in place. */
static bool write_draft(struct credential_source *draft, const struct master_key *master,
                        const struct endpoint_record *old, struct error *error)
{
	struct endpoint_record *record = &draft->record;
	bool written =
		(!draft->key ||
	         key_store_add(master, record->url, draft->key, record->key_id, error)) &&
		(!draft->headers ||
	         key_store_add(master, record->url, draft->headers, record->headers_id, error)) &&
		(old ? endpoint_file_replace(record, error) : endpoint_file_add(record, error));
	/* A secret that is left behind belongs to nobody, and does no harm. */
	struct error ignored;
	if (!written)
		registry_drop_secrets(record, old, &ignored);
	else if (old)
		registry_drop_secrets(old, record, &ignored);
	return written;
}

static void run_write(void *job, const struct work *work)
{
	struct file_step *step = job;
	step->succeeded = write_draft(step->draft, step->master, step->old.name ? &step->old : NULL,
	                              &step->error);
}

static void on_written(void *context, void *job)
{
	struct endpoint_saving *saving = context;
	struct endpoints *endpoints = saving->endpoints;
	const struct file_step *step = job;
	const struct endpoint_record *record = &step->draft->record;
	struct credential_source *old = registry_find(endpoints, record->name);
	struct error error;
	if (!step->succeeded) {
		saving->error = step->error;
		keyring_lock_if_stale(endpoints->keyring, &step->error);
	} else if (old) {
		endpoint_record_finish(&old->record);
		endpoint_record_copy(&old->record, record);
	} else {
		struct credential_source *source =
			credential_source_create(endpoints->keyring, record);
		source->stored = true;
		if (!registry_add(endpoints, source, &error))
			saving->error = error;
	}
	finish(saving);
}

static void on_keyring_opened(void *context, const struct error *error,
                              const struct master_key *master)
{
	static const struct work_type type = {run_write, on_written, file_step_destroy};
	struct endpoint_saving *saving = context;
	const char *name = saving->draft->record.name;
	const struct credential_source *old =
		saving->is_new ? NULL : registry_find(saving->endpoints, name);
	if (error)
		saving->error = *error;
	else if (!saving->is_new && !old)
		error_set(&saving->error, ERROR_NOT_FOUND, "endpoint \"%s\" is gone", name);
	if (saving->error.kind != ERROR_NONE) {
		finish(saving);
		return;
	}
	struct file_step *step = file_step_create(saving->draft);
	step->master = master ? master_key_copy(master) : NULL;
	if (old)
		endpoint_record_copy(&step->old, &old->record);
	work_start(saving->scope, &type, step, saving);
}

static void store(struct endpoint_saving *saving)
{
	struct credential_source *draft = saving->draft;
	if (draft->key || draft->headers)
		keyring_await(draft->keyring, saving->scope, draft->record.name, on_keyring_opened,
		              saving);
	else
		on_keyring_opened(saving, NULL, NULL);
}

static void on_tested(void *context, const struct error *error)
{
	struct endpoint_saving *saving = context;
	if (error) {
		saving->error = *error;
		finish(saving);
		return;
	}
	xstrset(&saving->draft->record.kind, backend_kind(saving->tested));
	store(saving);
}

static void release(void *context)
{
	struct endpoint_saving *saving = context;
	if (saving->tested)
		backend_destroy(saving->tested);
	credential_source_destroy(saving->draft);
}

static struct endpoint_saving *saving_create(struct endpoints *endpoints, struct scope *scope,
                                             endpoint_saved *done, void *context)
{
	struct scope *own = scope_create(scope);
	struct endpoint_saving *saving = scope_alloc(own, sizeof(*saving));
	*saving = (struct endpoint_saving){
		.scope = own,
		.endpoints = endpoints,
		.done = done,
		.context = context,
	};
	scope_on_destroy(own, release, saving);
	return saving;
}

static void test_draft(struct endpoint_saving *saving)
{
	struct credential_source *draft = saving->draft;
	bool has_key = draft->key || draft->record.key_command || draft->record.key_id[0];
	const char *advice = has_key ? "give the SANDBOX_API_KEY that it was deployed with"
	                             : "it needs a key: give one with --key-stdin or --key-command";
	struct error error;
	saving->tested = credential_source_create_backend(draft, scope_loop(saving->scope), advice,
	                                                  &saving->endpoints->prompts, &error);
	if (saving->tested)
		backend_probe(saving->tested, saving->scope, on_tested, saving);
	else
		on_tested(saving, &error);
}

static void on_access_read(void *context, void *job)
{
	struct endpoint_saving *saving = context;
	struct file_step *step = job;
	credential_source_destroy(saving->draft);
	saving->draft = step->draft;
	step->draft = NULL;
	if (!step->succeeded)
		on_tested(saving, &step->error);
	else if (saving->untested)
		store(saving);
	else
		test_draft(saving);
}

static bool begin(struct endpoint_saving *saving, const struct endpoint_record *record,
                  const struct endpoint_access *access, struct error *error)
{
	static const struct work_type type = {read_access_files, on_access_read, file_step_destroy};
	saving->draft = credential_source_create(saving->endpoints->keyring, record);
	saving->untested = access->untested;
	if (!apply_access(saving->draft, access, error))
		return false;
	struct file_step *step = file_step_create(saving->draft);
	step->header_file = xstrdup(access->header_file);
	step->ca_file = xstrdup(access->ca_file);
	work_start(saving->scope, &type, step, saving);
	return true;
}

static void fail_soon(struct endpoint_saving *saving, const struct error *error)
{
	saving->error = *error;
	loop_defer(saving->scope, finish, saving);
}

void endpoints_add(struct endpoints *endpoints, struct scope *scope, const char *name,
                   const char *url, const struct endpoint_access *access, endpoint_saved *done,
                   void *context)
{
	struct endpoint_saving *saving = saving_create(endpoints, scope, done, context);
	saving->is_new = true;
	struct error error;
	struct endpoint_record record = {.name = xstrdup(name)};
	if (endpoints_check_new(endpoints, name, url, &error))
		record.url = address_normalize(url, &error);
	if (!record.url || !begin(saving, &record, access, &error))
		fail_soon(saving, &error);
	endpoint_record_finish(&record);
}

void endpoints_change_access(struct endpoints *endpoints, struct scope *scope, const char *name,
                             const struct endpoint_access *access, endpoint_saved *done,
                             void *context)
{
	struct endpoint_saving *saving = saving_create(endpoints, scope, done, context);
	struct error error;
	const struct endpoint_record *record = endpoints_find_stored(endpoints, name, &error);
	if (!record || !begin(saving, record, access, &error))
		fail_soon(saving, &error);
}
