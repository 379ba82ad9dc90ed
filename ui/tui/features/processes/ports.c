/* Forwarding ports from the TUI. They come back with the layout. Nothing is forwarded unasked. */
#include "tui/features/processes/processes.h"

#include <stdio.h>

#include "base/units.h"
#include "client/ports/forward.h"
#include "client/ports/watch.h"
#include "proto/json.h"
#include "tui/core/subjects.h"

extern const struct feature processes_feature;

enum {
	MOST_OFFERS = 8,
	MOST_RESTORED = 256,
	LAST_PORT = 65535,
};

struct offer {
	struct sandbox_ref sandbox;
	int port; /* 0 in a place that is not used */
	char program[32];
	bool has_closed; /* it is kept, so that it is not announced anew at every restart */
};

struct forwarded_port {
	struct list link;
	struct app *app;
	struct scope *scope;
	struct sandbox_ref sandbox;
	int port;
	int local_port; /* 0 until it listens */
	int saved_port; /* the local port that it had in the layout; 0 for one that is new */
};

struct ports {
	struct app *app;
	struct list forwardings;
	struct sandbox_ref watched;
	struct scope *watching, *login;
	struct offer offers[MOST_OFFERS]; /* newest first */
};

static void start(struct app *app)
{
	struct ports *ports = app_state(app, &processes_feature);
	ports->app = app;
	list_init(&ports->forwardings);
}

static struct forwarded_port *find(const struct ports *ports, const struct sandbox_ref *sandbox,
                                   int port)
{
	LIST_FOR_EACH (struct forwarded_port, forwarding, &ports->forwardings, link) {
		if (forwarding->port == port && sandbox_ref_equals(&forwarding->sandbox, sandbox))
			return forwarding;
	}
	return NULL;
}

int ports_local_port(const struct app *app, const struct sandbox_ref *sandbox, int port)
{
	const struct forwarded_port *forwarding =
		find(app_state(app, &processes_feature), sandbox, port);
	return forwarding ? forwarding->local_port : 0;
}

static void announce(const struct forwarded_port *forwarding)
{
	struct app *app = forwarding->app;
	notice_show(app, TONE_GOOD, "Port %d of %s is at localhost:%d", forwarding->port,
	            place_text(app, &forwarding->sandbox, NULL).text, forwarding->local_port);
}

static void on_listening(void *context, const struct error *error, int local_port)
{
	struct forwarded_port *forwarding = context;
	struct app *app = forwarding->app;
	if (error) {
		if (!forwarding->saved_port)
			notice_error(app, error);
		/* An endpoint that is away now may be back at the next start. */
		if (!forwarding->saved_port || error->kind == ERROR_NOT_FOUND)
			scope_destroy(forwarding->scope);
	} else {
		forwarding->local_port = local_port;
		if (local_port != forwarding->saved_port)
			announce(forwarding);
	}
	app_refresh(app);
}

static void on_connection_failed(void *context, const struct error *error)
{
	const struct forwarded_port *forwarding = context;
	notice_show(forwarding->app, TONE_WARNING, "localhost:%d: %s", forwarding->local_port,
	            error->cause);
}

static void unlink_forwarding(void *context)
{
	struct forwarded_port *forwarding = context;
	list_remove(&forwarding->link);
}

static void add(struct app *app, const struct sandbox_ref *sandbox, int port, int saved_port)
{
	static const struct forward_callbacks callbacks = {on_listening, on_connection_failed};
	struct ports *ports = app_state(app, &processes_feature);
	struct scope *scope = scope_create(app_scope(app));
	struct forwarded_port *forwarding = scope_alloc(scope, sizeof(*forwarding));
	*forwarding = (struct forwarded_port){.app = app,
	                                      .scope = scope,
	                                      .sandbox = *sandbox,
	                                      .port = port,
	                                      .saved_port = saved_port};
	list_append(&ports->forwardings, &forwarding->link);
	scope_on_destroy(scope, unlink_forwarding, forwarding);
	struct forward_request request = {*sandbox, port, saved_port ? saved_port : port,
	                                  .any_if_taken = true, .even_if_stopped = saved_port != 0};
	forward_start(app_client(app), scope, &request, &callbacks, forwarding);
}

