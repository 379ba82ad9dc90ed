/* The one table of the config file's settings: their places, types and defaults. */
#pragma once

#include "base/error.h"
#include "store/config.h"

enum config_setting_type {
	SETTING_SWITCH, /* bool */
	SETTING_NUMBER, /* int */
	SETTING_CHOICE, /* int: an index into `choices` */
	SETTING_COLOR,  /* uint32_t */
	SETTING_NAMES,  /* struct config_words: words with no spaces; of `choices`, if it has any */
	SETTING_NAME,   /* struct config_words: one word, in lower case */
	SETTING_PATTERN, /* struct config_words: one regular expression, spaces included */
	SETTING_WORDS,   /* struct config_words */
};

struct config_setting {
	const char *section;
	const char *name;
	enum config_setting_type type;
	size_t offset;       /* of its field in struct config */
	const char *initial; /* as the file would say it; NULL leaves the field zero */
	size_t maximum;
	const char *const *choices;
};

/* Ends with an entry that has no name. */
extern const struct config_setting settings[];

/* `words` is not empty. A value that is refused leaves the field as it was. */
bool setting_assign(const struct config_setting *setting, struct config *config,
                    const struct strv *words, int line, struct error *error);
/* Frees what the field holds. */
void setting_release(const struct config_setting *setting, struct config *config);
