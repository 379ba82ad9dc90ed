/*
 * The share links that were made in this run. An endpoint that can serves its own, which outlast
 * the TUI; any other is relayed from here.
 */
#include <stdio.h>

#include "backend/tokens.h"
#include "client/attachment/attachment.h"
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "client/share/share.h"
#include "client/share/viewer_counts.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/copy/scrollback.h"

enum rights {
	RIGHTS_WATCH,
	RIGHTS_TYPE,
};

enum link_choice {
	LINK_COPY,
	LINK_REVOKE,
};

struct shared_link {
	struct list entry; /* in the app's list, once it is `opened` */
	struct app *app;
	struct scope *scope;
	struct job_ref job;
	bool write;
	const struct share_link *opened;
};

struct share_state {
	struct list links;

	/* The last answer of `viewer_counts_read`, which is too slow for every frame. */
	struct job_ref asked;
	bool shared;
	size_t viewers;
};

extern const struct feature sharing_feature;

static struct share_state *state_of(const struct app *app)
{
	return app_state(app, &sharing_feature);
}

static void unlist(void *context)
{
	struct shared_link *link = context;
	list_remove(&link->entry);
}

static struct shared_link *link_find(struct app *app, const struct job_ref *job)
{
	LIST_FOR_EACH (struct shared_link, link, &state_of(app)->links, entry) {
		if (job_ref_equals(&link->job, job))
			return link;
	}
	return NULL;
}

static void on_revoked(void *context, const struct error *error)
{
	struct shared_link *link = context;
	/* An endpoint forgets a link that has expired, or was revoked from elsewhere. */
	if (error && error->kind != ERROR_NOT_FOUND) {
		notice_error(link->app, error);
		return;
	}
	notice_show(link->app, TONE_GOOD, "The link is revoked");
	scope_destroy(link->scope);
}

static bool on_link_choice(struct modal *modal)
{
	struct shared_link *link = link_find(modal->app, modal->context);
	if (!link)
		return true;
	if (menu_choice(modal->dialog) == LINK_COPY)
		clipboard_write(modal->app, "Copied the link", span_of(link->opened->url));
	else if (!link->opened->token_id)
		on_revoked(link, NULL);
	else
		backend_revoke_token(client_endpoint(app_client(link->app),
		                                     link->job.sandbox.endpoint,
		                                     &(struct error){0}),
		                     link->scope, link->opened->token_id, on_revoked, link);
	return true;
}

static void link_show(struct shared_link *link)
{
	static const struct menu_item choices[] = {
		[LINK_COPY] = {"Copy it", NULL, 'c'},
		[LINK_REVOKE] = {"Revoke it", "its viewers are cut off", 'r'},
	};
	struct buffer message = {0};
	buffer_printf(&message, "%s\n\nWhoever has it can %s this session for %d hours, %s.",
	              link->opened->url, link->write ? "type in" : "watch", SHARE_DEFAULT_HOURS,
	              link->opened->token_id ? "also after you detach" : "or until you detach");
	for (const char *const *warning = link->opened->warnings; *warning; warning++)
		buffer_printf(&message, " Warning: %s.", *warning);
	struct menu_spec menu = {"Shared", buffer_text(&message), choices, COUNT_OF(choices)};
	struct modal *modal =
		modal_open(link->app, app_scope(link->app), menu_create(&menu), on_link_choice);
	modal->context =
		memcpy(scope_alloc(modal->scope, sizeof(link->job)), &link->job, sizeof(link->job));
	buffer_finish(&message);
}

static void on_opened(void *context, const struct share_link *opened)
{
	struct shared_link *link = context;
	link->opened = opened;
	list_append(&state_of(link->app)->links, &link->entry);
	notice_dismiss(link->app);
	link_show(link);
}

static void on_ended(void *context, const struct error *error)
{
	struct shared_link *link = context;
	if (link->opened || !error)
		notice_show(link->app, TONE_WARNING, "A link has ended: %s",
		            error ? error->cause : "its session is over");
	else
		notice_error(link->app, error);
	scope_destroy(link->scope);
}

