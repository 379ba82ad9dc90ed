#include "command/chain.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/words.h"

static const struct flag common_flags[] = {
	{"target", 't', "SANDBOX[/NAME]", "what it applies to, in place of what has the focus"},
	{"yes", 'y', NULL, "do not ask whether to go ahead"},
	{0},
};

/* From tmux. */
static const struct habit habits[] = {
	{"copy-pipe", "copy-through"},
	{"join-pane", "move-pane"},
	{"kill-pane", "close-pane"},
	{"kill-window", "close-tab"},
	{"new-window", "new-tab"},
	{"rename-window", "rename-tab"},
	{"select-window", "select-tab"},
	{"split-window", "split-below"},
	{0},
};

static void advise_on_operands(const struct arguments *arguments, struct error *error)
{
	const struct command *command = arguments->command;
	if (command->takes_argv)
		error_advise(error, "to run it, put -- before it: %s -- %s", command->name,
		             arguments->operands[command->max_operands]);
}

struct grammar chain_grammar(const struct command *const *table)
{
	return (struct grammar){table, common_flags, "", "help", habits, NULL, advise_on_operands};
}

static const char *line_named(const struct command *const *table, const char *name)
{
	while (*table && !text_equals((*table)->name, name))
		table++;
	return *table ? (*table)->line : NULL;
}

static bool add_step(struct chain *chain, const struct command *const *table,
                     const struct strv *words, struct error *error)
{
	if (chain->count == CHAIN_MAX_STEPS)
		return error_set(error, ERROR_USAGE, "more than %d commands", CHAIN_MAX_STEPS);
	chain->steps =
		xgrow(chain->steps, &chain->capacity, chain->count + 1, sizeof(*chain->steps));
	struct chain_step *step = &chain->steps[chain->count++];
	*step = (struct chain_step){0};
	strv_extend(&step->words, strv_items(words));
	if (!arguments_parse(&step->arguments, chain_grammar(table), strv_items(&step->words),
	                     error))
		return false;
	const struct command *command = step->arguments.command;
	return (command && text_equals(command->name, words->items[0])) ||
	       error_set(error, ERROR_USAGE, "a line starts with a command's name");
}

/* `extra` goes after the line's last command. A row's line names only rows before it. */
static bool expand(struct chain *chain, const struct command *const *table, struct span line,
                   const char *const *extra, struct error *error)
{
	bool valid = true;
	while (valid && line.length > 0) {
		struct strv words = {0};
		valid = words_take_command(&line, &words) ||
		        error_set(error, ERROR_USAGE, "a quote is not closed");
		if (valid && words.count > 0) {
			strv_extend(&words, line.length == 0 ? extra : NULL);
			const char *meant = line_named(table, words.items[0]);
			valid = meant ? expand(chain, table, span_of(meant), strv_items(&words) + 1,
			                       error)
			              : add_step(chain, table, &words, error);
		}
		strv_finish(&words);
	}
	return valid;
}

bool chain_add(struct chain *chain, const struct command *const *table, struct span line,
               const char *place, struct error *error)
{
	size_t first = chain->count;
	bool valid = expand(chain, table, line, NULL, error) &&
	             (chain->count > first ||
	              error_set(error, ERROR_USAGE, "a line starts with a command's name"));
	for (size_t i = first; i < chain->count; i++)
		chain->steps[i].place = xstrdup(place);
	return valid || (place && error_wrap(error, "%s", place));
}

void chain_finish(struct chain *chain)
{
	for (size_t i = 0; i < chain->count; i++) {
		arguments_finish(&chain->steps[i].arguments);
		strv_finish(&chain->steps[i].words);
		free(chain->steps[i].place);
	}
	free(chain->steps);
	*chain = (struct chain){0};
}
