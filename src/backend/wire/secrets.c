#include "backend/wire/secrets.h"

#include <stdlib.h>

#include "loop/work.h"
#include "proto/bucket.h"
#include "store/named_secrets.h"
#include "store/secret.h"

struct key_search {
	struct call *call;
	void (*next)(struct call *call, json_t *keys);
	bool unlocked;
};

struct found_keys {
	char *id, *secret;
	struct error error;
};

static void look_up(void *job, const struct work *work)
{
	struct found_keys *found = job;
	if ((found->id = named_secret_find(BUCKET_KEY_ID, &found->error)))
		found->secret = named_secret_find(BUCKET_SECRET_KEY, &found->error);
}

static void release(void *job)
{
	struct found_keys *found = job;
	secret_free(found->id);
	secret_free(found->secret);
	free(found);
}

static void start_search(void *context, const struct error *error);

static void on_looked_up(void *context, void *job)
{
	struct key_search *search = context;
	struct call *call = search->call;
	const struct found_keys *found = job;
	const struct secret_unlocker *unlocker = backend_secret_unlocker(call->backend);
	if (found->secret) {
		search->next(call, json_pack("{ss ss}", "accessKeyId", found->id, "secretAccessKey",
		                             found->secret));
	} else if (named_secret_was_locked(&found->error) && unlocker->unlock &&
	           !search->unlocked) {
		search->unlocked = true;
		unlocker->unlock(unlocker->source, call->scope, start_search, search);
	} else {
		call_end(call, &found->error);
	}
}

static void start_search(void *context, const struct error *error)
{
	static const struct work_type type = {look_up, on_looked_up, release};
	struct key_search *search = context;
	if (error)
		call_end(search->call, error);
	else
		work_start(search->call->scope, &type, xcalloc(1, sizeof(struct found_keys)),
		           search);
}

void bucket_keys_find(struct call *call, void (*next)(struct call *call, json_t *keys))
{
	struct key_search search = {call, next};
	start_search(call_keep(call, &search, sizeof(search)), NULL);
}
