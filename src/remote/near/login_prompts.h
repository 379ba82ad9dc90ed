/* What ssh is asking the user just now: a password, a second factor, whether to trust a host. */
#pragma once

#include "base/list.h"
#include "loop/scope.h"

enum login_prompt_kind {
	LOGIN_SECRET,
	LOGIN_VISIBLE, /* the answer may be shown */
	LOGIN_NOTICE,  /* such as "touch your key": it needs no answer, and goes by itself */
};

struct login_prompt {
	struct list link;
	unsigned serial; /* no other prompt of this process has it */
	const char *endpoint;
	enum login_prompt_kind kind;
	char *text; /* printable lines, with no newline at the end */
	/* NULL gives up on the connection. The prompt is gone afterwards. */
	void (*answer)(struct login_prompt *prompt, const char *text);
};

/* Must outlive the backends that are given it. */
struct login_prompts {
	struct list open; /* oldest first */
	unsigned last_serial;
	/* Runs after a prompt has come or gone, and must not answer at once. While it is NULL
	 * there is nobody to ask, and a login that needs an answer fails. */
	scope_callback changed;
	void *context;
};

void login_prompts_init(struct login_prompts *prompts);
/* The oldest of that endpoint or, with NULL, of any. NULL if there is none. */
struct login_prompt *login_prompts_find(const struct login_prompts *prompts, const char *endpoint);
/* NULL if it has gone. */
struct login_prompt *login_prompts_get(const struct login_prompts *prompts, unsigned serial);

/* `text` and `hint`, which may be NULL, are ssh's. The caller has set `endpoint` and `answer`. */
void login_prompt_open(struct login_prompts *prompts, struct login_prompt *prompt, const char *text,
                       const char *hint);
/* Harmless on one that is not open. */
void login_prompt_close(struct login_prompts *prompts, struct login_prompt *prompt);
