#include "store/config_settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "search/pattern.h"
#include "store/config_syntax.h"
#include "term/model/style.h"

#define FIELD(name) offsetof(struct config, name)

static const char *const themes[] = {"auto", "dark", "light", "mono", NULL};
static const char *const borders[] = {"auto", "unicode", "ascii", NULL};
static const char *const local_echoes[] = {"auto", "on", "off", NULL};
static const char *const status_items[] = {"sandbox", "link",    "refused", "viewers", "transfers",
                                           "network", "trouble", "pipe",    "keys",    "directory",
                                           "clock",   "none",    NULL};

const struct config_setting settings[] = {
	{"keys", "prefix", SETTING_WORDS, FIELD(prefix)},
	{"keys", "yield", SETTING_NAMES, FIELD(yield)},
	{"keys", "yield-to", SETTING_NAMES, FIELD(yield_to), "nvim vim vi view vimdiff fzf"},
	{"terminal", "scrollback", SETTING_NUMBER, FIELD(scrollback), "50000", .maximum = 10000000},
	{"terminal", "rewind", SETTING_NUMBER, FIELD(rewind), "8", .maximum = 4096},
	{"terminal", "shell", SETTING_WORDS, FIELD(shell)},
	{"terminal", "clipboard", SETTING_SWITCH, FIELD(clipboard), "on"},
	{"terminal", "local-echo", SETTING_CHOICE, FIELD(local_echo), "auto",
         .choices = local_echoes},
	{"attention", "questions", SETTING_PATTERN, FIELD(questions)},
	{"attention", "usual-questions", SETTING_SWITCH, FIELD(usual_questions), "on"},
	{"attention", "quiet-after", SETTING_NUMBER, FIELD(quiet_after), "5", .maximum = 86400},
	{"attention", "stuck-after", SETTING_NUMBER, FIELD(stuck_after), "60", .maximum = 86400},
	{"attention", "background-alerts", SETTING_SWITCH, FIELD(background_alerts), "on"},
	{"attention", "command", SETTING_WORDS, FIELD(alert_command)},
	{"ui", "theme", SETTING_CHOICE, FIELD(theme), "auto", .choices = themes},
	{"ui", "borders", SETTING_CHOICE, FIELD(borders), "auto", .choices = borders},
	{"ui", "mouse", SETTING_SWITCH, FIELD(mouse), "on"},
	{"ui", "sidebar", SETTING_SWITCH, FIELD(sidebar), "on"},
	{"ui", "sidebar-from", SETTING_NUMBER, FIELD(sidebar_from), "100", .maximum = 10000},
	{"ui", "status", SETTING_NAMES, FIELD(status),
         "sandbox link refused viewers transfers network trouble pipe keys",
         .choices = status_items},
	{"ui", "ask-on-detach", SETTING_SWITCH, FIELD(ask_on_detach), "on"},
	{"colors", "accent", SETTING_COLOR, FIELD(colors.accent)},
	{"colors", "accent-text", SETTING_COLOR, FIELD(colors.on_accent)},
	{"colors", "good", SETTING_COLOR, FIELD(colors.good)},
	{"colors", "warning", SETTING_COLOR, FIELD(colors.warning)},
	{"colors", "danger", SETTING_COLOR, FIELD(colors.danger)},
	{"colors", "muted", SETTING_COLOR, FIELD(colors.muted)},
	{"colors", "border", SETTING_COLOR, FIELD(colors.border)},
	{"colors", "bar", SETTING_COLOR, FIELD(colors.raised)},
	{"colors", "bar-text", SETTING_COLOR, FIELD(colors.on_raised)},
	{"colors", "selected", SETTING_COLOR, FIELD(colors.chosen)},
	{"endpoints", "default", SETTING_NAME, FIELD(default_endpoint)},
	{0},
};

static int find_word(const char *const *words, const char *word)
{
	for (int i = 0; words[i]; i++)
		if (strcasecmp(words[i], word) == 0)
			return i;
	return -1;
}

static bool assign_switch(bool *field, const char *value, struct error *error)
{
	return config_parse_switch(value, field) || error_advise(error, "use on or off");
}

/* A dot is no separator: "1.000" is a thousand to some and one to others. */
static bool is_thousands_separator(const char *at)
{
	return strchr(",_ '", *at) && strspn(at + 1, "0123456789") == 3;
}

static bool assign_number(int *field, const char *value, size_t maximum, struct error *error)
{
	struct buffer digits = {0};
	for (const char *at = value; *at; at++)
		if (at == value || !is_thousands_separator(at))
			buffer_append_byte(&digits, *at);
	uint64_t number;
	bool valid = parse_number(buffer_span(&digits), maximum, &number);
	buffer_finish(&digits);
	if (!valid)
		return error_advise(error, "use a whole number from 0 to %zu", maximum);
	*field = (int)number;
	return true;
}

