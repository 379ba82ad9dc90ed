/* ssh's questions, in a dialog. They come at the same moments as that for the passphrase. */
#include "client/endpoints/endpoints.h"
#include "tui/core/job_text.h"
#include "tui/features/endpoints/state.h"

static struct login_dialog *login_of(const struct app *app)
{
	return &((struct passphrase *)app_state(app, &endpoints_feature))->login;
}

static void on_changed(void *app)
{
	app_refresh(app);
}

static void release(void *prompts)
{
	((struct login_prompts *)prompts)->changed = NULL;
}

void login_dialog_start(struct app *app)
{
	struct login_prompts *prompts = endpoints_login_prompts(app_options(app)->endpoints);
	login_of(app)->prompts = prompts;
	prompts->changed = on_changed;
	prompts->context = app;
	scope_on_destroy(app_scope(app), release, prompts);
}

struct login_prompt *login_dialog_find(const struct app *app, const char *endpoint)
{
	const struct login_prompts *prompts = login_of(app)->prompts;
	return prompts ? login_prompts_find(prompts, endpoint) : NULL;
}

static void answer(struct modal *modal, const char *text)
{
	struct login_dialog *login = modal->context;
	struct login_prompt *prompt = login_prompts_get(login->prompts, login->serial);
	if (prompt)
		prompt->answer(prompt, text);
}

static bool on_typed(struct modal *modal)
{
	answer(modal, prompt_text(modal->dialog));
	return true;
}

static void on_cancelled(struct modal *modal)
{
	answer(modal, NULL);
}

static void on_closed(void *context)
{
	((struct login_dialog *)context)->modal = NULL;
}

void login_dialog_ask(struct app *app, const struct login_prompt *prompt)
{
	struct login_dialog *login = login_of(app);
	if (login->modal)
		return;
	login->serial = prompt->serial;
	snprintf(login->endpoint, sizeof(login->endpoint), "%s", prompt->endpoint);
	char *title = xasprintf("Log in to %s", endpoint_text(prompt->endpoint));
	bool is_notice = prompt->kind == LOGIN_NOTICE;
	struct dialog *dialog =
		is_notice ? confirm_create(&(struct confirm_spec){title, prompt->text})
			  : prompt_create(&(struct prompt_spec){
				    title, prompt->text, .secret = prompt->kind == LOGIN_SECRET});
	free(title);
	login->modal = modal_open(app, app_scope(app), dialog, is_notice ? NULL : on_typed);
	login->modal->context = login;
	login->modal->cancelled = on_cancelled;
	scope_on_destroy(login->modal->scope, on_closed, login);
}

void login_dialog_follow(struct app *app)
{
	struct login_dialog *login = login_of(app);
	if (login->modal && !login_prompts_get(login->prompts, login->serial))
		modal_close(login->modal);
	if (!login->prompts)
		return;
	/* One login may have several questions. */
	LIST_FOR_EACH (struct login_prompt, prompt, &login->prompts->open, link) {
		bool goes_on = prompt->serial == login->serial + 1 &&
		               text_equals(prompt->endpoint, login->endpoint);
		if (goes_on || endpoint_is_waited_for(app, prompt->endpoint))
			login_dialog_ask(app, prompt);
	}
}
