#include "client/attachment/attachment.h"
#include "client/rewind/journal.h"
#include "tui/core/app.h"
#include "tui/features/broadcast/broadcast.h"
#include "tui/features/broadcast/recipients.h"
#include "tui/features/presenting/keycast.h"
#include "tui/features/presenting/teaching.h"
#include "tui/features/sharing/links.h"
#include "tui/keys/keymap.h"

static void share(struct app *app, int unused)
{
	links_offer(app, &app_subject_view(app)->subject);
}

static void toggle_presenting(struct app *app, int unused)
{
	app->presenting = !app->presenting;
	app->sidebar_focused = false;
	for (size_t i = 0; i < app->workspace.pane_count; i++) {
		struct attachment *attachment = app->workspace.panes[i].view->attachment;
		if (attachment && journal_recording(attachment_journal(attachment)))
			journal_mark(attachment_journal(attachment),
			             app->presenting ? "presentation begins" : "presentation ends");
	}
	if (app->presenting)
		notice_show(app, TONE_PLAIN, "Presenting; %s shows keys",
		            keymap_chord(app->keymap, "show-keys").text);
	else
		keycast_destroy(app->keycast);
}

static void toggle_keys(struct app *app, int unused)
{
	notice_show(app, TONE_PLAIN, "Keys are %s", app->keycast ? "hidden" : "shown");
	if (app->keycast)
		keycast_destroy(app->keycast);
	else
		keycast_start(app);
}

static void toggle_broadcast(struct app *app, int unused)
{
	if (app->broadcast)
		broadcast_stop(app->broadcast);
	else
		recipients_choose(app);
}

static const struct action actions[] = {
	{"share", "L", "Share the session by link, or revoke that", share, 0,
         NEEDS_WRITING | NEEDS_JOB},
	{"present", "D", "Turn presenter mode on or off", toggle_presenting},
	{"show-keys", "K", "Show or hide the keys being pressed", toggle_keys},
	{"broadcast", "B", "Type into several sessions, or stop that", toggle_broadcast, 0,
         NEEDS_WRITING},
};

const struct action_group teaching_actions = {"Teaching", actions, COUNT_OF(actions)};
