#include "store/config.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "store/config_settings.h"
#include "store/config_syntax.h"
#include "store/plain_text.h"
#include "store/profiles.h"

enum {
	MAX_PROBLEMS = 100,
	MAX_BINDINGS = 1000,
	MAX_COMMANDS = 1000,
};

#define PROFILE_PREFIX "profile."

struct config_reader {
	struct config *config;
	int line;
	char *section;           /* NULL before the first */
	struct profile *profile; /* that the section is, or NULL */
	bool skipping;    /* in a section that was reported: its lines would only repeat that */
	struct strv seen; /* "SECTION NAME" of every setting so far */
};

void config_complain(struct config *config, int line, const char *format, ...)
{
	if (config->problem_count == MAX_PROBLEMS)
		return;
	va_list arguments;
	va_start(arguments, format);
	char *message = xvasprintf(format, arguments);
	va_end(arguments);
	char *text =
		line > 0 ? xasprintf("%s:%d: %s", config->path, line, message) : xstrdup(message);

	size_t at = config->problem_count++;
	config->problems =
		xreallocarray(config->problems, config->problem_count, sizeof(*config->problems));
	for (; at > 0 && config->problems[at - 1].line > line; at--)
		config->problems[at] = config->problems[at - 1];
	struct config_problem *problem = &config->problems[at];
	problem->line = line;
	text_copy_printable(problem->text, sizeof(problem->text), span_of(text));
	free(text);
	free(message);
}

static void complain_of_unknown(struct config_reader *reader, const char *what, const char *name,
                                const struct strv *known)
{
	const char *likely = text_suggest(name, strv_items(known));
	char *all = strv_join(known, ", ");
	if (likely)
		config_complain(reader->config, reader->line, "unknown %s \"%s\"; did you mean %s?",
		                what, name, likely);
	else
		config_complain(reader->config, reader->line, "unknown %s \"%s\"; use one of: %s",
		                what, name, all);
	free(all);
}

/* Only the TUI knows which tables of keys there are. */
static bool is_key_section(const char *name)
{
	return name && (text_equals(name, "keys") || span_starts_with(span_of(name), "keys."));
}

static void enter_section(struct config_reader *reader, const char *name)
{
	struct strv known = {0};
	for (const struct config_setting *setting = settings; setting->name; setting++)
		if (!strv_contains(&known, setting->section))
			strv_push(&known, setting->section);
	xstrset(&reader->section, name);
	strv_push(&known, "commands");
	strv_push(&known, PROFILE_PREFIX DEFAULT_PROFILE);
	bool is_profile =
		span_starts_with(span_of(name), PROFILE_PREFIX) && name[strlen(PROFILE_PREFIX)];
	reader->profile =
		is_profile ? profile_enter(reader->config, name + strlen(PROFILE_PREFIX)) : NULL;
	reader->skipping = is_profile ? !reader->profile
	                              : !strv_contains(&known, name) && !is_key_section(name);
	if (reader->skipping && is_profile)
		config_complain(reader->config, reader->line, "too many profiles; remove some");
	else if (reader->skipping)
		complain_of_unknown(reader, "section", name, &known);
	strv_finish(&known);
}

/* One in `section` if there is one, and else one of that name anywhere. */
static const struct config_setting *find_setting(const char *section, const char *name)
{
	const struct config_setting *found = NULL;
	for (const struct config_setting *setting = settings; setting->name; setting++)
		if (text_equals(setting->name, name) &&
		    (!found || text_equals(setting->section, section)))
			found = setting;
	return found;
}

static struct config_binding *binding_for(struct config *config, const char *table,
                                          const char *action)
{
	for (size_t i = 0; i < config->binding_count; i++)
		if (text_equals(config->bindings[i].table, table) &&
		    text_equals(config->bindings[i].action, action))
			return &config->bindings[i];
	config->bindings = xreallocarray(config->bindings, config->binding_count + 1,
	                                 sizeof(*config->bindings));
	struct config_binding *binding = &config->bindings[config->binding_count++];
	*binding = (struct config_binding){.table = xstrdup(table), .action = xstrdup(action)};
	return binding;
}

