#include "backend/wire/secrets.h"

#include <stdlib.h>

#include "loop/work.h"
#include "proto/bucket.h"
#include "store/named_secrets.h"
#include "store/secret.h"

struct secret_retry {
	struct call *call;
	scope_callback again;
	void *context;
	struct error locked;
};

static void on_unlocked(void *context, const struct error *error)
{
	struct secret_retry *retry = context;
	if (error)
		call_fail_advising(retry->call, error->kind, error->next_step, "%s: %s",
		                   retry->locked.cause, error->cause);
	else
		retry->again(retry->context);
}

bool call_retry_unlocked(struct call *call, const struct error *error, scope_callback again,
                         void *context)
{
	const struct secret_unlocker *unlocker = backend_secret_unlocker(call->backend);
	if (!error || !named_secret_was_locked(error) || !unlocker->unlock)
		return false;
	struct secret_retry retry = {call, again, context, *error};
	unlocker->unlock(unlocker->source, call->scope, on_unlocked,
	                 call_keep(call, &retry, sizeof(retry)));
	return true;
}

struct secret_search {
	struct call *call;
	json_t *names;
	secrets_handler *next;
	unsigned attempts;
};

struct secret_lookup {
	json_t *values; /* each is its secret's name until it is found */
	bool found;
	struct error error;
};

static void look_up(void *job, const struct work *work)
{
	struct secret_lookup *lookup = job;
	const char *key;
	json_t *item;
	json_object_foreach (lookup->values, key, item) {
		char *value = named_secret_find(json_string_value(item), &lookup->error);
		if (!value)
			return;
		json_string_set_nocheck(item, value);
		secret_free(value);
	}
	lookup->found = true;
}

static void release_lookup(void *job)
{
	json_decref(((struct secret_lookup *)job)->values);
	free(job);
}

static void start_lookup(void *context);

static void on_looked_up(void *context, void *job)
{
	struct secret_search *search = context;
	const struct secret_lookup *lookup = job;
	if (lookup->found)
		search->next(search->call, json_incref(lookup->values));
	else if (search->attempts > 1 ||
	         !call_retry_unlocked(search->call, &lookup->error, start_lookup, search))
		call_end(search->call, &lookup->error);
}

static void start_lookup(void *context)
{
	static const struct work_type type = {look_up, on_looked_up, release_lookup};
	struct secret_search *search = context;
	struct secret_lookup *lookup = xmalloc(sizeof(*lookup));
	*lookup = (struct secret_lookup){json_deep_copy(search->names)};
	search->attempts++;
	work_start(search->call->scope, &type, lookup, search);
}

void secrets_find(struct call *call, json_t *names, secrets_handler *next)
{
	struct secret_search search = {call, call_own_json(call, names), next};
	start_lookup(call_keep(call, &search, sizeof(search)));
}

void bucket_keys_find(struct call *call, secrets_handler *next)
{
	secrets_find(call,
	             json_pack("{ss ss}", "accessKeyId", BUCKET_KEY_ID, "secretAccessKey",
	                       BUCKET_SECRET_KEY),
	             next);
}
