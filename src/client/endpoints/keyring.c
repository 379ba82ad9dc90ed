#include "client/endpoints/keyring.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "base/text.h"
#include "loop/loop.h"
#include "loop/work.h"
#include "store/secret.h"

static const char passphrase_variable[] = "DUNEMUX_PASSPHRASE";

struct keyring {
	struct scope *scope;
	struct master_key *master; /* NULL while locked */
	char *preset;              /* the passphrase from the environment, or NULL */
	bool trying_preset;
	bool is_new;
	struct list waiters;
	scope_callback needed;
	void *needed_context;
};

struct keyring_waiter {
	struct list link;
	struct keyring *keyring;
	struct scope *scope;
	const char *endpoint;
	struct error refusal;
	keyring_opened *done;
	void *context;
};

struct unlocking {
	struct keyring *keyring;
	char *passphrase;
	struct master_key *master;
	struct error error;
	backend_done *done;
};

struct keyring *keyring_create(struct loop *loop)
{
	struct keyring *keyring = xcalloc(1, sizeof(*keyring));
	keyring->scope = scope_create(loop_scope(loop));
	list_init(&keyring->waiters);
	char *preset = getenv(passphrase_variable);
	if (preset && *preset) {
		keyring->preset = secret_copy(span_of(preset));
		/* unsetenv alone would leave it in /proc/self/environ. */
		sodium_memzero(preset, strlen(preset));
	}
	unsetenv(passphrase_variable);
	return keyring;
}

void keyring_destroy(struct keyring *keyring)
{
	scope_destroy(keyring->scope);
	master_key_destroy(keyring->master);
	secret_free(keyring->preset);
	free(keyring);
}

void keyring_on_need(struct keyring *keyring, scope_callback needed, void *context)
{
	keyring->needed = needed;
	keyring->needed_context = context;
}

bool keyring_is_awaited(const struct keyring *keyring, const char *endpoint)
{
	if (keyring->preset)
		return false;
	LIST_FOR_EACH (struct keyring_waiter, waiter, &keyring->waiters, link)
		if (!endpoint || text_equals(waiter->endpoint, endpoint))
			return true;
	return false;
}

bool keyring_is_new(const struct keyring *keyring)
{
	return keyring->is_new;
}

void keyring_lock_if_stale(struct keyring *keyring, const struct error *failure)
{
	if (failure->kind != ERROR_CONFLICT)
		return;
	master_key_destroy(keyring->master);
	keyring->master = NULL;
}

static void serve(void *context);

static void release_waiters(struct keyring *keyring, const struct error *refusal)
{
	LIST_FOR_EACH (struct keyring_waiter, waiter, &keyring->waiters, link) {
		list_remove(&waiter->link);
		if (refusal)
			waiter->refusal = *refusal;
		loop_defer(waiter->scope, serve, waiter);
	}
}

void keyring_refuse(struct keyring *keyring, const struct error *error)
{
	release_waiters(keyring, error);
}

static void derive_key(void *job, const struct work *work)
{
	struct unlocking *unlocking = job;
	if (unlocking->passphrase[0])
		unlocking->master = key_store_unlock(unlocking->passphrase, &unlocking->error);
	else
		error_set(&unlocking->error, ERROR_DENIED, "the passphrase cannot be empty");
}

static void on_key_derived(void *context, void *job)
{
	struct unlocking *unlocking = job;
	struct keyring *keyring = unlocking->keyring;
	bool opened = unlocking->master != NULL;
	if (opened && !keyring->master) {
		keyring->master = unlocking->master;
		unlocking->master = NULL;
	}
	if (opened || unlocking->error.kind != ERROR_DENIED)
		release_waiters(keyring, opened ? NULL : &unlocking->error);
	unlocking->done(context, opened ? NULL : &unlocking->error);
}

static void release_unlocking(void *job)
{
	struct unlocking *unlocking = job;
	master_key_destroy(unlocking->master);
	secret_free(unlocking->passphrase);
	free(unlocking);
}

void keyring_unlock(struct keyring *keyring, struct scope *scope, const char *passphrase,
                    backend_done *done, void *context)
{
	static const struct work_type type = {derive_key, on_key_derived, release_unlocking};
	struct unlocking *unlocking = xcalloc(1, sizeof(*unlocking));
	*unlocking = (struct unlocking){
		.keyring = keyring,
		.passphrase = secret_copy(span_of(passphrase)),
		.done = done,
	};
	work_start(scope, &type, unlocking, context);
}

static void on_preset_tried(void *context, const struct error *error)
{
	struct keyring *keyring = context;
	keyring->trying_preset = false;
	if (!error)
		return;
	struct error refusal = *error;
	error_wrap(&refusal, "%s", passphrase_variable);
	keyring_refuse(keyring, &refusal);
	/* Somebody who can be asked may know better, next time. */
	secret_set(&keyring->preset, NULL);
}

struct store_check {
	bool readable, is_empty;
	struct error error;
};

static void check_store(void *job, const struct work *work)
{
	struct store_check *check = job;
	check->readable = key_store_is_empty(&check->is_empty, &check->error);
}

static void seek_passphrase(void *context, void *job)
{
	struct keyring_waiter *waiter = context;
	struct keyring *keyring = waiter->keyring;
	const struct store_check *check = job;
	struct error error;
	if (keyring->master) {
		serve(waiter);
		return;
	}
	list_append(&keyring->waiters, &waiter->link);
	keyring->is_new = check->is_empty;
	if (!check->readable) {
		keyring_refuse(keyring, &check->error);
	} else if (keyring->preset) {
		if (!keyring->trying_preset)
			keyring_unlock(keyring, keyring->scope, keyring->preset, on_preset_tried,
			               keyring);
		keyring->trying_preset = true;
	} else if (keyring->needed) {
		keyring->needed(keyring->needed_context);
	} else {
		error_set(&error, ERROR_DENIED,
		          "the key store needs %s passphrase, and there is no terminal to ask on",
		          keyring->is_new ? "a" : "its");
		error_advise(&error, "set %s, or give the endpoint a --key-command",
		             passphrase_variable);
		keyring_refuse(keyring, &error);
	}
}

static void serve(void *context)
{
	struct keyring_waiter *waiter = context;
	struct keyring *keyring = waiter->keyring;
	bool refused = waiter->refusal.kind != ERROR_NONE;
	if (!refused && !keyring->master) {
		static const struct work_type type = {check_store, seek_passphrase, free};
		work_start(waiter->scope, &type, xcalloc(1, sizeof(struct store_check)), waiter);
		return;
	}
	scope_detach(waiter->scope);
	waiter->done(waiter->context, refused ? &waiter->refusal : NULL,
	             refused ? NULL : keyring->master);
	scope_destroy(waiter->scope);
}

static void stop_waiting(void *context)
{
	struct keyring_waiter *waiter = context;
	list_remove(&waiter->link);
}

void keyring_await(struct keyring *keyring, struct scope *scope, const char *endpoint,
                   keyring_opened *done, void *context)
{
	struct scope *own = scope_create(scope);
	struct keyring_waiter *waiter = scope_alloc(own, sizeof(*waiter));
	*waiter = (struct keyring_waiter){
		.keyring = keyring,
		.scope = own,
		.endpoint = scope_strdup(own, endpoint),
		.done = done,
		.context = context,
	};
	scope_on_destroy(own, stop_waiting, waiter);
	loop_defer(own, serve, waiter);
}
