#include "tui/shell/status_items.h"

#include <stdio.h>

#include "base/units.h"
#include "base/width.h"
#include "client/attachment/attachment.h"
#include "client/inventory/inventory.h"
#include "client/transfer/queue.h"
#include "tui/core/app.h"
#include "tui/core/job_text.h"
#include "tui/features/presenting/keycast.h"
#include "tui/features/sharing/viewers.h"

enum {
	GAP_COLS = 2,
	SLOW_ROUND_TRIP_MS = 300,
	FILE_NAME_COLS = 20,
};

/* In the order in which they are drawn. */
enum fact_kind {
	FACT_TARGET,
	FACT_LINK,
	FACT_SHARED,
	FACT_TRANSFER,
	FACT_NETWORK,
	FACT_TROUBLE,
	FACT_KEYS,
	FACT_NOTICE,
	FACT_COUNT,
};

struct fact {
	struct style style;
	char text[REF_ENDPOINT_SIZE];
	char extra[REF_ENDPOINT_SIZE]; /* follows it, muted, if there is room */
};

static void describe_link(const struct theme *theme, const struct stream_status *status,
                          struct fact *fact)
{
	const char *on = theme_symbol(theme, SYMBOL_RUNNING);
	const char *off = theme_symbol(theme, SYMBOL_STOPPED);
	if (status->state == STREAM_LIVE && status->measured) {
		fact->style =
			status->round_trip_ms < SLOW_ROUND_TRIP_MS ? theme->good : theme->warning;
		snprintf(fact->text, sizeof(fact->text), "%s %s%u ms", on,
		         status->round_trip_ms ? "" : "<",
		         status->round_trip_ms ? status->round_trip_ms : 1);
	} else if (status->state == STREAM_LIVE) {
		fact->style = theme->good;
		snprintf(fact->text, sizeof(fact->text), "%s live", on);
	} else if (stream_state_is_final(status->state) || status->waiting) {
		fact->style = theme->muted;
		snprintf(fact->text, sizeof(fact->text), "%s not connected", off);
	} else {
		fact->style = theme->warning;
		snprintf(fact->text, sizeof(fact->text), "%s %sconnecting", off,
		         status->state == STREAM_RETRYING ? "re" : "");
	}
}

static void describe_transfer(const struct theme *theme, const struct transfer_status *status,
                              size_t others, struct fact *fact)
{
	struct short_text progress = format_size(status->done_bytes);
	if (status->total_known && status->total_bytes > 0)
		snprintf(progress.text, sizeof(progress.text), "%d%%",
		         (int)(100.0 * (double)status->done_bytes / (double)status->total_bytes));
	struct short_text more = {""};
	if (others > 0)
		snprintf(more.text, sizeof(more.text), " +%zu", others);
	struct span name = text_head(span_of(status->name), FILE_NAME_COLS);
	enum symbol arrow = status->direction == TRANSFER_DOWNLOAD ? SYMBOL_DOWN : SYMBOL_UP;
	fact->style = theme->accent;
	snprintf(fact->text, sizeof(fact->text), "%s %.*s %s%s", theme_symbol(theme, arrow),
	         (int)name.length, name.data, progress.text, more.text);
	if (status->bytes_per_second > 0 && status->remaining_ms > 0)
		snprintf(fact->extra, sizeof(fact->extra), " %s/s, %s left",
		         format_size(status->bytes_per_second).text,
		         format_duration(status->remaining_ms).text);
}

static void describe_transfers(struct app *app, struct fact *fact)
{
	for (size_t i = 0; i < transfer_queue_count(app->transfers); i++) {
		const struct transfer_status *status = transfer_queue_at(app->transfers, i);
		if (status->state == TRANSFER_WAITING || status->state == TRANSFER_RUNNING) {
			describe_transfer(&app->theme, status,
			                  transfer_queue_unfinished(app->transfers) - 1, fact);
			return;
		}
	}
}

static void describe_network(const struct view *view, struct fact *fact)
{
	const struct sandbox *sandbox =
		inventory_find_sandbox(view->app->inventory, &view->subject.sandbox);
	const char *label = sandbox ? sandbox_label(&sandbox->options) : NULL;
	if (!label)
		return;
	snprintf(fact->text, sizeof(fact->text), "%s", label);
	if (view_exposure(view))
		fact->style = view->app->theme.warning;
	else if (sandbox->options.network == SANDBOX_NETWORK_NONE)
		snprintf(fact->extra, sizeof(fact->extra), " (new --internet)");
}

