#include "tui/features/endpoints/form.h"

#include <stdlib.h>

#include "client/endpoints/credentials.h"
#include "client/endpoints/edit.h"
#include "store/secret.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/features/endpoints/passphrase.h"

/* The answers so far. Each dialog has its own copy, in its scope. */
struct form {
	const char *name;
	const char *url; /* NULL when only the key changes */
};

static struct modal *keep_answers(struct modal *modal, const char *name, const char *url)
{
	struct form *form = modal->context = scope_alloc(modal->scope, sizeof(*form));
	*form = (struct form){scope_strdup(modal->scope, name), scope_strdup(modal->scope, url)};
	return modal;
}

static void ask(struct app *app, const struct form *form, struct prompt_spec spec,
                modal_accepted *accepted)
{
	keep_answers(modal_open(app, prompt_create(&spec), accepted), form->name, form->url);
}

static void ask_url(struct app *app, const struct form *form, const struct error *failure);
static void ask_key_source(struct app *app, const struct form *form, const struct error *failure);

static void on_saved(void *context, const struct error *error, const struct endpoint_record *record)
{
	struct modal *waiting = context;
	struct app *app = waiting->app;
	const struct form *form = waiting->context;
	if (!error)
		notice_show(app, TONE_GOOD, "Saved %s (%s)", record->name,
		            record->kind ? record->kind : "not tested");
	else if (form->url && error->kind == ERROR_DENIED)
		ask_key_source(app, form, error);
	else if (form->url)
		ask_url(app, form, error);
	else
		notice_error(app, error);
	modal_close(waiting);
}

static void test_and_save(struct app *app, const struct form *form,
                          const struct endpoint_access *access)
{
	struct endpoints *endpoints = app->options.endpoints;
	struct modal *waiting =
		modal_open_waiting(app, "Testing the endpoint", "This starts no container.");
	keep_answers(waiting, form->name, form->url);
	passphrase_expect(app->passphrase, waiting->scope, form->name);
	if (form->url)
		endpoints_add(endpoints, waiting->scope, form->name, form->url, access, on_saved,
		              waiting);
	else
		endpoints_change_access(endpoints, waiting->scope, form->name, access, on_saved,
		                        waiting);
}

static bool on_key(struct modal *modal)
{
	struct error error;
	char *key = credentials_clean_key(span_of(prompt_text(modal->dialog)), &error);
	if (!key)
		return modal_refuse(modal, &error);
	test_and_save(modal->app, modal->context, &(struct endpoint_access){.key = key});
	secret_free(key);
	return true;
}

static bool on_key_command(struct modal *modal)
{
	const char *command = prompt_text(modal->dialog);
	if (command[0])
		test_and_save(modal->app, modal->context,
		              &(struct endpoint_access){.key_command = command});
	return command[0];
}

enum key_source {
	KEY_PASTED,
	KEY_FROM_COMMAND,
	KEY_NONE,
};

static bool on_key_source(struct modal *modal)
{
	struct prompt_spec key = {"Its key", "The deployment's SANDBOX_API_KEY.", .secret = true};
	struct prompt_spec command = {"Its key",
	                              "A shell command that prints it, such as: pass sandboxes"};
	size_t source = menu_choice(modal->dialog);
	if (source == KEY_PASTED)
		ask(modal->app, modal->context, key, on_key);
	else if (source == KEY_FROM_COMMAND)
		ask(modal->app, modal->context, command, on_key_command);
	else
		test_and_save(modal->app, modal->context, &(struct endpoint_access){0});
	return true;
}

/* The caller frees it. */
static char *failure_text(const struct error *failure)
{
	return xasprintf("Not added: %s\n%s", failure->cause, failure->next_step);
}

/* A refused key is asked for again here, and not at the URL's prompt, which would show it. */
static void ask_key_source(struct app *app, const struct form *form, const struct error *failure)
{
	static const struct menu_item sources[] = {
		[KEY_PASTED] = {"Paste it", "stored encrypted", 'p'},
		[KEY_FROM_COMMAND] = {"Get it from a command", "nothing is stored", 'c'},
		[KEY_NONE] = {"It has none", NULL, 'n'},
	};
	char *message = failure ? failure_text(failure) : NULL;
	struct menu_spec menu = {"Its key", message, sources,
	                         form->url ? COUNT_OF(sources) : KEY_NONE};
	keep_answers(modal_open(app, menu_create(&menu), on_key_source), form->name, form->url);
	free(message);
}

static bool on_url(struct modal *modal)
{
	const struct form *form = modal->context;
	const char *url = prompt_text(modal->dialog);
	struct error error;
	if (!endpoints_check_new(modal->app->options.endpoints, form->name, url, &error))
		return modal_refuse(modal, &error);
	ask_key_source(modal->app, &(struct form){form->name, url}, NULL);
	return true;
}

/* After a failed test it comes back, with the reason and with what was typed. */
static void ask_url(struct app *app, const struct form *form, const struct error *failure)
{
	char *message =
		failure ? failure_text(failure) : xstrdup("Such as sandboxes.example.workers.dev");
	ask(app, form, (struct prompt_spec){"Its URL", message, form->url}, on_url);
	free(message);
}

static bool on_name(struct modal *modal)
{
	const char *name = prompt_text(modal->dialog);
	struct error error;
	if (!endpoint_name_check(name, &error))
		return modal_refuse(modal, &error);
	if (client_endpoint(modal->app->client, name, &error))
		return modal_refuse(modal, &(struct error){ERROR_CONFLICT, "that name is taken"});
	ask_url(modal->app, &(struct form){name}, NULL);
	return true;
}

void endpoint_form_add(struct app *app)
{
	struct prompt_spec prompt = {"Add an endpoint", "A name for it, such as prod:"};
	modal_open(app, prompt_create(&prompt), on_name);
}

void endpoint_form_change_key(struct app *app, const char *name)
{
	ask_key_source(app, &(struct form){name}, NULL);
}