void ports_forward(struct app *app, const struct sandbox_ref *sandbox, int port)
{
	struct forwarded_port *forwarding = find(app_state(app, &processes_feature), sandbox, port);
	if (forwarding && forwarding->local_port != 0) {
		announce(forwarding);
		return;
	}
	if (forwarding)
		scope_destroy(forwarding->scope);
	add(app, sandbox, port, 0);
}

/* A second client finds the saved port taken, and must not save the one that it got instead. */
static void save(struct app *app, json_t *layout)
{
	const struct ports *ports = app_state(app, &processes_feature);
	json_t *saved = json_array();
	LIST_FOR_EACH (struct forwarded_port, each, &ports->forwardings, link) {
		int local_port = each->saved_port ? each->saved_port : each->local_port;
		if (local_port != 0)
			json_array_append_new(saved,
			                      json_pack("{ss ss si si}", "endpoint",
			                                each->sandbox.endpoint, "sandbox",
			                                each->sandbox.name, "port", each->port,
			                                "localPort", local_port));
	}
	json_object_set_new(layout, "forwards", saved);
}

static void restore(struct app *app, const json_t *layout)
{
	const json_t *saved = json_object_get(layout, "forwards");
	for (size_t i = 0; i < json_array_size(saved) && i < MOST_RESTORED; i++) {
		const json_t *item = json_array_get(saved, i);
		const char *endpoint = json_get_string(item, "endpoint");
		const char *name = json_get_string(item, "sandbox");
		int port = (int)json_get_integer(item, "port", 1, LAST_PORT, 0);
		if (!endpoint || !name || port == 0)
			continue;
		struct sandbox_ref sandbox = sandbox_ref_make(endpoint, name);
		add(app, &sandbox, port,
		    (int)json_get_integer(item, "localPort", 1, LAST_PORT, port));
	}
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
	app_refresh(app);
	if (login_is_offered(workspace_focused(app_workspace(app)), port))
		notice_show(app, TONE_PLAIN,
		            "A login waits on port %d: %s opens it in your browser", port,
		            keymap_chord(app_keymap(app), "login").text);
	else if (!known)
		notice_show(app, TONE_PLAIN, "%s listens on port %d: %s forwards it",
		            *program ? program : ports->watched.name, port,
		            keymap_chord(app_keymap(app), "ports").text);
}

static void on_ports_seen(void *context, const struct process_list *list)
{
	struct ports *ports = context;
	for (struct offer *offer = ports->offers; offer < ports->offers + MOST_OFFERS; offer++) {
		bool has_closed = true;
		for (size_t i = 0; list && i < list->port_count; i++)
			has_closed &= list->ports[i].port != offer->port;
		if (sandbox_ref_equals(&offer->sandbox, &ports->watched) &&
		    has_closed != offer->has_closed) {
			offer->has_closed = has_closed;
			app_refresh(ports->app);
		}
	}
}

/* New ports are noticed in the sandbox that has the focus. */
static void follow_focus(struct app *app)
{
	struct ports *ports = app_state(app, &processes_feature);
	const struct view *view = workspace_focused(app_workspace(app));
	if (app_options(app)->read_only || !view->subject.sandbox.name[0] ||
	    sandbox_ref_equals(&view->subject.sandbox, &ports->watched))
		return;
	scope_destroy(ports->watching);
	ports->watching = scope_create(app_scope(app));
	ports->watched = view->subject.sandbox;
	/* Most ports of a whole machine have nothing to do with its sessions. */
	if (!text_equals(ports->watched.name, MACHINE_SANDBOX))
		port_watch_start(app_client(app), ports->watching, &ports->watched,
		                 on_port_appeared, on_ports_seen, ports);
}

struct port_choice {
	struct sandbox_ref sandbox;
	int port; /* 0 asks for one */
	bool stops;
	char label[64];
};

struct port_menu {
	struct scope *scope; /* of `choices` */
	struct port_choice *choices;
};

