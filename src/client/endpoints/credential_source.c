#include "client/endpoints/credential_source.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/log.h"
#include "base/paths.h"
#include "client/endpoints/address.h"
#include "client/endpoints/credentials.h"
#include "loop/child.h"
#include "loop/loop.h"
#include "loop/work.h"
#include "store/plain_text.h"
#include "store/secret.h"

enum {
	MAX_CA_FILE_SIZE = 4 << 20
};

struct credential_fetch {
	struct scope *scope;
	struct credential_source *source;
	char *key;
	struct header_list headers;
	credentials_done *done;
	void *context;
};

struct credential_source *credential_source_create(struct keyring *keyring,
                                                   const struct endpoint_record *record)
{
	struct credential_source *source = xcalloc(1, sizeof(*source));
	source->keyring = keyring;
	endpoint_record_copy(&source->record, record);
	return source;
}

void credential_source_destroy(struct credential_source *source)
{
	if (!source)
		return;
	list_remove(&source->link);
	endpoint_record_finish(&source->record);
	secret_free(source->key);
	secret_free(source->headers);
	secret_free(source->used_key);
	secret_free(source->used_headers);
	free(source);
}

bool credential_source_check_privacy(const struct credential_source *source, struct error *error)
{
	const struct endpoint_record *record = &source->record;
	bool has_secrets = source->key || source->headers || record->key_command ||
	                   record->key_id[0] || record->headers_id[0];
	if (!has_secrets || record->allow_http || address_is_private(record->url))
		return true;
	error_set(error, ERROR_DENIED, "%s is plain http: anyone on the way could read its key",
	          record->url);
	return error_advise(error, "use https or, on a network that you trust, add --allow-http");
}

bool credential_source_set_ca_file(struct credential_source *source, const char *path,
                                   struct error *error)
{
	static const char marker[] = "CERTIFICATE-----";
	char *expanded = path_expand_home(path);
	struct buffer contents = {0};
	bool usable = file_read(expanded, MAX_CA_FILE_SIZE, &contents, error);
	if (usable && !memmem(buffer_text(&contents), contents.length, marker, strlen(marker))) {
		error_set(error, ERROR_USAGE, "%s holds no certificate in PEM form", path);
		usable = error_advise(error, "convert one with: openssl x509 -inform der -in FILE");
	}
	/* A link stays a link: it may be repointed when the certificate is renewed. */
	char *here = usable ? realpath(".", NULL) : NULL;
	if (usable) {
		free(source->record.ca_file);
		source->record.ca_file = path_join(here ? here : ".", expanded);
	}
	free(here);
	buffer_finish(&contents);
	free(expanded);
	return usable;
}

static void remember_secrets(const struct credential_fetch *fetch)
{
	struct buffer headers = secret_buffer();
	for (size_t i = 0; i < fetch->headers.count; i++) {
		buffer_append_text(&headers, fetch->headers.items[i]);
		buffer_append_byte(&headers, '\n');
	}
	secret_set(&fetch->source->used_key, fetch->key);
	secret_set(&fetch->source->used_headers, headers.length > 0 ? buffer_text(&headers) : NULL);
	secret_buffer_finish(&headers);
}

static void finish(struct credential_fetch *fetch, const struct error *error)
{
	log_mask(fetch->key);
	if (!error)
		remember_secrets(fetch);
	scope_detach(fetch->scope);
	fetch->done(fetch->context, error, error ? NULL : fetch->key,
	            error ? NULL : (const char *const *)fetch->headers.items);
	scope_destroy(fetch->scope);
}

static bool take_command_key(struct credential_fetch *fetch, const struct child_result *result,
                             struct error *error)
{
	struct span line = span_of("");
	struct span rest = span_trim(result->exit_code == 0 ? result->output : result->errors);
	/* pass keeps notes on the lines after the secret. */
	plain_text_next_line(&rest, &line);
	if (result->exit_code != 0)
		return error_set(error, ERROR_DENIED, "it exited with %d%s%.*s", result->exit_code,
		                 line.length > 0 ? ": " : "", (int)line.length, line.data);
	fetch->key = credentials_clean_key(line, error);
	return fetch->key != NULL;
}

static void on_command_ended(void *context, const struct error *error,
                             const struct child_result *result)
{
	struct credential_fetch *fetch = context;
	struct error failure = error ? *error : (struct error){0};
	if (!error && take_command_key(fetch, result, &failure)) {
		finish(fetch, NULL);
		return;
	}
	failure.kind = ERROR_DENIED;
	error_wrap(&failure, "the key command of endpoint \"%s\" failed",
	           fetch->source->record.name);
	error_advise(&failure, "it must print the key; try it in a shell: %s",
	             fetch->source->record.key_command);
	finish(fetch, &failure);
}

static void run_key_command(struct credential_fetch *fetch)
{
	const char *command = fetch->source->record.key_command;
	if (fetch->key || !command) {
		finish(fetch, NULL);
		return;
	}
	/* The user wrote this line for a shell, and nothing is ever added to it. */
	struct child_request request = {
		.argv = (const char *const[]){"/bin/sh", "-c", command, NULL},
		.output_limit = SECRET_MAX_SIZE,
	};
	child_run(fetch->scope, &request, on_command_ended, fetch);
}

/* What a fetch reads from the disk, on a thread. */
struct stored_secrets {
	struct endpoint_record record;
	struct master_key *master;
	char *key, *headers;
	struct error error;
};

