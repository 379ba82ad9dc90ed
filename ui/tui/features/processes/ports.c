#include "tui/features/processes/ports.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "client/ports/forward.h"
#include "client/ports/watch.h"
#include "loop/scope.h"
#include "tui/core/app.h"
#include "tui/core/modal.h"
#include "tui/core/subjects.h"
#include "tui/keys/keymap.h"

enum {
	MOST_OFFERS = 8,
	LAST_PORT = 65535,
};

struct offer {
	struct sandbox_ref sandbox;
	int port; /* 0 in a place that is not used */
	char program[32];
};

struct forwarding {
	struct list link;
	struct app *app;
	struct scope *scope;
	struct sandbox_ref sandbox;
	int port;
	int local_port; /* 0 until it listens */
};

struct ports {
	struct app *app;
	struct scope *scope;
	struct list forwardings;
	struct sandbox_ref watched;
	struct scope *watching;
	struct offer offers[MOST_OFFERS]; /* newest first */
};

struct ports *ports_create(struct app *app)
{
	struct ports *ports = scope_alloc(app->scope, sizeof(*ports));
	ports->app = app;
	ports->scope = scope_create(app->scope);
	list_init(&ports->forwardings);
	return ports;
}

static struct forwarding *find(const struct ports *ports, const struct sandbox_ref *sandbox,
                               int port)
{
	LIST_FOR_EACH (struct forwarding, forwarding, &ports->forwardings, link) {
		if (forwarding->port == port && sandbox_ref_equals(&forwarding->sandbox, sandbox))
			return forwarding;
	}
	return NULL;
}

int ports_local_port(const struct ports *ports, const struct sandbox_ref *sandbox, int port)
{
	const struct forwarding *forwarding = find(ports, sandbox, port);
	return forwarding ? forwarding->local_port : 0;
}

static void announce(const struct forwarding *forwarding)
{
	struct app *app = forwarding->app;
	notice_show(app, TONE_GOOD, "Port %d of %s is at localhost:%d", forwarding->port,
	            place_text(app, &forwarding->sandbox, NULL).text, forwarding->local_port);
}

static void on_listening(void *context, const struct error *error, int local_port)
{
	struct forwarding *forwarding = context;
	if (error) {
		notice_error(forwarding->app, error);
		scope_destroy(forwarding->scope);
		return;
	}
	forwarding->local_port = local_port;
	announce(forwarding);
}

static void on_connection_failed(void *context, const struct error *error)
{
	const struct forwarding *forwarding = context;
	notice_show(forwarding->app, TONE_WARNING, "localhost:%d: %s", forwarding->local_port,
	            error->cause);
}

static void unlink_forwarding(void *context)
{
	struct forwarding *forwarding = context;
	list_remove(&forwarding->link);
}

void ports_forward(struct ports *ports, const struct sandbox_ref *sandbox, int port)
{
	static const struct forward_callbacks callbacks = {on_listening, on_connection_failed};
	struct forwarding *forwarding = find(ports, sandbox, port);
	if (forwarding) {
		if (forwarding->local_port != 0)
			announce(forwarding);
		return;
	}
	struct scope *scope = scope_create(ports->scope);
	forwarding = scope_alloc(scope, sizeof(*forwarding));
	*forwarding = (struct forwarding){
		.app = ports->app, .scope = scope, .sandbox = *sandbox, .port = port};
	list_append(&ports->forwardings, &forwarding->link);
	scope_on_destroy(scope, unlink_forwarding, forwarding);
	struct forward_request request = {*sandbox, port, .local_port = port, .any_if_taken = true};
	forward_start(ports->app->client, scope, &request, &callbacks, forwarding);
}

