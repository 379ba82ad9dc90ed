#include "remote/near/login_prompts.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "store/plain_text.h"

enum {
	PROMPT_TEXT_LIMIT = 2048
};

void login_prompts_init(struct login_prompts *prompts)
{
	*prompts = (struct login_prompts){0};
	list_init(&prompts->open);
}

struct login_prompt *login_prompts_find(const struct login_prompts *prompts, const char *endpoint)
{
	LIST_FOR_EACH (struct login_prompt, prompt, &prompts->open, link)
		if (!endpoint || text_equals(prompt->endpoint, endpoint))
			return prompt;
	return NULL;
}

struct login_prompt *login_prompts_get(const struct login_prompts *prompts, unsigned serial)
{
	LIST_FOR_EACH (struct login_prompt, prompt, &prompts->open, link)
		if (prompt->serial == serial)
			return prompt;
	return NULL;
}

/* The server writes some prompts. */
static void append_printable_lines(struct buffer *out, struct span text)
{
	for (struct span line; plain_text_next_line(&text, &line);) {
		text_append_printable(out, span_trim(line));
		if (text.length > 0)
			buffer_append_byte(out, '\n');
	}
}

static void announce(const struct login_prompts *prompts)
{
	if (prompts->changed)
		prompts->changed(prompts->context);
}

void login_prompt_open(struct login_prompts *prompts, struct login_prompt *prompt, const char *text,
                       const char *hint)
{
	struct buffer shown = {0};
	append_printable_lines(&shown, span_trim(span_first(span_of(text), PROMPT_TEXT_LIMIT)));
	if (text_equals(hint, "confirm"))
		buffer_append_text(&shown, " (yes/no)");
	prompt->text = buffer_take(&shown);
	/* ssh gives no hint with its questions about a host's key. */
	bool is_choice = strstr(prompt->text, "(yes/no") || strstr(text, "type 'yes'");
	prompt->kind = text_equals(hint, "none") ? LOGIN_NOTICE
	               : is_choice               ? LOGIN_VISIBLE
	                                         : LOGIN_SECRET;
	prompt->serial = ++prompts->last_serial;
	list_append(&prompts->open, &prompt->link);
	announce(prompts);
}

void login_prompt_close(struct login_prompts *prompts, struct login_prompt *prompt)
{
	if (!prompt->text)
		return;
	list_remove(&prompt->link);
	xstrset(&prompt->text, NULL);
	announce(prompts);
}
