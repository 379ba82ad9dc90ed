#include "cli/commands/setup/completion/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "backend/snapshots.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/lookup.h"
#include "cli/output.h"
#include "client/endpoints/endpoints.h"
#include "client/manage/manage.h"
#include "client/transfer/completion.h"
#include "store/profiles.h"

/* A press of Tab must not hang on an endpoint that is down. */
enum {
	PATIENCE_MS = 3000
};

struct inquiry {
	struct outcome outcome;
	struct invocation *invocation;
	const char *partial;
	struct strv candidates;
	/* What goes round each name that an endpoint gives. */
	struct span before;
	const char *after;
	bool running; /* of the sandbox that was looked up */
};

static void offer(struct inquiry *inquiry, const char *name)
{
	strv_pushf(&inquiry->candidates, "%.*s%s%s", (int)inquiry->before.length,
	           inquiry->before.data, name, inquiry->after);
}

static void frame(struct inquiry *inquiry, size_t kept, const char *after)
{
	inquiry->before = span_first(span_of(inquiry->partial), kept);
	inquiry->after = after;
}

static bool await(struct inquiry *inquiry)
{
	struct error ignored;
	bool succeeded = outcome_await(&inquiry->outcome, inquiry->invocation, &ignored);
	inquiry->outcome = (struct outcome){0};
	return succeeded;
}

static void add_flags(struct inquiry *inquiry, const struct flag *flags)
{
	for (; flags && flags->name; flags++)
		strv_pushf(&inquiry->candidates, "--%s", flags->name);
}

static void add_endpoints(struct inquiry *inquiry)
{
	struct client *client = inquiry->invocation->client;
	for (size_t i = 0; i < client_endpoint_count(client); i++)
		offer(inquiry, backend_name(client_endpoint_at(client, i)));
}

static void on_sandboxes(void *context, const struct error *error, const struct sandbox *sandboxes,
                         size_t count)
{
	struct inquiry *inquiry = context;
	for (size_t i = 0; !error && i < count; i++)
		offer(inquiry, sandboxes[i].name);
	outcome_set(&inquiry->outcome, error);
}

static void add_sandboxes(struct inquiry *inquiry, const char *after)
{
	const char *at = strchr(inquiry->partial, '@');
	frame(inquiry, at ? (size_t)(at - inquiry->partial) + 1 : 0, after);
	if (at) {
		add_endpoints(inquiry);
		return;
	}
	client_list_sandboxes(inquiry->invocation->client, inquiry->invocation->scope, NULL,
	                      on_sandboxes, inquiry);
	await(inquiry);
}

static void on_jobs(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct inquiry *inquiry = context;
	for (size_t i = 0; !error && i < count; i++)
		offer(inquiry, job_label(&jobs[i]).text);
	outcome_set(&inquiry->outcome, error);
}

static void add_jobs(struct inquiry *inquiry)
{
	struct invocation *invocation = inquiry->invocation;
	size_t length = strcspn(inquiry->partial, "/");
	char *text = xstrndup(inquiry->partial, length);
	struct sandbox_ref sandbox;
	struct error ignored;
	if (lookup_sandbox(invocation, text, &sandbox, &ignored)) {
		frame(inquiry, length + 1, "");
		client_list_jobs(invocation->client, invocation->scope, &sandbox, on_jobs, inquiry);
		await(inquiry);
	}
	free(text);
}

static void on_snapshots(void *context, const struct error *error, const struct snapshot *snapshots,
                         size_t count)
{
	struct inquiry *inquiry = context;
	for (size_t i = 0; !error && i < count; i++)
		offer(inquiry, snapshots[i].name);
	outcome_set(&inquiry->outcome, error);
}

/* `sandbox` is an operand that may name the endpoint, or NULL. */
static void add_snapshots(struct inquiry *inquiry, const char *sandbox)
{
	struct invocation *invocation = inquiry->invocation;
	struct target target = {0};
	struct error ignored;
	if (sandbox && !target_parse(sandbox, TARGET_WITH_NAME, &target, &ignored))
		return;
	struct backend *backend = client_endpoint(invocation->client, target.endpoint, &ignored);
	if (!backend)
		return;
	backend_list_snapshots(backend, invocation->scope, on_snapshots, inquiry);
	await(inquiry);
}

static void add_signals(struct inquiry *inquiry)
{
	for (int number = 1; signal_name(number); number++)
		offer(inquiry, signal_name(number));
}

static void on_paths(void *context, const struct error *error, const struct strv *paths)
{
	struct inquiry *inquiry = context;
	for (size_t i = 0; !error && i < paths->count; i++)
		offer(inquiry, paths->items[i]);
	outcome_set(&inquiry->outcome, error);
}

static void add_paths(struct inquiry *inquiry, const struct place *begun)
{
	frame(inquiry, strlen(inquiry->partial) - strlen(begun->path), "");
	complete_path(inquiry->invocation->scope, begun, on_paths, inquiry);
	await(inquiry);
}

