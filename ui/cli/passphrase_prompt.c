#include "cli/passphrase_prompt.h"

#include <string.h>

#include "cli/output.h"
#include "cli/prompt.h"
#include "client/endpoints/endpoints.h"
#include "store/secret.h"

enum {
	MAX_ATTEMPTS = 3
};

struct asker {
	struct scope *scope;
	struct keyring *keyring;
	int attempts;
	bool unlocking;
	struct error refusal; /* once set, it is the answer to every later need */
};

static char *choose_passphrase(struct error *error)
{
	output_message("keys are stored encrypted, under a passphrase that you choose now");
	char *first = prompt_secret("New passphrase", error);
	char *second = first ? prompt_secret("The same again", error) : NULL;
	if (second && strcmp(first, second) != 0) {
		error_set(error, ERROR_DENIED, "the two passphrases differ");
		secret_set(&second, NULL);
	}
	secret_free(first);
	return second;
}

static void ask(void *context);

static void on_attempt_ended(void *context, const struct error *error)
{
	struct asker *asker = context;
	asker->unlocking = false;
	if (!error)
		return;
	if (error->kind == ERROR_DENIED && ++asker->attempts < MAX_ATTEMPTS)
		output_message("%s", error->cause);
	else
		asker->refusal = *error;
	loop_defer(asker->scope, ask, asker);
}

static void ask(void *context)
{
	struct asker *asker = context;
	if (asker->refusal.kind != ERROR_NONE) {
		keyring_refuse(asker->keyring, &asker->refusal);
		return;
	}
	if (asker->unlocking || !keyring_is_awaited(asker->keyring, NULL))
		return;
	struct error error;
	char *passphrase = keyring_is_new(asker->keyring)
	                           ? choose_passphrase(&error)
	                           : prompt_secret("Passphrase for dunemux's keys", &error);
	if (!passphrase) {
		on_attempt_ended(asker, &error);
		return;
	}
	asker->unlocking = true;
	keyring_unlock(asker->keyring, asker->scope, passphrase, on_attempt_ended, asker);
	secret_free(passphrase);
}

void passphrase_prompt_install(struct invocation *invocation)
{
	if (!prompt_secret_possible())
		return;
	struct asker *asker = scope_alloc(invocation->scope, sizeof(*asker));
	asker->scope = invocation->scope;
	asker->keyring = endpoints_keyring(invocation->endpoints);
	keyring_on_need(asker->keyring, ask, asker);
}
