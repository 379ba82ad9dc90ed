/*
 * The share links that were made in this run. An endpoint that can serves its own, which outlast
 * the TUI; any other is relayed from here.
 */
#include <stdio.h>
#include <stdlib.h>

#include "backend/tokens.h"
#include "client/attachment/attachment.h"
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "client/share/relay.h"
#include "client/share/viewer_counts.h"
#include "tui/core/run.h"
#include "tui/core/subjects.h"
#include "tui/features/copy/scrollback.h"

enum {
	LINK_HOURS = 12,
	LINK_MS = LINK_HOURS * 3600 * 1000,
};

enum rights {
	RIGHTS_WATCH,
	RIGHTS_TYPE,
};

enum link_choice {
	LINK_COPY,
	LINK_REVOKE,
};

struct shared_link {
	struct list entry; /* in the app's list, once it has its text */
	struct app *app;
	struct scope *scope;
	struct job_ref job;
	bool write;
	const char *text;
	struct relay *relay; /* or else these two */
	struct backend *backend;
	const char *token_id;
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

static struct shared_link *link_create(struct app *app, const struct job_ref *job, bool write)
{
	struct scope *scope = scope_create(app_scope(app));
	struct shared_link *link = scope_alloc(scope, sizeof(*link));
	*link = (struct shared_link){.app = app, .scope = scope, .job = *job, .write = write};
	scope_on_destroy(scope, unlist, link);
	return link;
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
		clipboard_write(modal->app, "Copied the link", span_of(link->text));
	else if (link->relay)
		on_revoked(link, NULL);
	else
		backend_revoke_token(link->backend, link->scope, link->token_id, on_revoked, link);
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
	              link->text, link->write ? "type in" : "watch", LINK_HOURS,
	              link->relay ? "or until you detach" : "also after you detach");
	if (link->relay && relay_is_exposed(link->relay))
		buffer_append_text(&message, " It is plain http, which anyone on the way can read: "
		                             "for TLS use dunemux share --cert.");
	if (link->relay && !relay_has_page(link->relay))
		buffer_append_text(
			&message,
			" This build has no browser viewer: it opens only in dunemux attach.");
	struct menu_spec menu = {"Shared", buffer_text(&message), choices, COUNT_OF(choices)};
	struct modal *modal =
		modal_open(link->app, app_scope(link->app), menu_create(&menu), on_link_choice);
	modal->context =
		memcpy(scope_alloc(modal->scope, sizeof(link->job)), &link->job, sizeof(link->job));
	buffer_finish(&message);
}

static void link_publish(struct shared_link *link, const char *text)
{
	link->text = scope_strdup(link->scope, text);
	list_append(&state_of(link->app)->links, &link->entry);
	link_show(link);
}

static void on_relay_ended(void *context, const struct error *error)
{
	struct shared_link *link = context;
	notice_show(link->app, TONE_WARNING, "A link has ended: %s",
	            error ? error->cause : "its session is over");
	scope_destroy(link->scope);
}

static void start_relay(struct command_run *run, bool write)
{
	static const struct relay_callbacks callbacks = {.ended = on_relay_ended};
	struct app *app = run->app;
	const char *address = run_ask(
		run, &(struct prompt_spec){
			     "Where it listens",
			     "ADDR:PORT, such as 0.0.0.0:8080. Empty is this machine only."});
	if (!address)
		return;
	const struct job *job = inventory_find_job(app_inventory(app), &run->subject);
	char *name = xasprintf("%s/%s", run->subject.sandbox.name,
	                       job ? job_label(job).text : "session");
	struct relay_options options = {run->subject, name, write, LINK_MS,
	                                address[0] ? address : NULL};
	struct shared_link *link = link_create(app, &options.job, write);
	struct error error;
	link->relay = relay_start(app_client(app), link->scope, &options, &callbacks, link, &error);
	free(name);
	if (!link->relay) {
		scope_destroy(link->scope);
		run_fail(run, &error);
		return;
	}
	link_publish(link, relay_link(link->relay));
}

static void on_issued(void *context, const struct error *error, const struct token *tokens,
                      size_t count)
{
	struct shared_link *link = context;
	if (error) {
		notice_error(link->app, error);
		scope_destroy(link->scope);
		return;
	}
	notice_dismiss(link->app);
	link->token_id = scope_strdup(link->scope, tokens->id);
	link_publish(link, tokens->secret);
}

static void make_link(struct command_run *run, bool write)
{
	struct app *app = run->app;
	struct error unknown;
	struct backend *backend =
		client_endpoint(app_client(app), run->subject.sandbox.endpoint, &unknown);
	if (!backend || !backend_can(backend, CAN_ISSUE_TOKENS)) {
		start_relay(run, write);
		return;
	}
	struct shared_link *link = link_create(app, &run->subject, write);
	struct job_address session = job_ref_address(&link->job);
	link->backend = backend;
	notice_show(app, TONE_PLAIN, "Asking for a link...");
	backend_share_session(backend, link->scope, &session, (struct grant){write, LINK_MS},
	                      on_issued, link);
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
		if (link->relay) {
			buffer_append_text(out, "no longer works.\n");
			continue;
		}
		buffer_printf(out, "still works. To revoke it: dunemux -e '%s' token rm ",
		              link->job.sandbox.endpoint);
		text_append_printable(out, span_of(link->token_id));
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
	size_t remote =
		view->attachment ? stream_status(attachment_stream(view->attachment))->viewers : 0;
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
	.status = {{30, describe_viewers}},
	.state_size = sizeof(struct share_state),
	.start = start,
	.refresh = forget_viewers,
	.leaving = list_links,
};
