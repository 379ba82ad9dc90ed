#include "tui/features/sharing/links.h"

#include <stdlib.h>

#include "backend/tokens.h"
#include "client/core/client.h"
#include "client/inventory/inventory.h"
#include "client/share/relay.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/core/subjects.h"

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

static void unlist(void *context)
{
	struct shared_link *link = context;
	list_remove(&link->entry);
}

static struct shared_link *link_create(struct app *app, const struct job_ref *job, bool write)
{
	struct scope *scope = scope_create(app->scope);
	struct shared_link *link = scope_alloc(scope, sizeof(*link));
	*link = (struct shared_link){.app = app, .scope = scope, .job = *job, .write = write};
	scope_on_destroy(scope, unlist, link);
	return link;
}

static struct shared_link *link_find(struct app *app, const struct job_ref *job)
{
	LIST_FOR_EACH (struct shared_link, link, &app->links, entry) {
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
	struct shared_link *link = link_find(modal->app, &modal->subject);
	if (!link)
		return true;
	if (menu_choice(modal->dialog) == LINK_COPY)
		app_copy(modal->app, "Copied the link", span_of(link->text));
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
	modal_open(link->app, menu_create(&menu), on_link_choice)->subject = link->job;
	buffer_finish(&message);
}

static void link_publish(struct shared_link *link, const char *text)
{
	link->text = scope_strdup(link->scope, text);
	list_append(&link->app->links, &link->entry);
	link_show(link);
}

static void on_relay_ended(void *context, const struct error *error)
{
	struct shared_link *link = context;
	notice_show(link->app, TONE_WARNING, "A link has ended: %s",
	            error ? error->cause : "its session is over");
	scope_destroy(link->scope);
}

static bool on_address(struct modal *modal)
{
	static const struct relay_callbacks callbacks = {.ended = on_relay_ended};
	struct app *app = modal->app;
	const bool *write = modal->context;
	const char *address = prompt_text(modal->dialog);
	const struct job *job = inventory_find_job(app->inventory, &modal->subject);
	char *name = xasprintf("%s/%s", modal->subject.sandbox.name,
	                       job ? job_label(job).text : "session");
	struct relay_options options = {modal->subject, name, *write, LINK_MS,
	                                address[0] ? address : NULL};
	struct shared_link *link = link_create(app, &options.job, *write);
	struct error error;
	link->relay = relay_start(app->client, link->scope, &options, &callbacks, link, &error);
	free(name);
	if (!link->relay) {
		scope_destroy(link->scope);
		return modal_refuse(modal, &error);
	}
	link_publish(link, relay_link(link->relay));
	return true;
}

static void ask_address(struct app *app, const struct job_ref *job, bool write)
{
	struct prompt_spec prompt = {
		"Where it listens", "ADDR:PORT, such as 0.0.0.0:8080. Empty is this machine only."};
	struct modal *modal = modal_open(app, prompt_create(&prompt), on_address);
	modal->subject = *job;
	modal->context = memcpy(scope_alloc(modal->scope, sizeof(write)), &write, sizeof(write));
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

static bool on_rights_chosen(struct modal *modal)
{
	struct app *app = modal->app;
	bool write = menu_choice(modal->dialog) == RIGHTS_TYPE;
	struct error unknown;
	struct backend *backend =
		client_endpoint(app->client, modal->subject.sandbox.endpoint, &unknown);
	if (!backend || !backend_can(backend, CAN_ISSUE_TOKENS)) {
		ask_address(app, &modal->subject, write);
		return true;
	}
	struct shared_link *link = link_create(app, &modal->subject, write);
	struct job_address session = job_ref_address(&link->job);
	link->backend = backend;
	notice_show(app, TONE_PLAIN, "Asking for a link...");
	backend_share_session(backend, link->scope, &session, (struct grant){write, LINK_MS},
	                      on_issued, link);
	return true;
}

void links_offer(struct app *app, const struct job_ref *job)
{
	static const struct menu_item rights[] = {
		[RIGHTS_WATCH] = {"Watch", "read-only", 'w'},
		[RIGHTS_TYPE] = {"Watch and type", "as if it were their shell", 'T'},
	};
	struct menu_spec menu = {"Share by link", "Whoever has the link can:", rights,
	                         COUNT_OF(rights)};
	struct shared_link *link = link_find(app, job);
	if (link)
		link_show(link);
	else if (job->kind != JOB_SESSION)
		notice_show(app, TONE_WARNING, "Only a session can be shared");
	else
		modal_open(app, menu_create(&menu), on_rights_chosen)->subject = *job;
}

void links_describe(struct app *app, struct buffer *out)
{
	LIST_FOR_EACH (struct shared_link, link, &app->links, entry) {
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