static void make_link(struct command_run *run, bool write)
{
	static const struct share_callbacks callbacks = {.opened = on_opened, .ended = on_ended};
	static const struct prompt_spec where = {
		"Where it listens", "ADDR:PORT, such as 0.0.0.0:8080. Empty is this machine only."};
	struct app *app = run->app;
	const struct job *job = inventory_find_job(app_inventory(app), &run->subject);
	struct ref_text label = job ? job_label(job) : (struct ref_text){"session"};
	struct share_options options = {run->subject, label.text, write};
	const char *address =
		share_needs_relay(app_client(app), &options) ? run_ask(run, &where) : "";
	if (!address)
		return;
	options.address = address[0] ? address : NULL;

	struct scope *scope = scope_create(app_scope(app));
	struct shared_link *link = scope_alloc(scope, sizeof(*link));
	*link = (struct shared_link){
		.app = app, .scope = scope, .job = options.job, .write = write};
	scope_on_destroy(scope, unlist, link);
	struct error error;
	if (share_start(app_client(app), scope, &options, &callbacks, link, &error)) {
		notice_show(app, TONE_PLAIN, "Making a link...");
	} else {
		scope_destroy(scope);
		run_fail(run, &error);
	}
}

static void share(struct command_run *run)
{
	static const struct menu_item rights[] = {
		[RIGHTS_WATCH] = {"Watch", "read-only", 'w', .word = "watch"},
		[RIGHTS_TYPE] = {"Watch and type", "as if it were their shell", 'T',
	                         .word = "type"},
	};
	struct menu_spec menu = {"Share by link", "Whoever has the link can:", rights,
	                         COUNT_OF(rights)};
	struct shared_link *link = link_find(run->app, &run->subject);
	int choice;
	if (link)
		link_show(link);
	else if (run->subject.kind != JOB_SESSION)
		run_refuse(run, "Only a session can be shared");
	else if ((choice = run_choose(run, &menu)) >= 0)
		make_link(run, choice == RIGHTS_TYPE);
}

/* Says of each link that it has died with the TUI, or how to revoke it. */
static void list_links(struct app *app)
{
	struct buffer *out = app_exit_summary(app);
	LIST_FOR_EACH (struct shared_link, link, &state_of(app)->links, entry) {
		buffer_printf(out, "The link to %s ", subject_text(app, &link->job).text);
		if (!link->opened->token_id) {
			buffer_append_text(out, "no longer works.\n");
			continue;
		}
		buffer_printf(out, "still works. To revoke it: dunemux -e '%s' token rm ",
		              link->job.sandbox.endpoint);
		text_append_printable(out, span_of(link->opened->token_id));
		buffer_append_byte(out, '\n');
	}
}

static void describe_viewers(const struct view *view, struct status_text *out)
{
	struct share_state *state = state_of(view->app);
	if (!view->subject.id[0])
		return;
	if (!job_ref_equals(&state->asked, &view->subject)) {
		state->asked = view->subject;
		state->shared = viewer_counts_read(&view->subject, &state->viewers);
	}
	size_t remote = view->attachment ? view_stream_status(view)->viewers : 0;
	out->style = app_theme(view->app)->badge_warning;
	if (state->shared || remote > 0)
		snprintf(out->text, sizeof(out->text), " shared with %zu ",
		         state->viewers + remote);
}

static void forget_viewers(struct app *app)
{
	state_of(app)->asked = (struct job_ref){0};
}

static void on_counts_changed(void *app)
{
	forget_viewers(app);
	app_redraw(app);
}

static void start(struct app *app)
{
	list_init(&state_of(app)->links);
	viewer_counts_watch(app_scope(app), on_counts_changed, app);
}

static const struct command commands[] = {
	{"share", "L", "Share the session by link, or revoke that", share, 0,
         NEEDS_WRITING | NEEDS_JOB, .operands = "[watch|type [ADDRESS]]", .max_operands = 2},
};

static const struct command_table table = {"Teaching", commands, COUNT_OF(commands)};

const struct feature sharing_feature = {
	.tables = {&table},
	.status = {{"viewers", describe_viewers}},
	.state_size = sizeof(struct share_state),
	.start = start,
	.refresh = forget_viewers,
	.leaving = list_links,
};