static void bind_keys(struct config_reader *reader, const struct config_line *line)
{
	const char *dot = strchr(reader->section, '.');
	struct config_binding *binding =
		binding_for(reader->config, dot ? dot + 1 : NULL, line->name);
	binding->line = reader->line;
	strv_finish(&binding->keys);
	if (line->words.count > 1 || strcasecmp(line->words.items[0], "none") != 0)
		strv_extend(&binding->keys, strv_items(&line->words));
}

static void assign(struct config_reader *reader, const struct config_setting *setting,
                   const struct config_line *line)
{
	struct error error;
	if (!setting_assign(setting, reader->config, &line->words, reader->line, &error))
		config_complain(reader->config, reader->line, "%s; %s", error.cause,
		                error.next_step);
}

static void add_to_profile(struct config_reader *reader, const struct config_line *line)
{
	struct error error;
	if (!profile_read_line(reader->profile, line, &error))
		config_complain(reader->config, reader->line, "%s%s%s", error.cause,
		                error.next_step[0] ? "; " : "", error.next_step);
}

static void complain_of_unknown_setting(struct config_reader *reader, const char *name)
{
	struct strv known = {0};
	for (const struct config_setting *setting = settings; setting->name; setting++)
		if (!reader->section || text_equals(setting->section, reader->section))
			strv_push(&known, setting->name);
	complain_of_unknown(reader, "setting", name, &known);
	strv_finish(&known);
}

static void note_repeat(struct config_reader *reader, const char *name)
{
	char *place = xasprintf("%s %s", reader->section, name);
	if (strv_contains(&reader->seen, place))
		config_complain(reader->config, reader->line,
		                "%s is set again, and this line wins; remove one of the two", name);
	else
		strv_push(&reader->seen, place);
	free(place);
}

/* Which of the older encodings it was can only be guessed. */
static bool has_undecoded_bytes(const struct strv *words)
{
	for (size_t i = 0; i < words->count; i++)
		if (!utf8_valid(span_of(words->items[i])))
			return true;
	return false;
}

static void read_setting(struct config_reader *reader, const struct config_line *line)
{
	const struct config_setting *setting = find_setting(reader->section, line->name);
	bool in_place = setting && text_equals(setting->section, reader->section);
	if (!in_place && !is_key_section(reader->section) && !reader->profile) {
		if (setting)
			config_complain(reader->config, reader->line,
			                "%s is in the wrong place; put it under [%s]", line->name,
			                setting->section);
		else
			complain_of_unknown_setting(reader, line->name);
	} else if (line->words.count == 0) {
		config_complain(reader->config, reader->line,
		                "%s has no value; give it one, in quotes if it starts with # or ;",
		                line->name);
	} else if (has_undecoded_bytes(&line->words)) {
		config_complain(reader->config, reader->line,
		                "the value of %s is not UTF-8; save the file as UTF-8", line->name);
	} else if (reader->profile) {
		add_to_profile(reader, line);
	} else if (in_place) {
		note_repeat(reader, line->name);
		assign(reader, setting, line);
	} else if (reader->config->binding_count < MAX_BINDINGS) {
		note_repeat(reader, line->name);
		bind_keys(reader, line);
	} else {
		config_complain(reader->config, reader->line, "more than %d bindings; remove some",
		                MAX_BINDINGS);
	}
}

