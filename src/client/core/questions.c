#include "client/core/questions.h"

#include <stdlib.h>

#include "search/pattern.h"

/* Most end at the end of the line, so that one with its answer behind it no longer counts. */
static const char *const usual_patterns[] = {
	"[[(]y(es)?/n(o)?[^ ]*[])] *(\\[[a-z]*\\])? *[?:]?$",
	"\\(y\\)es */ *\\(n\\)o.*[]:)]$",
	"(do you want|would you like|shall i|should i|are you sure|ok to) .*\\?( \\(y\\))?$",
	"^(allow|approve|apply|proceed|continue|overwrite|run)( .*)?\\?$",
	"(password|passphrase)( for [^:]*)?:$",
	"press (enter|return|any key) to ",
	"^enter a value:$",
	"waiting for (your |user )?(approval|confirmation|input)",
};

struct questions {
	struct pattern **patterns;
	size_t count;
	size_t usual_count; /* which come first */
};

static void add(struct questions *questions, const char *pattern)
{
	struct pattern *compiled = pattern_create(pattern, true, &(struct error){0});
	if (compiled)
		questions->patterns[questions->count++] = compiled;
}

struct questions *questions_create(const struct config *config)
{
	const struct strv *own = &config->questions.words;
	struct questions *questions = xcalloc(1, sizeof(*questions));
	questions->patterns =
		xcalloc(COUNT_OF(usual_patterns) + own->count, sizeof(struct pattern *));
	for (size_t i = 0; config->usual_questions && i < COUNT_OF(usual_patterns); i++)
		add(questions, usual_patterns[i]);
	questions->usual_count = questions->count;
	for (size_t i = 0; i < own->count; i++)
		add(questions, own->items[i]);
	return questions;
}

void questions_destroy(struct questions *questions)
{
	if (!questions)
		return;
	for (size_t i = 0; i < questions->count; i++)
		pattern_release(questions->patterns[i]);
	free(questions->patterns);
	free(questions);
}

const char *questions_find(const struct questions *questions, const struct strv *lines,
                           size_t unlikely)
{
	for (size_t line = 0; line < lines->count; line++)
		for (size_t i = lines->count - line > unlikely ? 0 : questions->usual_count;
		     i < questions->count; i++)
			if (pattern_matches(questions->patterns[i], lines->items[line]))
				return lines->items[line];
	return NULL;
}
