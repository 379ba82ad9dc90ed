/*
 * Not getopt_long: it takes any unique start of a flag's name, so that each new flag could break
 * a script, and it cannot change tables once the command's name has gone by.
 */
#include "command/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

struct parser {
	struct arguments *arguments;
	const char *const *rest;
	bool failed;
	bool lost; /* the command is unknown, so the other words mean nothing */
};

const char *command_name_in_group(const struct command *command, const char *group)
{
	size_t length = strlen(group);
	bool inside = strncmp(command->name, group, length) == 0 && command->name[length] == ' ';
	return inside ? command->name + length + 1 : NULL;
}

static const struct flag *own_flags(const struct arguments *arguments)
{
	static const struct flag none[] = {{0}};
	const struct command *command = arguments->command;
	return command && command->flags ? command->flags : none;
}

static const struct flag *find_flag(const struct arguments *arguments, struct span name,
                                    char letter)
{
	const struct flag *tables[] = {own_flags(arguments), arguments->grammar.flags};
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct flag *flag = tables[i]; flag->name; flag++)
			if (letter ? flag->letter == letter : span_equals(name, flag->name))
				return flag;
	return NULL;
}

/* `word` is the whole argument: only its name is shown, since a value may be a secret. */
static bool refuse_flag(const struct arguments *arguments, const char *word, struct error *error)
{
	char *written = xstrndup(word, strcspn(word, "="));
	struct strv known = {0};
	const struct flag *tables[] = {own_flags(arguments), arguments->grammar.flags};
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct flag *flag = tables[i]; flag->name; flag++)
			strv_push(&known, flag->name);
	const char *name = written + strspn(written, "-");
	const char *likely = strlen(name) > 1 ? text_suggest(name, strv_items(&known)) : NULL;

	error_set(error, ERROR_USAGE, "unknown flag %s", written);
	if (likely)
		error_advise(error, "did you mean --%s?", likely);
	else if (arguments->grammar.advise_on_flag)
		arguments->grammar.advise_on_flag(arguments, written, error);
	strv_finish(&known);
	free(written);
	return false;
}

static bool take_flag(struct parser *parser, const struct flag *flag, const char *value,
                      struct error *error)
{
	if (!flag->value && value)
		return error_set(error, ERROR_USAGE, "--%s takes no value", flag->name);
	if (flag->value && !value && *parser->rest && strcmp(*parser->rest, "--") != 0)
		value = *parser->rest++;
	if (flag->value && !value)
		parser->arguments->lacks_value = flag;
	if (flag->value && (!value || !*value))
		return error_set(error, ERROR_USAGE, "--%s needs a value: %s", flag->name,
		                 flag->value);
	struct arguments *arguments = parser->arguments;
	arguments->flags[arguments->flag_count++] = (struct given_flag){flag, value};
	return true;
}

static bool read_long_flag(struct parser *parser, const char *word, struct error *error)
{
	const char *equals = strchr(word, '=');
	struct span name = {word + 2, strcspn(word + 2, "=")};
	const struct flag *flag = find_flag(parser->arguments, name, 0);
	if (!flag)
		return refuse_flag(parser->arguments, word, error);
	return take_flag(parser, flag, equals ? equals + 1 : NULL, error);
}

static bool read_short_flags(struct parser *parser, const char *word, struct error *error)
{
	/* Read as letters, "-env" would choose the endpoint "nv". */
	if (word[2] && find_flag(parser->arguments, span_of(word + 1), 0))
		return refuse_flag(parser->arguments, word, error);
	for (const char *letter = word + 1; *letter; letter++) {
		const struct flag *flag = find_flag(parser->arguments, span_of(""), *letter);
		if (!flag)
			return refuse_flag(parser->arguments, word, error);
		if (flag->value)
			return take_flag(parser, flag, letter[1] ? letter + 1 : NULL, error);
		take_flag(parser, flag, NULL, error);
	}
	return true;
}

void commands_next_words(const struct command *const *table, const char *group, struct strv *words)
{
	for (const struct command *const *command = table; *command; command++) {
		const char *name =
			group ? command_name_in_group(*command, group) : (*command)->name;
		char *word = name ? xstrndup(name, strcspn(name, " ")) : NULL;
		if (word && !strv_contains(words, word))
			strv_push(words, word);
		free(word);
	}
}

static bool refuse_command(const struct arguments *arguments, const char *word, struct error *error)
{
	const struct grammar *grammar = &arguments->grammar;
	const char *group = arguments->group;
	struct strv known = {0};
	commands_next_words(grammar->commands, group, &known);
	const char *likely = word ? text_suggest(word, strv_items(&known)) : NULL;
	for (const struct habit *habit = grammar->habits; habit && habit->word; habit++)
		if (text_equals(habit->word, word) &&
		    (!group || strv_contains(&known, habit->ours)))
			likely = habit->ours;

	char *prefix = group ? xasprintf("%s ", group) : xstrdup("");
	char *all = strv_join(&known, ", ");
	if (word)
		error_set(error, ERROR_USAGE, "unknown command \"%s%s\"", prefix, word);
	else
		error_set(error, ERROR_USAGE, "%sneeds a command after it", prefix);
	if (likely)
		error_advise(error, "did you mean: %s%s%s", grammar->program, prefix, likely);
	else if (group)
		error_advise(error, "use one of: %s", all);
	else
		error_advise(error, "list the commands with: %s%s", grammar->program,
		             grammar->help);
	free(all);
	free(prefix);
	strv_finish(&known);
	return false;
}