static void add_command(struct config_reader *reader, const struct config_line *line)
{
	struct config *config = reader->config;
	struct span text, rest;
	/* Many people quote every value. */
	if (!plain_text_split_quoted(line->value, &text, &rest) ||
	    (span_trim(rest).length > 0 && !span_starts_with(span_trim(rest), "#")))
		text = line->value;
	if (!utf8_valid(text) || !utf8_valid(span_of(line->name))) {
		config_complain(config, reader->line, "this is not UTF-8; save the file as UTF-8");
	} else if (config->command_count == MAX_COMMANDS) {
		config_complain(config, reader->line, "more than %d commands; remove some",
		                MAX_COMMANDS);
	} else {
		config->commands = xreallocarray(config->commands, config->command_count + 1,
		                                 sizeof(*config->commands));
		config->commands[config->command_count++] = (struct config_command){
			xstrdup(line->name), xstrndup(text.data, text.length), reader->line};
	}
}

static void read_line(struct config_reader *reader, struct span text)
{
	struct config_line line;
	config_line_parse(&line, text);
	if (line.kind == LINE_SECTION) {
		enter_section(reader, line.name);
	} else if (line.kind == LINE_SETTING && !reader->skipping &&
	           text_equals(reader->section, "commands")) {
		add_command(reader, &line);
	} else if (line.kind == LINE_SETTING && !reader->skipping) {
		if (is_key_section(reader->section))
			config_drop_commas(&line.words);
		read_setting(reader, &line);
	} else if (line.kind == LINE_MALFORMED) {
		bool is_heading = span_starts_with(span_trim(text), "[");
		reader->skipping |= is_heading;
		config_complain(reader->config, reader->line, "cannot read this line; write %s",
		                is_heading ? "[SECTION] on a line of its own" : "NAME = VALUE");
	}
	strv_finish(&line.words);
}

static void assign_defaults(struct config *config)
{
	for (const struct config_setting *setting = settings; setting->name; setting++) {
		if (!setting->initial)
			continue;
		struct strv words = {0};
		struct error unused;
		strv_push(&words, setting->initial);
		setting_assign(setting, config, &words, 0, &unused);
		strv_finish(&words);
	}
}

struct config *config_parse(const char *path, struct span contents)
{
	struct config *config = xcalloc(1, sizeof(*config));
	config->path = xstrdup(path);
	assign_defaults(config);

	struct buffer text = {0};
	struct error error;
	if (!plain_text_decode(&text, contents, &error))
		config_complain(config, 0, "%s is not read: %s; %s", path, error.cause,
		                error.next_step);
	struct config_reader reader = {.config = config};
	for (struct span rest = buffer_span(&text), line; plain_text_next_line(&rest, &line);) {
		reader.line++;
		read_line(&reader, line);
	}
	free(reader.section);
	strv_finish(&reader.seen);
	buffer_finish(&text);
	return config;
}

static char *usual_path(void)
{
	char *directory = path_user_directory(USER_CONFIG);
	char *path = path_join(directory, "config");
	free(directory);
	return path;
}

struct config *config_load(const char *path)
{
	char *chosen = path ? xstrdup(path) : usual_path();
	struct buffer contents = {0};
	struct error error;
	bool readable = file_read(chosen, CONFIG_SIZE_LIMIT, &contents, &error);
	struct config *config =
		config_parse(chosen, readable ? buffer_span(&contents) : span_of(""));
	if (!readable && (path || error.kind != ERROR_NOT_FOUND))
		config_complain(config, 0, "%s; the defaults are in use", error.cause);
	buffer_finish(&contents);
	free(chosen);
	return config;
}

void config_destroy(struct config *config)
{
	if (!config)
		return;
	for (const struct config_setting *setting = settings; setting->name; setting++)
		setting_release(setting, config);
	for (size_t i = 0; i < config->binding_count; i++) {
		free(config->bindings[i].table);
		free(config->bindings[i].action);
		strv_finish(&config->bindings[i].keys);
	}
	free(config->bindings);
	for (size_t i = 0; i < config->command_count; i++) {
		free(config->commands[i].name);
		free(config->commands[i].text);
	}
	free(config->commands);
	profiles_destroy(config->profiles);
	free(config->problems);
	free(config->path);
	free(config);
}
