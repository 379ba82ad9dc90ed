#include "client/endpoints/stored_secrets.h"

#include <stdlib.h>

#include "client/endpoints/endpoints.h"
#include "loop/work.h"
#include "store/named_secrets.h"
#include "store/secret.h"

struct secret_request {
	struct scope *scope;
	char *name, *value; /* NULL if the key is all that is wanted */
	backend_done *done;
	void *context;
};

struct secret_write {
	struct master_key *master;
	char *name, *value;
	bool stored;
	struct error error;
};

static void run_write(void *job, const struct work *work)
{
	struct secret_write *write = job;
	write->stored = named_secret_store(write->master, write->name, write->value, &write->error);
}

static void on_written(void *context, void *job)
{
	const struct secret_request *request = context;
	const struct secret_write *write = job;
	request->done(request->context, write->stored ? NULL : &write->error);
}

static void release_write(void *job)
{
	struct secret_write *write = job;
	master_key_destroy(write->master);
	secret_free(write->value);
	free(write->name);
	free(write);
}

static void on_opened(void *context, const struct error *error, const struct master_key *master)
{
	static const struct work_type type = {run_write, on_written, release_write};
	struct secret_request *request = context;
	if (!error && request->name) {
		struct secret_write *write = xmalloc(sizeof(*write));
		*write = (struct secret_write){master_key_copy(master), xstrdup(request->name),
		                               secret_copy(span_of(request->value))};
		work_start(request->scope, &type, write, request);
		return;
	}
	struct error failure = error ? *error : (struct error){0};
	if (!error)
		named_secrets_unlock(master);
	else if (error->kind == ERROR_DENIED)
		error_advise(&failure, "give it at a terminal, or in DUNEMUX_PASSPHRASE");
	request->done(request->context, error ? &failure : NULL);
}

void stored_secret_set(struct keyring *keyring, struct scope *scope, const char *name,
                       const char *value, backend_done *done, void *context)
{
	struct secret_request *request = scope_alloc(scope, sizeof(*request));
	*request = (struct secret_request){scope, scope_strdup(scope, name), NULL, done, context};
	secret_set(&request->value, value);
	scope_on_destroy(scope, secret_free, request->value);
	keyring_await(keyring, scope, LOCAL_ENDPOINT, on_opened, request);
}

void stored_secrets_unlock(void *keyring, struct scope *scope, backend_done *done, void *context)
{
	stored_secret_set(keyring, scope, NULL, NULL, done, context);
}