static bool read_command(struct parser *parser, const char *word, struct error *error)
{
	struct arguments *arguments = parser->arguments;
	if (strcmp(word, "help") == 0 && find_flag(arguments, span_of(word), 0)) {
		arguments->help = true;
		return true;
	}
	for (const struct command *const *entry = arguments->grammar.commands; *entry; entry++) {
		const char *group = arguments->group;
		if (text_equals(group ? command_name_in_group(*entry, group) : (*entry)->name,
		                word)) {
			arguments->command = *entry;
			return true;
		}
		if (!group && command_name_in_group(*entry, word)) {
			arguments->group = word;
			return true;
		}
	}
	parser->lost = true;
	return refuse_command(arguments, word, error);
}

static bool read_after_dashes(struct parser *parser, struct error *error)
{
	struct arguments *arguments = parser->arguments;
	if (!arguments->command) {
		parser->lost = true;
		return error_set(error, ERROR_USAGE, "name a command before --");
	}
	if (arguments->command->takes_argv && *parser->rest)
		arguments->argv = parser->rest;
	for (; *parser->rest; parser->rest++)
		if (!arguments->command->takes_argv)
			arguments->operands[arguments->operand_count++] = *parser->rest;
	return true;
}

static bool read_word(struct parser *parser, const char *word, struct error *error)
{
	struct arguments *arguments = parser->arguments;
	if (arguments->operand_count > 0 && arguments->command->takes_command) {
		arguments->operands[arguments->operand_count++] = word;
		return true;
	}
	if (strcmp(word, "--") == 0)
		return read_after_dashes(parser, error);
	if (word[0] == '-' && word[1] == '-')
		return read_long_flag(parser, word, error);
	/* "-" and "-9" are operands. */
	if (word[0] == '-' && word[1] && !isdigit((unsigned char)word[1]))
		return read_short_flags(parser, word, error);
	if (!arguments->command)
		return read_command(parser, word, error);
	arguments->operands[arguments->operand_count++] = word;
	return true;
}

static bool check_operands(const struct arguments *arguments, struct error *error)
{
	const struct command *command = arguments->command;
	if (arguments->operand_count < (size_t)command->min_operands)
		return error_set(error, ERROR_USAGE, "%s needs %s", command->name,
		                 command->operands);
	if (command->max_operands == ANY_NUMBER ||
	    arguments->operand_count <= (size_t)command->max_operands)
		return true;
	error_set(error, ERROR_USAGE, "unexpected argument \"%s\"",
	          arguments->operands[command->max_operands]);
	if (arguments->grammar.advise_on_operands)
		arguments->grammar.advise_on_operands(arguments, error);
	return false;
}

static void allocate_for(struct arguments *arguments, const char *const *words)
{
	/* Every character may be a short flag. */
	size_t count = 0;
	size_t characters = 0;
	for (; words[count]; count++)
		characters += strlen(words[count]);
	*arguments = (struct arguments){
		.operands = xcalloc(count + 1, sizeof(*arguments->operands)),
		.flags = xcalloc(characters + 1, sizeof(*arguments->flags)),
	};
}

bool arguments_parse(struct arguments *arguments, struct grammar grammar, const char *const *words,
                     struct error *error)
{
	allocate_for(arguments, words);
	arguments->grammar = grammar;
	struct parser parser = {arguments, words};
	while (*parser.rest && !parser.lost) {
		struct error later;
		const char *word = *parser.rest++;
		if (!read_word(&parser, word, parser.failed ? &later : error))
			parser.failed = true;
	}
	arguments->help |= arguments_has(arguments, "help");
	if (parser.failed)
		return false;
	if (arguments->help || arguments_has(arguments, "version"))
		return true;
	if (arguments->command)
		return check_operands(arguments, error);
	return !arguments->group || refuse_command(arguments, NULL, error);
}

void arguments_finish(struct arguments *arguments)
{
	free(arguments->operands);
	free(arguments->flags);
}

static const struct given_flag *last_given(const struct arguments *arguments, const char *name)
{
	for (size_t i = arguments->flag_count; i-- > 0;)
		if (strcmp(arguments->flags[i].flag->name, name) == 0)
			return &arguments->flags[i];
	return NULL;
}

bool arguments_has(const struct arguments *arguments, const char *name)
{
	return last_given(arguments, name) != NULL;
}

const char *arguments_value(const struct arguments *arguments, const char *name)
{
	const struct given_flag *given = last_given(arguments, name);
	return given ? given->value : NULL;
}

void arguments_values(const struct arguments *arguments, const char *name, struct strv *values)
{
	for (size_t i = 0; i < arguments->flag_count; i++)
		if (strcmp(arguments->flags[i].flag->name, name) == 0)
			strv_push(values, arguments->flags[i].value);
}

bool arguments_duration(const struct arguments *arguments, const char *name, uint64_t *milliseconds,
                        struct error *error)
{
	const char *text = arguments_value(arguments, name);
	if (!text || (parse_duration(text, milliseconds) && *milliseconds > 0))
		return true;
	error_set(error, ERROR_USAGE, "--%s cannot be \"%s\"", name, text);
	return error_advise(error, "give a time above zero, such as 30, 1.5s, 10m, 2h or 1d");
}

bool arguments_exclusive(const struct arguments *arguments, const char *first, const char *second,
                         struct error *error)
{
	if (arguments_has(arguments, first) && arguments_has(arguments, second))
		return error_set(error, ERROR_USAGE, "--%s and --%s cannot go together", first,
		                 second);
	return true;
}
