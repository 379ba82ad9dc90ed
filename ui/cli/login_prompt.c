#include "cli/login_prompt.h"

#include <stdlib.h>
#include <string.h>

#include "cli/output.h"
#include "cli/prompt.h"
#include "client/endpoints/endpoints.h"
#include "store/secret.h"

struct login_asker {
	struct login_prompts *prompts;
	struct loop_timer *timer;
	unsigned last_shown;
};

/* Prints all but the last line, and returns that, less the colon that a prompt adds. */
static char *print_preamble(const char *text)
{
	const char *last = strrchr(text, '\n');
	last = last ? last + 1 : text;
	fprintf(stderr, "%.*s", (int)(last - text), text);
	size_t length = strlen(last);
	return xstrndup(last, length - (length > 0 && last[length - 1] == ':'));
}

static void ask(struct login_prompt *prompt)
{
	struct error ignored;
	char *question = print_preamble(prompt->text);
	char *answer = prompt->kind == LOGIN_SECRET ? prompt_secret(question, &ignored)
	                                            : prompt_visible(question, &ignored);
	prompt->answer(prompt, answer);
	secret_free(answer);
	free(question);
}

static void show_new(void *context)
{
	struct login_asker *asker = context;
	LIST_FOR_EACH (struct login_prompt, prompt, &asker->prompts->open, link) {
		if (prompt->serial <= asker->last_shown)
			continue;
		asker->last_shown = prompt->serial;
		if (prompt->kind == LOGIN_NOTICE)
			fprintf(stderr, "%s\n", prompt->text);
		else
			ask(prompt);
	}
}

static void on_changed(void *context)
{
	loop_timer_start(((struct login_asker *)context)->timer, 0);
}

static void release(void *prompts)
{
	((struct login_prompts *)prompts)->changed = NULL;
}

void login_prompt_install(struct invocation *invocation)
{
	if (!prompt_secret_possible())
		return;
	struct login_asker *asker = scope_alloc(invocation->scope, sizeof(*asker));
	asker->prompts = endpoints_login_prompts(invocation->endpoints);
	asker->timer = loop_timer_create(invocation->scope, show_new, asker);
	asker->prompts->changed = on_changed;
	asker->prompts->context = asker;
	scope_on_destroy(invocation->scope, release, asker->prompts);
}