static bool assign_choice(int *field, const char *value, const char *const *choices,
                          struct error *error)
{
	int index = find_word(choices, value);
	if (index >= 0) {
		*field = index;
		return true;
	}
	const char *likely = text_suggest(value, choices);
	if (likely)
		return error_advise(error, "did you mean %s?", likely);
	struct strv all = {0};
	strv_extend(&all, choices);
	char *list = strv_join(&all, ", ");
	error_advise(error, "use one of: %s", list);
	free(list);
	strv_finish(&all);
	return false;
}

static void assign_words(struct config_words *field, const struct strv *words, int line)
{
	strv_finish(&field->words);
	*field = (struct config_words){.line = line};
	strv_extend(&field->words, strv_items(words));
}

/* With `choices`, each must be one of those. */
static bool assign_names(struct config_words *field, const char *value, const char *const *choices,
                         int line, struct error *error)
{
	struct strv names = {0};
	bool valid = words_split(span_of(value), &names) || error_advise(error, "close the quote");
	for (size_t i = 0; valid && choices && i < names.count; i++) {
		int index = 0;
		valid = assign_choice(&index, names.items[i], choices, error);
		xstrset(&names.items[i], choices[index]);
	}
	if (valid)
		assign_words(field, &names, line);
	strv_finish(&names);
	return valid;
}

/* As tmux writes them: "red", "brightred", "colour208" or "208", and "#ff8700". */
static bool assign_color(uint32_t *field, const char *value, struct error *error)
{
	static const char *const names[] = {"black",   "red",  "green", "yellow", "blue",
	                                    "magenta", "cyan", "white", NULL};
	bool bright = strncasecmp(value, "bright", strlen("bright")) == 0;
	int named = find_word(names, value + (bright ? strlen("bright") : 0));
	const char *digits = value;
	if (strncasecmp(value, "colour", strlen("colour")) == 0)
		digits += strlen("colour");
	else if (strncasecmp(value, "color", strlen("color")) == 0)
		digits += strlen("color");
	uint64_t number;
	if (named >= 0)
		*field = COLOR_INDEXED | (uint32_t)(named + (bright ? 8 : 0));
	else if (parse_number(span_of(digits), UINT8_MAX, &number))
		*field = COLOR_INDEXED | (uint32_t)number;
	else if (value[0] == '#' && strspn(value + 1, "0123456789abcdefABCDEF") == 6 && !value[7])
		*field = COLOR_RGB | (uint32_t)strtoul(value + 1, NULL, 16);
	else
		return error_advise(error,
		                    "use a name such as red, a number from 0 to 255, or '#rrggbb'");
	return true;
}

static bool assign_name(struct config_words *field, const struct strv *words, int line,
                        struct error *error)
{
	if (words->count > 1)
		return error_advise(error, "use one word");
	assign_words(field, words, line);
	for (char *letter = field->words.items[0]; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return true;
}

static bool assign_pattern(struct config_words *field, const char *value, int line,
                           struct error *error)
{
	struct error wrong;
	struct pattern *pattern = pattern_create(value, true, &wrong);
	if (!pattern)
		return error_advise(error, "use a POSIX extended regular expression (%s)",
		                    wrong.cause);
	pattern_release(pattern);
	assign_words(field, &(struct strv){0}, line);
	strv_push(&field->words, value);
	return true;
}

bool setting_assign(const struct config_setting *setting, struct config *config,
                    const struct strv *words, int line, struct error *error)
{
	void *field = (char *)config + setting->offset;
	char *value = strv_join(words, " ");
	bool assigned = true;
	error_set(error, ERROR_USAGE, "%s cannot be \"%.60s\"", setting->name, value);
	switch (setting->type) {
	case SETTING_SWITCH:
		assigned = assign_switch(field, value, error);
		break;
	case SETTING_NUMBER:
		assigned = assign_number(field, value, setting->maximum, error);
		break;
	case SETTING_CHOICE:
		assigned = assign_choice(field, value, setting->choices, error);
		break;
	case SETTING_NAMES:
		assigned = assign_names(field, value, setting->choices, line, error);
		break;
	case SETTING_COLOR:
		assigned = assign_color(field, value, error);
		break;
	case SETTING_NAME:
		assigned = assign_name(field, words, line, error);
		break;
	case SETTING_PATTERN:
		assigned = assign_pattern(field, value, line, error);
		break;
	case SETTING_WORDS:
		assign_words(field, words, line);
		break;
	}
	free(value);
	return assigned;
}

void setting_release(const struct config_setting *setting, struct config *config)
{
	void *field = (char *)config + setting->offset;
	if (setting->type == SETTING_NAME || setting->type == SETTING_PATTERN ||
	    setting->type == SETTING_WORDS || setting->type == SETTING_NAMES)
		strv_finish(&((struct config_words *)field)->words);
}
