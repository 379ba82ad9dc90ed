/* Completing a login that waits on the sandbox's localhost, in this machine's browser. */
#include "tui/features/processes/processes.h"

#include <stdlib.h>

#include "client/attachment/attachment.h"
#include "client/ports/forward.h"
#include "client/ports/login.h"
#include "loop/child.h"
#include "loop/loop.h"
#include "tui/core/subjects.h"
#include "tui/features/copy/scrollback.h"

enum {
	LOGIN_TIME_MS = 10 * 60 * 1000,
	SHOWN_URL_LENGTH = 200,
};

struct pending_login {
	struct app *app;
	struct scope *scope;
	struct scope **holder; /* where the feature keeps `scope` */
	const char *url;
};

bool login_is_offered(const struct view *view, int port)
{
	if (!view->attachment)
		return false;
	struct login login = login_find(attachment_terminal(view->attachment));
	/* A server's own address is no login. */
	bool offered = login.port == port && strchr(login.url, '?');
	free(login.url);
	return offered;
}

static void on_browser_ended(void *app, const struct error *error,
                             const struct child_result *result)
{
	if (error || result->exit_code != 0)
		notice_show(app, TONE_WARNING, "No browser started: paste the URL into yours");
}

/* With no desktop, xdg-open would start a text browser on our terminal. */
static const char *browser_program(void)
{
	const char *chosen = getenv("BROWSER");
	if (chosen && chosen[0])
		return chosen;
#ifdef __APPLE__
	return "open";
#else
	return getenv("DISPLAY") || getenv("WAYLAND_DISPLAY") ? "xdg-open" : NULL;
#endif
}

static void open_in_browser(struct app *app, const char *url)
{
	const char *argv[] = {browser_program(), url, NULL};
	clipboard_write(app,
	                argv[0] ? "Copied the login's URL, and opened it"
	                        : "Copied the login's URL: open it in a browser on this machine",
	                span_of(url));
	if (argv[0])
		child_run(app_scope(app), &(struct child_request){argv, .streams = CHILD_SILENT},
		          on_browser_ended, app);
}

static void end(void *context)
{
	struct pending_login *login = context;
	*login->holder = NULL;
	scope_destroy(login->scope);
}

static void on_listening(void *context, const struct error *error, int local_port)
{
	struct pending_login *login = context;
	if (error) {
		notice_show(login->app, TONE_DANGER, "The login needs its own port here: %s",
		            error->cause);
		end(login);
	} else {
		open_in_browser(login->app, login->url);
	}
}

/* The program stops listening once it has its answer, and the browser then asks for an icon. */
static void ignore_failure(void *context, const struct error *error)
{
}

static void begin(struct command_run *run, const struct login *found, struct scope **holder)
{
	static const struct forward_callbacks callbacks = {on_listening, ignore_failure};
	struct app *app = run->app;
	scope_destroy(*holder);
	*holder = scope_create(app_scope(app));
	struct pending_login *login = scope_alloc(*holder, sizeof(*login));
	*login = (struct pending_login){app, *holder, holder, scope_strdup(*holder, found->url)};
	loop_timer_start(loop_timer_create(*holder, end, login), LOGIN_TIME_MS);
	struct forward_request request = {run->subject.sandbox, found->port, found->port};
	if (ports_local_port(app, &request.sandbox, found->port) == found->port)
		open_in_browser(app, login->url);
	else
		forward_start(app_client(app), *holder, &request, &callbacks, login);
}

void login_complete(struct command_run *run, struct scope **holder)
{
	/* What was shown is what opens, whatever the pane prints meanwhile. */
	if (!run->state) {
		struct login found = login_find(attachment_terminal(run->view->attachment));
		run_keep(run, &found, sizeof(found));
		scope_on_destroy(run->scope, free, found.url);
	}
	const struct login *found = run->state;
	if (!found->url) {
		run_refuse(run, "No URL in this pane names a port of localhost");
		return;
	}
	const char *message = run_format(
		run, "%.*s%s\n\nFor ten minutes, localhost:%d then leads to %s.", SHOWN_URL_LENGTH,
		found->url, strlen(found->url) > SHOWN_URL_LENGTH ? "…" : "", found->port,
		place_text(run->app, &run->subject.sandbox, NULL).text);
	if (run_confirm(run, &(struct confirm_spec){"Open this in your browser?", message, "Open"}))
		begin(run, found, holder);
}