static void release_stored(void *job)
{
	struct stored_secrets *stored = job;
	endpoint_record_finish(&stored->record);
	master_key_destroy(stored->master);
	secret_free(stored->key);
	secret_free(stored->headers);
	free(stored);
}

static struct stored_secrets *stored_create(const struct credential_fetch *fetch)
{
	struct stored_secrets *stored = xcalloc(1, sizeof(*stored));
	endpoint_record_copy(&stored->record, &fetch->source->record);
	secret_set(&stored->key, fetch->key);
	return stored;
}

static void read_secrets(void *job, const struct work *work)
{
	struct stored_secrets *stored = job;
	const struct endpoint_record *record = &stored->record;
	struct error error;
	bool read = true;
	if (!stored->key && record->key_id[0])
		read = (stored->key = key_store_read(stored->master, record->url, record->key_id,
		                                     &error));
	if (read && record->headers_id[0])
		read = (stored->headers = key_store_read(stored->master, record->url,
		                                         record->headers_id, &error));
	if (!read)
		stored->error = error;
}

static void fail_to_read(struct credential_fetch *fetch, struct error failure)
{
	keyring_lock_if_stale(fetch->source->keyring, &failure);
	if (failure.kind == ERROR_CORRUPT && !failure.next_step[0])
		error_advise(&failure, "store it again with: dunemux endpoint key %s",
		             fetch->source->record.name);
	finish(fetch, &failure);
}

static void on_secrets_read(void *context, void *job)
{
	struct credential_fetch *fetch = context;
	const struct stored_secrets *stored = job;
	secret_set(&fetch->key, stored->key);
	header_list_merge(&fetch->headers, stored->headers);
	if (stored->error.kind == ERROR_NONE)
		run_key_command(fetch);
	else
		fail_to_read(fetch, stored->error);
}

static void on_keyring_opened(void *context, const struct error *error,
                              const struct master_key *master)
{
	static const struct work_type type = {read_secrets, on_secrets_read, release_stored};
	struct credential_fetch *fetch = context;
	if (error) {
		fail_to_read(fetch, *error);
		return;
	}
	struct stored_secrets *stored = stored_create(fetch);
	stored->master = master_key_copy(master);
	work_start(fetch->scope, &type, stored, fetch);
}

static void begin_fetch(void *context)
{
	struct credential_fetch *fetch = context;
	struct credential_source *source = fetch->source;
	struct error error;
	if (!credential_source_check_privacy(source, &error)) {
		finish(fetch, &error);
		return;
	}
	secret_set(&fetch->key, source->key);
	header_list_merge(&fetch->headers, source->headers);
	if (source->record.headers_id[0] || (!fetch->key && source->record.key_id[0]))
		keyring_await(source->keyring, fetch->scope, source->record.name, on_keyring_opened,
		              fetch);
	else
		run_key_command(fetch);
}

static void copy_key_places(struct endpoint_record *to, const struct endpoint_record *from)
{
	xstrset(&to->key_command, from->key_command);
	memcpy(to->key_id, from->key_id, SECRET_ID_SIZE);
	memcpy(to->headers_id, from->headers_id, SECRET_ID_SIZE);
}

/* Another client may have given the endpoint a new key since this one started. */
static void read_key_places(void *job, const struct work *work)
{
	struct endpoint_record *ours = &((struct stored_secrets *)job)->record;
	struct endpoint_file file = {0};
	struct error ignored;
	size_t count = endpoint_file_read(&file, &ignored) ? file.count : 0;
	for (const struct endpoint_record *now = file.records; count > 0; now++, count--)
		if (strcmp(now->name, ours->name) == 0 && strcmp(now->url, ours->url) == 0)
			copy_key_places(ours, now);
	endpoint_file_finish(&file);
}

static void on_key_places_read(void *context, void *job)
{
	struct credential_fetch *fetch = context;
	copy_key_places(&fetch->source->record, &((struct stored_secrets *)job)->record);
	begin_fetch(fetch);
}

static void release_fetch(void *context)
{
	struct credential_fetch *fetch = context;
	secret_free(fetch->key);
	header_list_finish(&fetch->headers);
}

static void fetch_credentials(void *source, struct scope *scope, credentials_done *done,
                              void *context)
{
	struct scope *own = scope_create(scope);
	struct credential_fetch *fetch = scope_alloc(own, sizeof(*fetch));
	*fetch = (struct credential_fetch){
		.scope = own, .source = source, .done = done, .context = context};
	scope_on_destroy(own, release_fetch, fetch);
	static const struct work_type type = {read_key_places, on_key_places_read, release_stored};
	if (fetch->source->stored)
		work_start(own, &type, stored_create(fetch), fetch);
	else
		loop_defer(own, begin_fetch, fetch);
}

struct backend *credential_source_create_backend(struct credential_source *source,
                                                 struct loop *loop, const char *key_advice,
                                                 struct login_prompts *prompts, struct error *error)
{
	const struct endpoint_record *record = &source->record;
	struct backend_config config = {
		.name = record->name,
		.url = record->url,
		.key_advice = key_advice,
		.ca_file = record->ca_file,
		.fetch_credentials = fetch_credentials,
		.credentials_source = source,
		.prompts = prompts,
	};
	return backend_create(loop, &config, error);
}