static bool on_port_chosen(struct modal *modal)
{
	struct app *app = modal->app;
	const struct port_choice *choice =
		((struct port_menu *)modal->context)->choices + menu_choice(modal->dialog);
	struct forwarded_port *forwarding =
		find(app_state(app, &processes_feature), &choice->sandbox, choice->port);
	if (choice->port == 0) {
		run_ask(modal->run,
		        &(struct prompt_spec){"Forward a port", "Which port of the sandbox?"});
	} else if (!choice->stops) {
		ports_forward(app, &choice->sandbox, choice->port);
	} else if (forwarding) {
		notice_show(app, TONE_PLAIN, "Stopped forwarding localhost:%d",
		            forwarding->local_port);
		scope_destroy(forwarding->scope);
		app_changed(app);
	}
	return true;
}

/* The sandbox's new ports to forward, and every forwarded port to stop. */
static void fill_menu(struct modal *modal)
{
	struct ports *ports = app_state(modal->app, &processes_feature);
	const struct sandbox_ref *sandbox = &modal->run->subject.sandbox;
	struct port_menu *menu = modal->context;
	scope_destroy(menu->scope);
	menu->scope = scope_create(modal->scope);
	size_t most = MOST_OFFERS + 1 + list_count(&ports->forwardings);
	struct port_choice *choices = menu->choices =
		scope_alloc(menu->scope, most * sizeof(*choices));
	struct menu_item *items = scope_alloc(menu->scope, most * sizeof(*items));
	size_t count = 0;
	for (const struct offer *offer = ports->offers; offer < ports->offers + MOST_OFFERS;
	     offer++) {
		if (offer->has_closed || !sandbox_ref_equals(&offer->sandbox, sandbox) ||
		    find(ports, sandbox, offer->port))
			continue;
		choices[count] = (struct port_choice){*sandbox, offer->port};
		snprintf(choices[count].label, sizeof(choices->label), "Forward port %d",
		         offer->port);
		items[count++].detail = offer->program;
	}
	choices[count++] = (struct port_choice){*sandbox, .label = "Forward a port by number…"};
	LIST_FOR_EACH (struct forwarded_port, forwarding, &ports->forwardings, link) {
		choices[count] = (struct port_choice){forwarding->sandbox, forwarding->port, true};
		snprintf(choices[count].label, sizeof(choices->label),
		         "Stop localhost:%d, for port %d",
		         forwarding->local_port ? forwarding->local_port : forwarding->saved_port,
		         forwarding->port);
		items[count++].detail = forwarding->sandbox.name;
	}
	for (size_t i = 0; i < count; i++)
		items[i].label = choices[i].label;
	menu_set_items(modal->dialog, items, count);
}

static void show_menu(struct command_run *run)
{
	struct modal *modal =
		run_open(run, menu_create(&(struct menu_spec){"Ports"}), on_port_chosen);
	modal->context = scope_alloc(modal->scope, sizeof(struct port_menu));
	modal->refresh = fill_menu;
	fill_menu(modal);
}

static void choose_port(struct command_run *run)
{
	const char *typed = run_operand(run);
	uint64_t port = 0;
	if (!typed)
		show_menu(run);
	else if (parse_number(span_trim(span_of(typed)), LAST_PORT, &port) && port > 0)
		ports_forward(run->app, &run->subject.sandbox, (int)port);
	else
		run_refuse(run, "A port is a number from 1 to 65535.");
}

static void complete_login(struct command_run *run)
{
	login_complete(run, &((struct ports *)app_state(run->app, &processes_feature))->login);
}

static const struct command commands[] = {
	{"processes", "P", "Show every process of the sandbox", tree_view_toggle, 0, NEEDS_SANDBOX,
         "processes"},
	{"ports", "F", "Start or stop forwarding a port", choose_port, 0,
         NEEDS_WRITING | NEEDS_SANDBOX, .operands = "[PORT]", .max_operands = 1},
	{"login", "O", "Open a login that waits on localhost", complete_login, 0,
         NEEDS_WRITING | NEEDS_TERMINAL | NEEDS_SANDBOX},
};

static const struct command_table table = {"Processes and ports", commands, COUNT_OF(commands)};

const struct feature processes_feature = {
	.tables = {&table, &tree_view_keys},
	.state_size = sizeof(struct ports),
	.start = start,
	.settled = follow_focus,
	.save = save,
	.restore = restore,
};
