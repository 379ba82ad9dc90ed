#include "client/ports/watch.h"

#include <limits.h>
#include <string.h>

#include "backend/inspect.h"
#include "base/text.h"
#include "client/core/client.h"
#include "client/core/refresher.h"

struct port_set {
	unsigned char bits[(UINT16_MAX + 1) / CHAR_BIT];
};

struct port_watch {
	struct refresher refresher;
	struct sandbox_ref sandbox;
	bool has_looked;
	struct port_set listening;
	port_appeared *appeared;
	ports_seen *seen;
	void *context;
};

/* Returns whether it was not there before. */
static bool port_set_add(struct port_set *set, int port)
{
	unsigned char bit = (unsigned char)(1U << port % CHAR_BIT);
	bool is_new = !(set->bits[port / CHAR_BIT] & bit);
	set->bits[port / CHAR_BIT] |= bit;
	return is_new;
}

/* Returns false if the watch has gone. */
static bool announce(struct port_watch *watch, const struct process_list *process_list,
                     struct port_info port)
{
	const struct process_info *process = process_list_find(process_list, port.pid);
	char program[4 * sizeof(process->name)];
	text_copy_printable(program, sizeof(program), span_of(process ? process->name : ""));
	struct scope_guard guard;
	scope_guard_begin(&guard, watch->refresher.scope);
	watch->appeared(watch->context, port.port, program);
	return scope_guard_end(&guard);
}

static void on_process_list(void *context, const struct error *error,
                            const struct process_list *process_list)
{
	struct port_watch *watch = context;
	refresher_answered(&watch->refresher, error);
	if (error && error->kind != ERROR_STOPPED)
		return;
	struct port_set known = watch->listening;
	bool is_news = watch->has_looked;
	watch->has_looked = true;
	memset(&watch->listening, 0, sizeof(watch->listening));
	for (size_t i = 0; process_list && i < process_list->port_count; i++) {
		struct port_info port = process_list->ports[i];
		port_set_add(&watch->listening, port.port);
		if (port_set_add(&known, port.port) && is_news &&
		    !announce(watch, process_list, port))
			return;
	}
	if (watch->seen)
		watch->seen(watch->context, process_list);
}

static void on_probed(void *context, const struct error *error)
{
	struct port_watch *watch = context;
	struct refresher *refresher = &watch->refresher;
	if (error)
		refresher_answered(refresher, error);
	else if (backend_can(refresher->backend, CAN_FORWARD_PORTS))
		backend_list_processes(refresher->backend, refresher->scope, watch->sandbox.name,
		                       PROCESS_LIST_LISTENERS, on_process_list, watch);
}

static void ask(struct refresher *refresher)
{
	backend_probe(refresher->backend, refresher->scope, on_probed,
	              CONTAINER_OF(refresher, struct port_watch, refresher));
}

static void follow(struct refresher *refresher, void (*changed)(void *context, struct span bytes),
                   backend_done *done)
{
	struct port_watch *watch = CONTAINER_OF(refresher, struct port_watch, refresher);
	backend_follow_ports(refresher->backend, refresher->scope, watch->sandbox.name, changed,
	                     done, refresher);
}

void port_watch_start(struct client *client, struct scope *scope, const struct sandbox_ref *sandbox,
                      port_appeared *appeared, ports_seen *seen, void *context)
{
	struct error ignored;
	struct backend *backend = client_endpoint(client, sandbox->endpoint, &ignored);
	if (!backend)
		return;
	struct port_watch *watch = scope_alloc(scope, sizeof(*watch));
	watch->sandbox = *sandbox;
	watch->appeared = appeared;
	watch->seen = seen;
	watch->context = context;
	refresher_init(&watch->refresher, scope, backend, ask);
	if (backend_can(backend, IS_NEARBY))
		refresher_follow(&watch->refresher, follow, NULL);
}
