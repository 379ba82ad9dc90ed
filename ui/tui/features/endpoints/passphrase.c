#include "tui/features/endpoints/state.h"

#include "client/endpoints/endpoints.h"
#include "store/secret.h"

static void on_needed(void *context)
{
	struct passphrase *passphrase = context;
	passphrase->refused = false;
	app_refresh(passphrase->app);
}

static void release(void *context)
{
	const struct passphrase *passphrase = context;
	keyring_on_need(passphrase->keyring, NULL, NULL);
}

void passphrase_start(struct app *app)
{
	struct passphrase *passphrase = app_state(app, &endpoints_feature);
	passphrase->app = app;
	if (!app_options(app)->endpoints)
		return;
	passphrase->keyring = endpoints_keyring(app_options(app)->endpoints);
	keyring_on_need(passphrase->keyring, on_needed, passphrase);
	scope_on_destroy(app_scope(app), release, passphrase);
	login_dialog_start(app);
}

static bool keyring_locks(const struct app *app, const char *endpoint)
{
	struct passphrase *passphrase = app_state(app, &endpoints_feature);
	return passphrase->keyring && keyring_is_awaited(passphrase->keyring, endpoint);
}

bool passphrase_locks(const struct app *app, const char *endpoint)
{
	return keyring_locks(app, endpoint) || login_dialog_find(app, endpoint);
}

/* Starts the prompt afresh. `complaint` may be NULL. */
static void prompt(struct passphrase *passphrase, const struct error *complaint)
{
	struct modal *modal = passphrase->modal;
	struct prompt_spec spec = {"Passphrase", "It unlocks your stored keys.", .secret = true};
	if (passphrase->first_answer)
		spec.message = "Type it once more.";
	else if (keyring_is_new(passphrase->keyring))
		spec.message = "Choose one. Keys are stored encrypted under it.";
	modal_set_dialog(modal, prompt_create(&spec));
	if (complaint)
		modal_refuse(modal, complaint);
	app_redraw(passphrase->app);
}

static void on_unlocked(void *context, const struct error *error)
{
	struct passphrase *passphrase = context;
	passphrase->unlocking = false;
	if (error) {
		prompt(passphrase, error);
		return;
	}
	modal_close(passphrase->modal);
	app_refresh(passphrase->app);
}

static bool on_typed(struct modal *modal)
{
	struct passphrase *passphrase = modal->context;
	const char *text = prompt_text(modal->dialog);
	if (passphrase->unlocking || !text[0])
		return false;
	if (keyring_is_new(passphrase->keyring) && !passphrase->first_answer) {
		secret_set(&passphrase->first_answer, text);
		prompt(passphrase, NULL);
		return false;
	}
	bool differs = passphrase->first_answer && !text_equals(passphrase->first_answer, text);
	secret_set(&passphrase->first_answer, NULL);
	if (differs) {
		prompt(passphrase, &(struct error){ERROR_USAGE, "the two differ"});
		return false;
	}
	passphrase->unlocking = true;
	keyring_unlock(passphrase->keyring, modal->scope, text, on_unlocked, passphrase);
	return false;
}

static void on_cancelled(struct modal *modal)
{
	struct passphrase *passphrase = modal->context;
	struct error error;
	error_set(&error, ERROR_DENIED, "its key is locked, and no passphrase was given");
	passphrase->refused = true;
	keyring_refuse(passphrase->keyring, &error);
}

static void on_closed(void *context)
{
	struct passphrase *passphrase = context;
	passphrase->modal = NULL;
	passphrase->unlocking = false;
	secret_set(&passphrase->first_answer, NULL);
}

static void ask_passphrase(struct app *app)
{
	struct passphrase *passphrase = app_state(app, &endpoints_feature);
	if (passphrase->modal)
		return;
	struct modal *modal = passphrase->modal = modal_open(app, app_scope(app), NULL, on_typed);
	modal->context = passphrase;
	modal->cancelled = on_cancelled;
	scope_on_destroy(modal->scope, on_closed, passphrase);
	prompt(passphrase, NULL);
}

void passphrase_ask(struct app *app, const char *endpoint)
{
	if (keyring_locks(app, endpoint))
		ask_passphrase(app);
	else if (login_dialog_find(app, endpoint))
		login_dialog_ask(app, login_dialog_find(app, endpoint));
}

static void stop_expecting(void *context)
{
	struct passphrase *passphrase = context;
	passphrase->expected = NULL;
}

void passphrase_expect(struct app *app, struct scope *scope, const char *endpoint)
{
	struct passphrase *passphrase = app_state(app, &endpoints_feature);
	passphrase->expected = scope_strdup(scope, endpoint);
	scope_on_destroy(scope, stop_expecting, passphrase);
}

bool endpoint_is_waited_for(struct app *app, const char *endpoint)
{
	const struct passphrase *passphrase = app_state(app, &endpoints_feature);
	const struct workspace *workspace = app_workspace(app);
	bool wanted = text_equals(passphrase->expected, endpoint);
	for (size_t i = 0; i < workspace->pane_count && !wanted; i++) {
		struct view *view = workspace->panes[i].view;
		wanted = view->visible && view_describe(view).waiting &&
		         text_equals(view->subject.sandbox.endpoint, endpoint);
	}
	return wanted;
}

void passphrase_follow(struct app *app)
{
	login_dialog_follow(app);
	struct passphrase *passphrase = app_state(app, &endpoints_feature);
	if (passphrase->refused || !keyring_locks(app, NULL))
		return;
	/* A local sandbox needs it only for a secret, when the user has asked for its start. */
	bool wanted = keyring_locks(app, LOCAL_ENDPOINT) ||
	              (passphrase->expected && keyring_locks(app, passphrase->expected));
	const struct workspace *workspace = app_workspace(app);
	for (size_t i = 0; i < workspace->pane_count && !wanted; i++) {
		struct view *view = workspace->panes[i].view;
		wanted = view->visible && view_describe(view).waiting &&
		         keyring_locks(app, view->subject.sandbox.endpoint);
	}
	if (wanted)
		ask_passphrase(app);
}
