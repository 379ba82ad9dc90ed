#include "tui/teaching/sharing.h"

#include <stdlib.h>

#include "client/attachment.h"
#include "client/inventory.h"
#include "client/share/board.h"
#include "client/share/relay.h"
#include "tui/app/app.h"
#include "tui/app/modal.h"

enum {
	LINK_HOURS = 12
};

struct sharing {
	struct app *app;
	struct list links;

	/* The board's last answer. */
	struct job_ref asked;
	bool shared;
	size_t viewers;
};

struct shared_link {
	struct list entry;
	struct sharing *sharing;
	struct scope *scope;
	struct job_ref job;
	struct relay *relay;
	bool write;
};

static void on_board_changed(void *context)
{
	struct sharing *sharing = context;
	sharing_refresh(sharing);
	app_redraw(sharing->app);
}

struct sharing *sharing_create(struct app *app)
{
	struct sharing *sharing = scope_alloc(app->scope, sizeof(*sharing));
	sharing->app = app;
	list_init(&sharing->links);
	board_watch(app->scope, on_board_changed, sharing);
	return sharing;
}

void sharing_refresh(struct sharing *sharing)
{
	sharing->asked = (struct job_ref){0};
}

bool sharing_viewers(struct sharing *sharing, const struct view *view, size_t *viewers)
{
	if (!view->subject.id[0])
		return false;
	if (!job_ref_equals(&sharing->asked, &view->subject)) {
		sharing->asked = view->subject;
		sharing->shared = board_viewers(&view->subject, &sharing->viewers);
	}
	size_t remote =
		view->attachment ? stream_status(attachment_stream(view->attachment))->viewers : 0;
	*viewers = sharing->viewers + remote;
	return sharing->shared || remote > 0;
}

size_t sharing_link_count(const struct sharing *sharing)
{
	return list_count(&sharing->links);
}

static struct shared_link *find_link(struct sharing *sharing, const struct job_ref *job)
{
	LIST_FOR_EACH (struct shared_link, link, &sharing->links, entry) {
		if (job_ref_equals(&link->job, job))
			return link;
	}
	return NULL;
}

static void unlist(void *context)
{
	struct shared_link *link = context;
	list_remove(&link->entry);
	on_board_changed(link->sharing);
}

static void on_ended(void *context, const struct error *error)
{
	struct shared_link *link = context;
	notice_show(link->sharing->app, TONE_WARNING, "A link has ended: %s",
	            error ? error->cause : "its session is over");
	scope_destroy(link->scope);
}

enum link_choice {
	LINK_COPY,
	LINK_REVOKE,
};

static bool on_link_choice(struct modal *modal)
{
	struct shared_link *link = find_link(modal->app->sharing, &modal->subject);
	if (link && menu_choice(modal->dialog) == LINK_COPY) {
		app_copy(modal->app, "Copied the link", span_of(relay_link(link->relay)));
	} else if (link) {
		scope_destroy(link->scope);
		notice_show(modal->app, TONE_GOOD, "The link is revoked");
	}
	return true;
}

static void show_link(struct shared_link *link)
{
	static const struct menu_item choices[] = {
		[LINK_COPY] = {"Copy it", NULL, 'c'},
		[LINK_REVOKE] = {"Revoke it", "its viewers are cut off", 'r'},
	};
	char *message = xasprintf(
		"%s\n\nWhoever has it can %s this session, for %d hours or until you detach.%s%s",
		relay_link(link->relay), link->write ? "type in" : "watch", LINK_HOURS,
		relay_is_exposed(link->relay) ? " It is plain http, which anyone on the way can "
						"read: for TLS use dunemux share --cert."
					      : "",
		relay_has_page(link->relay)
			? ""
			: " This build has no browser viewer: it opens only in dunemux attach.");
	struct menu_spec menu = {"Shared", message, choices, COUNT_OF(choices)};
	modal_open(link->sharing->app, menu_create(&menu), on_link_choice)->subject = link->job;
	free(message);
}

static bool start_link(struct modal *modal, bool write)
{
	static const struct relay_callbacks callbacks = {.ended = on_ended};
	struct app *app = modal->app;
	const struct job *job = inventory_find_job(app->inventory, &modal->subject);
	const char *address = prompt_text(modal->dialog);
	char *name = xasprintf("%s/%s", modal->subject.sandbox.name,
	                       job ? job_label(job).text : "session");
	struct relay_options options = {modal->subject, name, write, LINK_HOURS * 3600 * 1000,
	                                address[0] ? address : NULL};

	struct scope *scope = scope_create(app->scope);
	struct shared_link *link = scope_alloc(scope, sizeof(*link));
	*link = (struct shared_link){
		.sharing = app->sharing, .scope = scope, .job = options.job, .write = write};
	struct error error;
	link->relay = relay_start(app->client, scope, &options, &callbacks, link, &error);
	free(name);
	if (!link->relay) {
		scope_destroy(scope);
		return modal_refuse(modal, &error);
	}
	list_append(&app->sharing->links, &link->entry);
	scope_on_destroy(scope, unlist, link);
	show_link(link);
	return true;
}

static bool start_watch_link(struct modal *modal)
{
	return start_link(modal, false);
}

static bool start_write_link(struct modal *modal)
{
	return start_link(modal, true);
}

static bool on_rights_chosen(struct modal *modal)
{
	struct prompt_spec prompt = {
		"Where it listens", "ADDR:PORT, such as 0.0.0.0:8080. Empty is this machine only."};
	modal_accepted *start =
		menu_choice(modal->dialog) == 0 ? start_watch_link : start_write_link;
	modal_open(modal->app, prompt_create(&prompt), start)->subject = modal->subject;
	return true;
}

void sharing_offer(struct sharing *sharing, const struct job_ref *job)
{
	static const struct menu_item rights[] = {
		{"Watch", "read-only", 'w'},
		{"Watch and type", "as if it were their shell", 'T'},
	};
	struct menu_spec menu = {"Share by link", "Whoever has the link can:", rights,
	                         COUNT_OF(rights)};
	struct shared_link *link = find_link(sharing, job);
	if (link)
		show_link(link);
	else if (job->kind != JOB_SESSION)
		notice_show(sharing->app, TONE_WARNING, "Only a session can be shared");
	else
		modal_open(sharing->app, menu_create(&menu), on_rights_chosen)->subject = *job;
}