static void on_port_appeared(void *context, int port, const char *program)
{
	struct ports *ports = context;
	struct app *app = ports->app;
	struct offer *offers = ports->offers;
	size_t replaced = 0;
	while (replaced < MOST_OFFERS - 1 &&
	       !(offers[replaced].port == port &&
	         sandbox_ref_equals(&offers[replaced].sandbox, &ports->watched)))
		replaced++;
	/* A server that restarts at every save is offered once. */
	bool known = offers[replaced].port == port || find(ports, &ports->watched, port);
	memmove(&offers[1], &offers[0], replaced * sizeof(*offers));
	offers[0] = (struct offer){ports->watched, port};
	text_copy_printable(offers[0].program, sizeof(offers[0].program), span_of(program));
	if (!known)
		notice_show(app, TONE_PLAIN, "%s listens on port %d: %s forwards it",
		            *program ? program : ports->watched.name, port,
		            keymap_chord(app->keymap, "ports").text);
}

void ports_follow_focus(struct ports *ports)
{
	struct app *app = ports->app;
	const struct view *view = workspace_focused(&app->workspace);
	if (app->options.read_only || !view->subject.sandbox.name[0] ||
	    sandbox_ref_equals(&view->subject.sandbox, &ports->watched))
		return;
	scope_destroy(ports->watching);
	ports->watching = scope_create(ports->scope);
	ports->watched = view->subject.sandbox;
	port_watch_start(app->client, ports->watching, &ports->watched, on_port_appeared, ports);
}

static bool on_port_typed(struct modal *modal)
{
	uint64_t port = 0;
	if (!parse_number(span_trim(span_of(prompt_text(modal->dialog))), LAST_PORT, &port) ||
	    port == 0) {
		prompt_complain(modal->dialog, "A port is a number from 1 to 65535.");
		return false;
	}
	ports_forward(modal->app->ports, &modal->subject.sandbox, (int)port);
	return true;
}

struct port_choice {
	struct sandbox_ref sandbox;
	int port; /* 0 asks for one */
	bool stops;
	char label[64];
};

static bool on_port_chosen(struct modal *modal)
{
	struct app *app = modal->app;
	const struct port_choice *choice =
		(struct port_choice *)modal->context + menu_choice(modal->dialog);
	struct forwarding *forwarding = find(app->ports, &choice->sandbox, choice->port);
	if (choice->port == 0) {
		struct prompt_spec prompt = {"Forward a port", "Which port of the sandbox?"};
		modal_open(app, prompt_create(&prompt), on_port_typed)->subject.sandbox =
			choice->sandbox;
	} else if (!choice->stops) {
		ports_forward(app->ports, &choice->sandbox, choice->port);
	} else if (forwarding) {
		notice_show(app, TONE_PLAIN, "Stopped forwarding localhost:%d",
		            forwarding->local_port);
		scope_destroy(forwarding->scope);
	}
	return true;
}

void ports_choose(struct ports *ports, const struct sandbox_ref *sandbox)
{
	struct modal *modal = modal_open(ports->app, NULL, on_port_chosen);
	size_t most = MOST_OFFERS + 1 + list_count(&ports->forwardings);
	struct port_choice *choices = modal->context =
		scope_alloc(modal->scope, most * sizeof(*choices));
	struct menu_item *items = scope_alloc(modal->scope, most * sizeof(*items));
	size_t count = 0;
	for (const struct offer *offer = ports->offers; offer < ports->offers + MOST_OFFERS;
	     offer++) {
		if (!sandbox_ref_equals(&offer->sandbox, sandbox) ||
		    find(ports, sandbox, offer->port))
			continue;
		choices[count] = (struct port_choice){*sandbox, offer->port};
		snprintf(choices[count].label, sizeof(choices->label), "Forward port %d",
		         offer->port);
		items[count++].detail = offer->program;
	}
	choices[count++] = (struct port_choice){*sandbox, .label = "Forward a port by number…"};
	LIST_FOR_EACH (struct forwarding, forwarding, &ports->forwardings, link) {
		choices[count] = (struct port_choice){forwarding->sandbox, forwarding->port, true};
		snprintf(choices[count].label, sizeof(choices->label),
		         "Stop localhost:%d, for port %d", forwarding->local_port,
		         forwarding->port);
		items[count++].detail = forwarding->sandbox.name;
	}
	for (size_t i = 0; i < count; i++)
		items[i].label = choices[i].label;
	modal->dialog = menu_create(&(struct menu_spec){"Ports", .items = items, .count = count});
}
