#include "tui/features/endpoints/state.h"

#include "client/endpoints/credentials.h"
#include "client/endpoints/edit.h"
#include "remote/near/command_url.h"
#include "store/secret.h"

/* The run's state. A key is never an operand, so that it is wiped with its prompt. */
struct endpoint_form {
	const char *name;
	const char *url; /* NULL when only the key changes */
};

static void ask_url(struct command_run *run, const struct error *failure);
static void ask_key_source(struct command_run *run, const struct error *failure);

static void on_saved(void *context, const struct error *error, const struct endpoint_record *record)
{
	struct modal *waiting = context;
	const struct endpoint_form *form = waiting->run->state;
	if (!error)
		notice_show(waiting->app, TONE_GOOD, "Saved %s (%s)", record->name,
		            record->kind ? record->kind : "not tested");
	else if (form->url && error->kind == ERROR_DENIED && !command_url_is(form->url))
		ask_key_source(waiting->run, error);
	else if (form->url)
		ask_url(waiting->run, error);
	else
		run_fail(waiting->run, error);
	modal_close(waiting);
}

static void test_and_save(struct command_run *run, const struct endpoint_access *access)
{
	const struct endpoint_form *form = run->state;
	struct endpoints *endpoints = app_options(run->app)->endpoints;
	struct modal *waiting =
		run_open_waiting(run, "Testing the endpoint", "This starts no container.");
	passphrase_expect(run->app, waiting->scope, form->name);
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
	test_and_save(modal->run, &(struct endpoint_access){.key = key});
	secret_free(key);
	return true;
}

static bool on_key_command(struct modal *modal)
{
	const char *command = prompt_text(modal->dialog);
	if (command[0])
		test_and_save(modal->run, &(struct endpoint_access){.key_command = command});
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
		run_open(modal->run, prompt_create(&key), on_key);
	else if (source == KEY_FROM_COMMAND)
		run_open(modal->run, prompt_create(&command), on_key_command);
	else
		test_and_save(modal->run, &(struct endpoint_access){0});
	return true;
}

static const char *failure_text(struct command_run *run, const struct error *failure)
{
	return run_format(run, "Not added: %s\n%s", failure->cause, failure->next_step);
}

/* A refused key is asked for again here, and not at the URL's prompt, which would show it. */
static void ask_key_source(struct command_run *run, const struct error *failure)
{
	static const struct menu_item sources[] = {
		[KEY_PASTED] = {"Paste it", "stored encrypted", 'p'},
		[KEY_FROM_COMMAND] = {"Get it from a command", "nothing is stored", 'c'},
		[KEY_NONE] = {"It has none", NULL, 'n'},
	};
	const struct endpoint_form *form = run->state;
	struct menu_spec menu = {"Its key", failure ? failure_text(run, failure) : NULL, sources,
	                         form->url ? COUNT_OF(sources) : KEY_NONE};
	run_open(run, menu_create(&menu), on_key_source);
}

static bool take_url(struct command_run *run, const char *url, struct error *error)
{
	struct endpoint_form *form = run->state;
	if (!endpoints_check_new(app_options(run->app)->endpoints, form->name, url, error))
		return false;
	form->url = scope_strdup(run->scope, url);
	if (command_url_is(url))
		test_and_save(run, &(struct endpoint_access){0});
	else
		ask_key_source(run, NULL);
	return true;
}

static bool on_url(struct modal *modal)
{
	struct error error;
	return take_url(modal->run, prompt_text(modal->dialog), &error) ||
	       modal_refuse(modal, &error);
}

/* After a failed test it comes back, with the reason and with what was typed. */
static void ask_url(struct command_run *run, const struct error *failure)
{
	const struct endpoint_form *form = run->state;
	const char *message =
		failure ? failure_text(run, failure)
			: "Such as sandboxes.example.workers.dev, ssh://me@box,\n"
			  "docker://, k8s://CONTEXT/NAMESPACE or command:PROGRAM ARGS";
	run_open(run, prompt_create(&(struct prompt_spec){"Its URL", message, form->url}), on_url);
}

void endpoint_form_add(struct command_run *run)
{
	const char *name = run_ask(
		run, &(struct prompt_spec){"Add an endpoint", "A name for it, such as prod:"});
	struct error error;
	if (!name)
		return;
	const char *url = run_operand(run);
	struct endpoint_form *form = run_keep(run, &(struct endpoint_form){0}, sizeof(*form));
	form->name = name;
	if (name[0] && client_endpoint(app_client(run->app), name, &error))
		run_refuse(run, "that name is taken");
	else if (!endpoint_name_check(name, &error) || (url && !take_url(run, url, &error)))
		run_fail(run, &error);
	else if (!url)
		ask_url(run, NULL);
}

void endpoint_form_change_key(struct command_run *run, const char *name)
{
	run_keep(run, &(struct endpoint_form){name}, sizeof(struct endpoint_form));
	ask_key_source(run, NULL);
}
