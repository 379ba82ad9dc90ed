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
	TIMEOUT_MS = 3000
};

struct completion {
	struct outcome outcome;
	struct invocation *invocation;
	const char *partial;
	struct strv candidates;
	/* What goes round each name that an endpoint gives. */
	struct span before;
	const char *after;
	bool running; /* of the sandbox that was looked up */
};

static void offer(struct completion *completion, const char *name)
{
	strv_pushf(&completion->candidates, "%.*s%s%s", (int)completion->before.length,
	           completion->before.data, name, completion->after);
}

static void set_affixes(struct completion *completion, size_t kept, const char *after)
{
	completion->before = span_first(span_of(completion->partial), kept);
	completion->after = after;
}

static bool await(struct completion *completion)
{
	struct error ignored;
	bool succeeded = outcome_await(&completion->outcome, completion->invocation, &ignored);
	completion->outcome = (struct outcome){0};
	return succeeded;
}

static void add_flags(struct completion *completion, const struct flag *flags)
{
	for (; flags && flags->name; flags++)
		strv_pushf(&completion->candidates, "--%s", flags->name);
}

static void add_endpoints(struct completion *completion)
{
	struct client *client = completion->invocation->client;
	for (size_t i = 0; i < client_endpoint_count(client); i++)
		offer(completion, backend_name(client_endpoint_at(client, i)));
}

static void on_sandboxes(void *context, const struct error *error, const struct sandbox *sandboxes,
                         size_t count)
{
	struct completion *completion = context;
	for (size_t i = 0; !error && i < count; i++)
		offer(completion, sandboxes[i].name);
	outcome_set(&completion->outcome, error);
}

static void add_sandboxes(struct completion *completion, const char *after)
{
	const char *at = strchr(completion->partial, '@');
	set_affixes(completion, at ? (size_t)(at - completion->partial) + 1 : 0, after);
	if (at) {
		add_endpoints(completion);
		return;
	}
	client_list_sandboxes(completion->invocation->client, completion->invocation->scope, NULL,
	                      on_sandboxes, completion);
	await(completion);
}

static void on_jobs(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct completion *completion = context;
	for (size_t i = 0; !error && i < count; i++)
		offer(completion, job_label(&jobs[i]).text);
	outcome_set(&completion->outcome, error);
}

static void add_jobs(struct completion *completion)
{
	struct invocation *invocation = completion->invocation;
	size_t length = strcspn(completion->partial, "/");
	char *text = xstrndup(completion->partial, length);
	struct sandbox_ref sandbox;
	struct error ignored;
	if (lookup_sandbox(invocation, text, &sandbox, &ignored)) {
		set_affixes(completion, length + 1, "");
		client_list_jobs(invocation->client, invocation->scope, &sandbox, on_jobs,
		                 completion);
		await(completion);
	}
	free(text);
}

static void on_snapshots(void *context, const struct error *error, const struct snapshot *snapshots,
                         size_t count)
{
	struct completion *completion = context;
	for (size_t i = 0; !error && i < count; i++)
		offer(completion, snapshots[i].name);
	outcome_set(&completion->outcome, error);
}

/* `sandbox` is an operand that may name the endpoint, or NULL. */
static void add_snapshots(struct completion *completion, const char *sandbox)
{
	struct invocation *invocation = completion->invocation;
	struct target target = {0};
	struct error ignored;
	if (sandbox && !target_parse(sandbox, TARGET_WITH_NAME, &target, &ignored))
		return;
	struct backend *backend = client_endpoint(invocation->client, target.endpoint, &ignored);
	if (!backend)
		return;
	backend_list_snapshots(backend, invocation->scope, on_snapshots, completion);
	await(completion);
}

static void add_signals(struct completion *completion)
{
	for (int number = 1; signal_name(number); number++)
		offer(completion, signal_name(number));
}

static void on_paths(void *context, const struct error *error, const struct strv *paths)
{
	struct completion *completion = context;
	for (size_t i = 0; !error && i < paths->count; i++)
		offer(completion, paths->items[i]);
	outcome_set(&completion->outcome, error);
}

static void add_paths(struct completion *completion, const struct place *begun)
{
	set_affixes(completion, strlen(completion->partial) - strlen(begun->path), "");
	complete_path(completion->invocation->scope, begun, on_paths, completion);
	await(completion);
}

static void on_sandbox(void *context, const struct error *error, const struct sandbox *sandbox)
{
	struct completion *completion = context;
	completion->running = !error && sandbox->state == SANDBOX_RUNNING;
	outcome_set(&completion->outcome, error);
}