static void describe_trouble(struct app *app, const struct sandbox_ref *ref, struct fact *fact)
{
	const struct sandbox *sandbox = inventory_find_sandbox(app->inventory, ref);
	if (!sandbox || (!sandbox->notice && !sandbox->progress))
		return;
	fact->style = sandbox->notice ? app->theme.danger : app->theme.warning;
	text_copy_printable(fact->text, sizeof(fact->text),
	                    span_of(sandbox->notice ? sandbox->notice : sandbox->progress));
}

static void describe_audience(struct app *app, const struct view *view, struct fact *facts)
{
	size_t viewers;
	facts[FACT_SHARED].style = app->theme.badge_warning;
	if (sharing_viewers(app->sharing, view, &viewers))
		snprintf(facts[FACT_SHARED].text, sizeof(facts->text), " shared with %zu ",
		         viewers);
	const char *keys = app->keycast ? keycast_text(app->keycast) : "";
	facts[FACT_KEYS].style = app->theme.badge;
	if (keys[0])
		snprintf(facts[FACT_KEYS].text, sizeof(facts->text), " %s ", keys);
}

static int facts_width(const struct fact *facts)
{
	int cols = -GAP_COLS;
	for (int i = 0; i < FACT_COUNT; i++) {
		if (facts[i].text[0])
			cols += GAP_COLS + drawn_width(facts[i].text) + drawn_width(facts[i].extra);
	}
	return cols;
}

static void shorten(struct fact *facts, int cols)
{
	char *const expendable[] = {
		facts[FACT_NETWORK].extra, facts[FACT_TRANSFER].extra, facts[FACT_TARGET].extra,
		facts[FACT_TARGET].text,   facts[FACT_NETWORK].text,
	};
	for (size_t i = 0; i < COUNT_OF(expendable) && facts_width(facts) > cols; i++)
		expendable[i][0] = '\0';
}

static bool add_notice(struct app *app, struct fact *facts, int cols)
{
	const struct notice *notice = &app->notice;
	struct fact essential[FACT_COUNT];
	memcpy(essential, facts, sizeof(essential));
	shorten(essential, 0);
	if (!notice_fits(notice, cols - facts_width(essential)) ||
	    strlen(notice->text) >= sizeof(facts->text))
		return false;
	facts[FACT_NOTICE].style = tone_style(&app->theme, notice->tone);
	snprintf(facts[FACT_NOTICE].text, sizeof(facts->text), "%s", notice->text);
	return true;
}

bool status_facts_draw(struct app *app, struct area row)
{
	struct fact facts[FACT_COUNT] = {0};
	const struct view *view =
		app->cover ? app_subject_view(app) : workspace_focused(&app->workspace);
	const struct sandbox_ref *sandbox = &view->subject.sandbox;
	struct fact *target = &facts[FACT_TARGET];
	snprintf(target->text, sizeof(target->text), "%s", sandbox->name);
	snprintf(target->extra, sizeof(target->extra), "@%s", endpoint_text(sandbox->endpoint));
	if (view->attachment)
		describe_link(&app->theme, stream_status(attachment_stream(view->attachment)),
		              &facts[FACT_LINK]);
	describe_transfers(app, &facts[FACT_TRANSFER]);
	describe_audience(app, view, facts);
	if (app->presenting) {
		target->extra[0] = '\0';
	} else {
		describe_network(view, &facts[FACT_NETWORK]);
		describe_trouble(app, sandbox, &facts[FACT_TROUBLE]);
	}
	bool has_notice = add_notice(app, facts, row.cols);
	shorten(facts, row.cols);

	int col = 0;
	for (int i = 0; i < FACT_COUNT; i++) {
		if (!facts[i].text[0])
			continue;
		col = area_text_fitted(row, col, 0, facts[i].style, facts[i].text);
		col = area_text(row, col, 0, app->theme.muted, facts[i].extra) + GAP_COLS;
	}
	return has_notice;
}
