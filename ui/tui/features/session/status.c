/* What the status line says of the focused view's sandbox and link. */
#include "tui/features/session/session_state.h"

#include <stdio.h>

#include "client/inventory/inventory.h"
#include "tui/core/app.h"
#include "tui/core/job_text.h"

enum {
	SLOW_ROUND_TRIP_MS = 300
};

void status_target(const struct view *view, struct status_text *out)
{
	const struct sandbox_ref *sandbox = &view->subject.sandbox;
	snprintf(out->text, sizeof(out->text), "%s", sandbox->name);
	if (!app_screen(view->app)->discreet)
		snprintf(out->extra, sizeof(out->extra), "%s%s", endpoint_separator(sandbox->name),
		         endpoint_text(sandbox->endpoint));
}

void status_directory(const struct view *view, struct status_text *out)
{
	if (view_directory(view))
		text_copy_printable(out->text, sizeof(out->text), span_of(view_directory(view)));
}

void status_link(const struct view *view, struct status_text *out)
{
	if (!view->attachment)
		return;
	const struct theme *theme = app_theme(view->app);
	const struct stream_status *status = view_stream_status(view);
	const char *on = theme_symbol(theme, SYMBOL_RUNNING);
	const char *off = theme_symbol(theme, SYMBOL_STOPPED);
	if (status->state == STREAM_LIVE && status->measured) {
		out->style =
			status->round_trip_ms < SLOW_ROUND_TRIP_MS ? theme->good : theme->warning;
		snprintf(out->text, sizeof(out->text), "%s %s%u ms", on,
		         status->round_trip_ms ? "" : "<",
		         status->round_trip_ms ? status->round_trip_ms : 1);
	} else if (status->state == STREAM_LIVE) {
		out->style = theme->good;
		snprintf(out->text, sizeof(out->text), "%s live", on);
	} else if (stream_state_is_final(status->state) || status->waiting) {
		out->style = theme->muted;
		snprintf(out->text, sizeof(out->text), "%s not connected", off);
	} else {
		out->style = theme->warning;
		snprintf(out->text, sizeof(out->text), "%s %sconnecting", off,
		         status->state == STREAM_RETRYING ? "re" : "");
	}
}

void status_network(const struct view *view, struct status_text *out)
{
	const struct sandbox *sandbox =
		inventory_find_sandbox(app_inventory(view->app), &view->subject.sandbox);
	const char *label = sandbox ? sandbox_label(&sandbox->settings) : NULL;
	if (!label || app_screen(view->app)->discreet)
		return;
	snprintf(out->text, sizeof(out->text), "%s", label);
	if (view_exposure(view))
		out->style = app_theme(view->app)->warning;
	else if (sandbox->settings.network == SANDBOX_NETWORK_NONE &&
	         !sandbox_has_gateway(&sandbox->settings))
		snprintf(out->extra, sizeof(out->extra), " (set --internet)");
}

void status_trouble(const struct view *view, struct status_text *out)
{
	struct app *app = view->app;
	const struct sandbox *sandbox =
		inventory_find_sandbox(app_inventory(app), &view->subject.sandbox);
	if (!sandbox || app_screen(app)->discreet || (!sandbox->notice && !sandbox->progress))
		return;
	out->style = sandbox->notice ? app_theme(app)->danger : app_theme(app)->warning;
	text_copy_printable(out->text, sizeof(out->text),
	                    span_of(sandbox->notice ? sandbox->notice : sandbox->progress));
}