static void add_remote_paths(struct completion *completion)
{
	struct invocation *invocation = completion->invocation;
	struct target target;
	struct place begun = {.sandbox = target.sandbox};
	struct error ignored;
	if (!remote_path_parse(completion->partial, &target, &begun.path, &ignored))
		return;
	begun.backend = client_endpoint(invocation->client, target.endpoint, &ignored);
	if (!begun.backend)
		return;
	backend_find_sandbox(begun.backend, invocation->scope, target.sandbox, on_sandbox,
	                     completion);
	if (await(completion) && completion->running)
		add_paths(completion, &begun);
}

/* Where a word can only be a local path, the shell does better by itself. */
static void add_places(struct completion *completion)
{
	if (remote_path_is_remote(completion->partial)) {
		add_remote_paths(completion);
	} else if (!strpbrk(completion->partial, "/~$")) {
		add_paths(completion, &(struct place){.path = completion->partial});
		add_sandboxes(completion, ":");
	}
}

/* A command's first operand says, by its name in the help, what kind of thing it is. */
static void add_operands(struct completion *completion, const struct arguments *typed)
{
	const struct command *command = typed->command;
	const char *operands = command->operands ? command->operands : "";
	struct span first = span_of(operands + (operands[0] == '['));
	bool takes_job = span_starts_with(first, "TARGET");
	if (typed->operand_count == 1 && span_equals(first, "TARGET SIGNAL"))
		add_signals(completion);
	else if (typed->operand_count > 0 && (command->max_operands != ANY_NUMBER || takes_job))
		return;
	else if (text_equals(command->name, "snapshot rm"))
		add_snapshots(completion, NULL);
	else if (command->manages_endpoints && span_equals(first, "NAME"))
		add_endpoints(completion);
	else if (span_starts_with(first, "SOURCE"))
		add_places(completion);
	else if (takes_job && strchr(completion->partial, '/'))
		add_jobs(completion);
	else if (takes_job || span_starts_with(first, "SANDBOX"))
		add_sandboxes(completion, "");
}

static void add_setting_names(struct completion *completion)
{
	for (const struct setting *setting = setting_table; setting->name; setting++)
		strv_push(&completion->candidates, setting->name);
}

static void add_values(struct completion *completion, const struct arguments *typed)
{
	if (text_equals(typed->lacks_value->name, "endpoint"))
		add_endpoints(completion);
	else if (text_equals(typed->lacks_value->name, "profile"))
		profiles_list(client_config(completion->invocation->client),
		              &completion->candidates);
	else if (text_equals(typed->lacks_value->name, "unset"))
		add_setting_names(completion);
	else if (text_equals(typed->lacks_value->value, "SNAPSHOT"))
		add_snapshots(completion, typed->operands[0]);
}

static void gather(struct completion *completion, const struct arguments *typed)
{
	struct error ignored;
	bool has_endpoint = client_choose_endpoint(completion->invocation->client,
	                                           arguments_value(typed, "endpoint"), &ignored);
	if (typed->lacks_value) {
		add_values(completion, typed);
	} else if (completion->partial[0] == '-') {
		add_flags(completion, typed->command ? typed->command->flags : NULL);
		add_flags(completion, global_flags);
	} else if (!typed->command) {
		commands_next_words(commands, typed->group, &completion->candidates);
	} else if (has_endpoint) {
		add_operands(completion, typed);
	}
}

void candidates_print(struct invocation *invocation, const char *const *words)
{
	struct strv before = {0};
	for (; words[1]; words++)
		strv_push(&before, *words);
	struct completion completion = {.invocation = invocation, .partial = *words};
	/* "--flag=" is followed by the same values as "--flag ". */
	const char *equals = span_starts_with(span_of(*words), "--") ? strchr(*words, '=') : NULL;
	if (equals)
		strv_pushf(&before, "%.*s", (int)(equals - *words), *words);
	set_affixes(&completion, equals ? (size_t)(equals - *words) + 1 : 0, "");
	invocation->hurried = true;
	keyring_on_need(endpoints_keyring(invocation->endpoints), NULL, NULL);
	outcome_set_deadline(invocation, TIMEOUT_MS);

	struct arguments typed;
	struct error ignored;
	arguments_parse(&typed, cli_grammar(commands), strv_items(&before), &ignored);
	if (!strv_contains(&before, "--"))
		gather(&completion, &typed);
	for (size_t i = 0; i < completion.candidates.count; i++)
		if (span_starts_with(span_of(completion.candidates.items[i]), completion.partial))
			output_line("%s", completion.candidates.items[i]);
	arguments_finish(&typed);
	strv_finish(&completion.candidates);
	strv_finish(&before);
}