static void on_sandbox(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct inquiry *inquiry = context;
	inquiry->running = !error && sandbox->state == SANDBOX_RUNNING;
	outcome_set(&inquiry->outcome, error);
}

static void add_remote_paths(struct inquiry *inquiry)
{
	struct invocation *invocation = inquiry->invocation;
	struct target target;
	struct place begun = {.sandbox = target.sandbox};
	struct error ignored;
	if (!remote_path_parse(inquiry->partial, &target, &begun.path, &ignored))
		return;
	begun.backend = client_endpoint(invocation->client, target.endpoint, &ignored);
	if (!begun.backend)
		return;
	backend_find_sandbox(begun.backend, invocation->scope, target.sandbox, on_sandbox, inquiry);
	if (await(inquiry) && inquiry->running)
		add_paths(inquiry, &begun);
}

/* Where a word can only be a local path, the shell does better by itself. */
static void add_places(struct inquiry *inquiry)
{
	if (remote_path_is_remote(inquiry->partial)) {
		add_remote_paths(inquiry);
	} else if (!strpbrk(inquiry->partial, "/~$")) {
		add_paths(inquiry, &(struct place){.path = inquiry->partial});
		add_sandboxes(inquiry, ":");
	}
}

/* A command's first operand says, by its name in the help, what kind of thing it is. */
static void add_operands(struct inquiry *inquiry, const struct arguments *typed)
{
	const struct command *command = typed->command;
	const char *operands = command->operands ? command->operands : "";
	struct span first = span_of(operands + (operands[0] == '['));
	bool takes_job = span_starts_with(first, "TARGET");
	if (typed->operand_count == 1 && span_equals(first, "TARGET SIGNAL"))
		add_signals(inquiry);
	else if (typed->operand_count > 0 && (command->max_operands != ANY_NUMBER || takes_job))
		return;
	else if (text_equals(command->name, "snapshot rm"))
		add_snapshots(inquiry, NULL);
	else if (command->manages_endpoints && span_equals(first, "NAME"))
		add_endpoints(inquiry);
	else if (span_starts_with(first, "SOURCE"))
		add_places(inquiry);
	else if (takes_job && strchr(inquiry->partial, '/'))
		add_jobs(inquiry);
	else if (takes_job || span_starts_with(first, "SANDBOX"))
		add_sandboxes(inquiry, "");
}

static void add_setting_names(struct inquiry *inquiry)
{
	for (const struct setting *setting = setting_table; setting->name; setting++)
		strv_push(&inquiry->candidates, setting->name);
}

static void add_values(struct inquiry *inquiry, const struct arguments *typed)
{
	if (text_equals(typed->lacks_value->name, "endpoint"))
		add_endpoints(inquiry);
	else if (text_equals(typed->lacks_value->name, "profile"))
		profiles_list(client_config(inquiry->invocation->client), &inquiry->candidates);
	else if (text_equals(typed->lacks_value->name, "unset"))
		add_setting_names(inquiry);
	else if (text_equals(typed->lacks_value->value, "SNAPSHOT"))
		add_snapshots(inquiry, typed->operands[0]);
}

static void gather(struct inquiry *inquiry, const struct arguments *typed)
{
	struct error ignored;
	bool has_endpoint = client_choose_endpoint(inquiry->invocation->client,
	                                           arguments_value(typed, "endpoint"), &ignored);
	if (typed->lacks_value) {
		add_values(inquiry, typed);
	} else if (inquiry->partial[0] == '-') {
		add_flags(inquiry, typed->command ? typed->command->flags : NULL);
		add_flags(inquiry, global_flags);
	} else if (!typed->command) {
		commands_next_words(commands, typed->group, &inquiry->candidates);
	} else if (has_endpoint) {
		add_operands(inquiry, typed);
	}
}

void candidates_print(struct invocation *invocation, const char *const *words)
{
	struct strv before = {0};
	for (; words[1]; words++)
		strv_push(&before, *words);
	struct inquiry inquiry = {.invocation = invocation, .partial = *words};
	/* "--flag=" is followed by the same values as "--flag ". */
	const char *equals = span_starts_with(span_of(*words), "--") ? strchr(*words, '=') : NULL;
	if (equals)
		strv_pushf(&before, "%.*s", (int)(equals - *words), *words);
	frame(&inquiry, equals ? (size_t)(equals - *words) + 1 : 0, "");
	invocation->hurried = true;
	keyring_on_need(endpoints_keyring(invocation->endpoints), NULL, NULL);
	outcome_set_deadline(invocation, PATIENCE_MS);

	struct arguments typed;
	struct error ignored;
	arguments_parse(&typed, cli_grammar(commands), strv_items(&before), &ignored);
	if (!strv_contains(&before, "--"))
		gather(&inquiry, &typed);
	for (size_t i = 0; i < inquiry.candidates.count; i++)
		if (span_starts_with(span_of(inquiry.candidates.items[i]), inquiry.partial))
			output_line("%s", inquiry.candidates.items[i]);
	arguments_finish(&typed);
	strv_finish(&inquiry.candidates);
	strv_finish(&before);
}
