#include "tui/app/farewell.h"

#include "client/attachment.h"
#include "client/inventory.h"
#include "client/url.h"
#include "tui/app/app.h"
#include "tui/teaching/sharing.h"

enum {
	SESSIONS_NAMED = 6
};

static bool is_running(struct app *app, const struct view *view)
{
	if (view->attachment)
		return !stream_state_is_final(
			stream_status(attachment_stream(view->attachment))->state);
	const struct job *job = inventory_find_job(app->inventory, &view->subject);
	return job && !job->exited;
}

void farewell_compose(struct app *app, struct buffer *out)
{
	buffer_append_span(out, buffer_span(&app->last_words));
	if (!app->options.read_only)
		lifetimes_describe(&app->lifetimes, out);
	if (sharing_link_count(app->sharing) > 0)
		buffer_append_text(out, "The links that were shared from here no longer work.\n");
	size_t running = 0;
	struct view *named = NULL;
	for (size_t i = 0; i < app->workspace.pane_count; i++) {
		struct view *view = app->workspace.panes[i].view;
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
	if (app->saver)
		buffer_append_text(out, "\nTo come back: dunemux\n");
	else if (client_limitation(app->client, &named->subject.sandbox))
		buffer_append_byte(out, '\n');
	else
		buffer_printf(out, "\nTo come back: dunemux attach %s\n",
		              view_describe(named).title.text);
}
