#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/lookup.h"
#include "cli/output.h"
#include "client/endpoints/endpoints.h"
#include "client/manage.h"

/* Each script hands the words so far back to us, and falls back on file names. */
static const struct {
	const char *shell, *script;
} scripts[] = {
	{"bash",
         "_dunemux() {\n"
         "  local word\n"
         "  COMPREPLY=()\n"
         "  while IFS= read -r word; do\n"
         "    COMPREPLY+=(\"$(printf %q \"$word\")\")\n"
         "  done < <(dunemux completion bash -- \"${COMP_WORDS[@]:1:COMP_CWORD}\" 2>/dev/null)\n"
         "}\n"
         "complete -o default -F _dunemux dunemux\n"},
	{"zsh", "_dunemux() {\n"
                "  compadd -- ${(f)\"$(dunemux completion zsh -- \"${(@)words[2,CURRENT]}\" \\\n"
                "    2>/dev/null)\"} || _files\n"
                "}\n"
                "compdef _dunemux dunemux\n"},
	{"fish", "function __dunemux_complete\n"
                 "  set -l last (commandline -ct)\n"
                 "  dunemux completion fish -- (commandline -opc)[2..] \"$last\" 2>/dev/null\n"
                 "end\n"
                 "complete -c dunemux -f -a '(__dunemux_complete)'\n"
                 "complete -c dunemux -F -n 'not __dunemux_complete | string length -q'\n"},
};

struct completion {
	struct outcome outcome;
	struct invocation *invocation;
	const char *partial; /* the word under the cursor */
	struct strv candidates;
};

static void add_flags(struct completion *completion, const struct flag *flags)
{
	for (; flags && flags->name; flags++)
		strv_pushf(&completion->candidates, "--%s", flags->name);
}

static void add_endpoints(struct completion *completion)
{
	struct client *client = completion->invocation->client;
	for (size_t i = 0; i < client_endpoint_count(client); i++)
		strv_push(&completion->candidates, backend_name(client_endpoint_at(client, i)));
}

static void on_sandboxes(void *context, const struct error *error, const struct sandbox *sandboxes,
                         size_t count)
{
	struct completion *completion = context;
	for (size_t i = 0; !error && i < count; i++)
		strv_push(&completion->candidates, sandboxes[i].name);
	outcome_set(&completion->outcome, NULL);
}

static void on_jobs(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	struct completion *completion = context;
	int length = (int)strcspn(completion->partial, "/");
	for (size_t i = 0; !error && i < count; i++)
		strv_pushf(&completion->candidates, "%.*s/%s", length, completion->partial,
		           job_label(&jobs[i]).text);
	outcome_set(&completion->outcome, NULL);
}

/* Only local ones: a press of Tab must not wait for a network, or ask for a passphrase. */
static void add_targets(struct completion *completion)
{
	struct invocation *invocation = completion->invocation;
	struct error ignored;
	if (!text_equals(backend_name(client_endpoint(invocation->client, NULL, &ignored)),
	                 LOCAL_ENDPOINT))
		return;
	if (strchr(completion->partial, '/')) {
		char *name = xstrndup(completion->partial, strcspn(completion->partial, "/"));
		struct sandbox_ref sandbox = sandbox_ref_make(LOCAL_ENDPOINT, name);
		client_list_jobs(invocation->client, invocation->scope, &sandbox, on_jobs,
		                 completion);
		free(name);
	} else {
		client_list_sandboxes(invocation->client, invocation->scope, NULL, on_sandboxes,
		                      completion);
	}
	outcome_await(&completion->outcome, invocation, &ignored);
}

static void add_operands(struct completion *completion, const struct arguments *typed)
{
	const struct command *command = typed->command;
	const char *operands = command->operands ? command->operands : "";
	struct span first = span_of(operands + (operands[0] == '['));
	if (typed->operand_count > 0 && command->max_operands != ANY_NUMBER)
		return;
	if (command->manages_endpoints && span_equals(first, "NAME"))
		add_endpoints(completion);
	else if (!arguments_has(typed, "endpoint") &&
	         (span_starts_with(first, "SANDBOX") || span_starts_with(first, "TARGET")))
		add_targets(completion);
}

static void gather(struct completion *completion, const struct strv *before)
{
	struct arguments typed;
	struct error ignored;
	arguments_parse(&typed, commands, strv_items(before), &ignored);
	if (typed.lacks_value) {
		if (text_equals(typed.lacks_value->name, "endpoint"))
			add_endpoints(completion);
	} else if (completion->partial[0] == '-') {
		add_flags(completion, typed.command ? typed.command->flags : NULL);
		add_flags(completion, global_flags);
	} else if (typed.command) {
		add_operands(completion, &typed);
	} else {
		commands_next_words(commands, typed.group, &completion->candidates);
	}
	arguments_finish(&typed);
}

static void complete(struct invocation *invocation, const char *const *words)
{
	struct strv before = {0};
	for (; words[1]; words++)
		strv_push(&before, *words);
	struct completion completion = {.invocation = invocation, .partial = *words};
	if (!strv_contains(&before, "--"))
		gather(&completion, &before);
	for (size_t i = 0; i < completion.candidates.count; i++)
		if (span_starts_with(span_of(completion.candidates.items[i]), completion.partial))
			output_line("%s", completion.candidates.items[i]);
	strv_finish(&completion.candidates);
	strv_finish(&before);
}

static bool run(struct invocation *invocation, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	for (size_t i = 0; i < COUNT_OF(scripts); i++) {
		if (!text_equals(scripts[i].shell, arguments->operands[0]))
			continue;
		if (arguments->argv)
			complete(invocation, arguments->argv);
		else
			fputs(scripts[i].script, stdout);
		return true;
	}
	error_set(error, ERROR_USAGE, "there is no completion for \"%s\"", arguments->operands[0]);
	return error_advise(error, "use one of: bash, zsh, fish");
}

const struct command command_completion = {
	.name = "completion",
	.operands = "bash|zsh|fish",
	.summary = "Print a script that makes Tab complete these commands",
	.details = "Put one of these in the shell's start-up file:\n"
		   "\n"
		   "  source <(dunemux completion bash)\n"
		   "  source <(dunemux completion zsh)\n"
		   "  dunemux completion fish | source\n",
	.min_operands = 1,
	.max_operands = 1,
	.takes_argv = true,
	.no_endpoint = true,
	.run = run,
};
