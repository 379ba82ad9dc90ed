#include "cli/lookup.h"
#include "client/script/script.h"

static bool read_keys(const char *const *names, struct key *keys, size_t *count,
                      struct error *error)
{
	for (; *names; names++) {
		if (key_parse(*names, &keys[(*count)++]))
			continue;
		error_set(error, ERROR_USAGE, "unknown key \"%s\"", *names);
		return error_advise(error, "keys have tmux's names, such as C-c, Enter, Up and F5; "
		                           "to type text, leave out --keys");
	}
	return true;
}

static bool read_typing(struct invocation *invocation, struct typing *typing, struct error *error)
{
	const struct arguments *arguments = invocation->arguments;
	const char *const *words = arguments->operands + 1;
	bool enter = arguments_has(arguments, "enter");
	struct key *keys = scope_alloc(invocation->scope, arguments->operand_count * sizeof(*keys));
	typing->keys = keys;
	if (!*words && !enter)
		return error_set(error, ERROR_USAGE, "send needs something to type");
	if (arguments_has(arguments, "keys")) {
		if (!read_keys(words, keys, &typing->key_count, error))
			return false;
	} else if (arguments->operand_count > 2) {
		error_set(error, ERROR_USAGE, "send takes one TEXT");
		return error_advise(error, "put it in quotes; for Enter after it, add --enter");
	} else {
		typing->text = *words;
	}
	if (enter)
		keys[typing->key_count++] = (struct key){.code = KEYCODE_ENTER};
	return true;
}

static bool run(struct invocation *invocation, struct error *error)
{
	struct typing typing = {0};
	struct found_job session = {0};
	if (!read_typing(invocation, &typing, error) ||
	    !lookup_job(invocation, invocation->arguments->operands[0], &session, error))
		return false;
	if (session.exited)
		return error_set(error, ERROR_NOT_FOUND, "%s has ended, and nothing was typed",
		                 found_job_target(&session, invocation).text);
	struct outcome outcome = {0};
	script_send(invocation->client, invocation->scope, &session.ref, &typing, outcome_set,
	            &outcome);
	return outcome_await(&outcome, invocation, error);
}

static const struct flag flags[] = {
	{"enter", 0, NULL, "press Enter afterwards"},
	{"keys", 0, NULL, "the words are keys, by their names in tmux"},
	{0},
};

const struct command command_send = {
	.name = "send",
	.operands = "TARGET TEXT|KEY...",
	.summary = "Type into a session",
	.details = "It returns once the sandbox has it. Put -- before a TEXT that starts with -.\n"
		   "\n"
		   "  dunemux send web/build --enter 'make test'\n"
		   "  dunemux send web/build --keys C-c Up Enter\n",
	.flags = flags,
	.min_operands = 1,
	.max_operands = ANY_NUMBER,
	.run = run,
};
