#include "tui/shell/exit_summary.h"

#include <stdlib.h>

#include "base/words.h"
#include "client/attachment/attachment.h"
#include "client/endpoints/url.h"
#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/core/job_text.h"
#include "tui/core/subjects.h"
#include "tui/features/session/session.h"
#include "tui/shell/saver.h"

enum {
	SESSIONS_NAMED = 6
};

static bool is_running(struct app *app, const struct view *view)
{
	if (view->attachment)
		return !view_is_over(view);
	const struct job *job = inventory_find_job(app_inventory(app), &view->subject);
	return job && !job->exited;
}

/* Plain `dunemux` would bring back other tabs than the project's. */
static void add_way_back_to_project(struct app *app, struct buffer *out)
{
	const struct tui_options *options = app_options(app);
	buffer_append_text(out, "To come back: dunemux ");
	if (client_endpoint_count(app_client(app)) > 1) {
		buffer_append_text(out, "-e ");
		words_quote(out, options->project_sandbox.endpoint);
		buffer_append_byte(out, ' ');
	}
	words_quote(out, options->project);
	buffer_append_byte(out, '\n');
}

static void add_way_back(struct app *app, struct view *named, struct buffer *out)
{
	if (!saver_is_on(app)) {
		const struct job *job = inventory_find_job(app_inventory(app), &named->subject);
		const char *last_seen =
			named->type == &session_view_type ? session_view_label(named) : NULL;
		char *command = command_text("attach", &named->subject.sandbox,
		                             job ? job_label(job).text : last_seen);
		if (!client_limitation(app_client(app), &named->subject.sandbox))
			buffer_printf(out, "To come back: %s\n", command);
		free(command);
		return;
	}
	if (app_options(app)->project) {
		add_way_back_to_project(app, out);
		return;
	}
	for (size_t i = 0; i < app_workspace(app)->pane_count; i++) {
		const char *endpoint = app_workspace(app)->panes[i].view->subject.sandbox.endpoint;
		if (endpoint_is_url(endpoint)) {
			buffer_printf(
				out,
				"To come back, with the same SANDBOX_API_KEY: dunemux -e '%s'\n",
				endpoint);
			return;
		}
	}
	buffer_append_text(out, "To come back: dunemux\n");
}

void exit_summary_compose(struct app *app, struct buffer *out)
{
	buffer_append_span(out, buffer_span(app_exit_summary(app)));
	size_t running = 0;
	struct view *named = NULL;
	for (size_t i = 0; i < app_workspace(app)->pane_count; i++) {
		struct view *view = app_workspace(app)->panes[i].view;
		if (!is_running(app, view) || ++running > SESSIONS_NAMED)
			continue;
		named = view;
		buffer_printf(out, "%s%s", running == 1 ? "Detached. Still running: " : ", ",
		              view_describe(view).title.text);
	}
	if (!named)
		return;
	if (running > SESSIONS_NAMED)
		buffer_printf(out, " and %zu more", running - SESSIONS_NAMED);
	buffer_append_byte(out, '\n');
	add_way_back(app, named, out);
}
