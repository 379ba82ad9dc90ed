#include "remote/near/connector.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/host.h"
#include "base/list.h"
#include "base/text.h"
#include "loop/child.h"
#include "loop/descriptor.h"
#include "loop/loop.h"
#include "remote/failure.h"
#include "remote/mux.h"
#include "remote/near/bootstrap.h"
#include "remote/near/link_command.h"
#include "remote/near/message_socket.h"
#include "remote/service.h"

enum {
	/* Long enough for the next command of a script, or of somebody typing. */
	LINGER_MS = 30 * 1000,
	/* A proxy may wait for a login in the browser. */
	STALL_MS = 60 * 1000,
	LAST_WORDS_MS = 50,
};

struct connector {
	struct scope *scope;
	const char *const *argv;
	struct bootstrap_request request;
	const char *control_path;
	char *data_path, *askpass_path;
	int control_listener, data_listener;
	struct list clients;
	struct loop_timer *idle_timer, *stall_timer;

	struct link_command *command; /* NULL until the first client has joined */
	struct scope *stage;          /* of the bootstrap, and then of the mux */
	struct bootstrap *bootstrap;
	size_t progress;
	struct mux *mux;
	struct error failure;

	struct connector_peer *asker; /* whose prompt is open; or NULL */
	json_t *prompt;
	json_int_t prompt_count;
};

struct connector_peer {
	struct scope *scope;
	struct connector *connector;
	struct message_socket *socket;
	struct list link; /* once it has joined */
};

/* Takes over `message`. */
static void tell_clients(struct connector *connector, json_t *message)
{
	LIST_FOR_EACH (struct connector_peer, client, &connector->clients, link)
		message_socket_send(client->socket, json_incref(message));
	json_decref(message);
}

/* The sockets go first, so that a client that hears of the end starts a new connector. */
static void finish(void *context)
{
	struct connector *connector = context;
	int lock = service_lock(connector->control_path, &(struct error){0});
	unlink(connector->askpass_path);
	unlink(connector->data_path);
	unlink(connector->control_path);
	if (lock >= 0)
		close(lock);
	if (connector->failure.kind == ERROR_NETWORK && connector->command)
		command_explain_failure(connector->command->program,
		                        buffer_span(&connector->command->errors),
		                        &connector->failure);
	if (connector->failure.kind != ERROR_NONE)
		tell_clients(connector, failure_to_json(&connector->failure));
	loop_stop(scope_loop(connector->scope));
	scope_destroy(connector->scope);
}

/* Before there is a link. The command gets a moment to say why. */
static void fail(struct connector *connector, const struct error *error)
{
	connector->failure = *error;
	scope_destroy(connector->stage);
	connector->stage = NULL;
	loop_timer_stop(connector->stall_timer);
	loop_timer_start(loop_timer_create(connector->scope, finish, connector), LAST_WORDS_MS);
}

/* At once: until clients hear of it, they send their new connections here. */
static void on_link_ended(void *context, const struct error *error)
{
	struct connector *connector = context;
	connector->failure = *error;
	finish(connector);
}

static void on_signal(void *context, int number)
{
	finish(context);
}

static void on_connection(void *context, unsigned events)
{
	const struct connector *connector = context;
	int fd = host_accept(connector->data_listener);
	if (fd >= 0)
		mux_open(connector->mux, fd);
}

static void on_bootstrapped(void *context, const struct error *error, struct span rest)
{
	struct connector *connector = context;
	if (error) {
		fail(connector, error);
		return;
	}
	scope_destroy(connector->stage);
	loop_timer_stop(connector->stall_timer);
	/* What a login printed is no reason for a later failure. */
	buffer_truncate(&connector->command->errors, 0);
	connector->stage = scope_create(connector->scope);
	connector->mux =
		mux_create(connector->stage, connector->command->input, connector->command->output,
	                   &(struct mux_callbacks){.ended = on_link_ended}, connector);
	loop_watch_set(loop_watch_create(connector->stage, connector->data_listener, on_connection,
	                                 connector),
	               LOOP_READABLE);
	tell_clients(connector, json_pack("{sb}", "ready", true));
	mux_feed(connector->mux, rest);
}

static void check_progress(void *context)
{
	struct connector *connector = context;
	size_t progress = bootstrap_progress(connector->bootstrap);
	if (progress == connector->progress && !connector->asker) {
		fail(connector, &(struct error){ERROR_TIMEOUT, "it has not answered for a minute"});
		return;
	}
	connector->progress = progress;
	loop_timer_start(connector->stall_timer, STALL_MS);
}

static void start_command(struct connector *connector)
{
	struct error error;
	connector->command = link_command_start(connector->scope, connector->argv, &error);
	if (!connector->command) {
		fail(connector, &error);
		return;
	}
	connector->request.input = connector->command->input;
	connector->request.output = connector->command->output;
	connector->stage = scope_create(connector->scope);
	connector->bootstrap =
		bootstrap_start(connector->stage, &connector->request, on_bootstrapped, connector);
	connector->progress = bootstrap_progress(connector->bootstrap);
	loop_timer_start(connector->stall_timer, STALL_MS);
}

static void join(struct connector_peer *client)
{
	struct connector *connector = client->connector;
	list_remove(&client->link);
	list_append(&connector->clients, &client->link);
	loop_timer_stop(connector->idle_timer);
	if (connector->mux)
		message_socket_send(client->socket, json_pack("{sb}", "ready", true));
	else if (connector->asker)
		message_socket_send(client->socket, json_incref(connector->prompt));
	else if (!connector->command && connector->failure.kind == ERROR_NONE)
		start_command(connector);
}

static void open_prompt(struct connector_peer *asker, const json_t *message)
{
	struct connector *connector = asker->connector;
	json_decref(connector->prompt);
	connector->asker = asker;
	connector->prompt = json_deep_copy(message);
	json_object_set_new(connector->prompt, "prompt", json_integer(++connector->prompt_count));
	tell_clients(connector, json_incref(connector->prompt));
}

static void close_prompt(struct connector *connector)
{
	connector->asker = NULL;
	tell_clients(connector, json_pack("{si}", "prompt", 0));
	if (loop_timer_running(connector->stall_timer))
		loop_timer_start(connector->stall_timer, STALL_MS);
}

static void leave(struct connector_peer *peer)
{
	struct connector *connector = peer->connector;
	bool had_clients = !list_empty(&connector->clients);
	list_remove(&peer->link);
	if (peer == connector->asker)
		close_prompt(connector);
	scope_destroy(peer->scope);
	if (had_clients && list_empty(&connector->clients))
		loop_timer_start(connector->idle_timer, connector->mux ? LINGER_MS : 0);
}

static void on_message(void *context, const json_t *message)
{
	struct connector_peer *peer = context;
	struct connector *connector = peer->connector;
	json_int_t number = json_get_integer(message, "prompt", 1, INT64_MAX, -1);
	if (!message) {
		leave(peer);
	} else if (json_get_flag(message, "join")) {
		join(peer);
	} else if (json_get_string(message, "text")) {
		open_prompt(peer, message);
	} else if (connector->asker && number == connector->prompt_count) {
		message_socket_send(connector->asker->socket, json_deep_copy(message));
		close_prompt(connector);
	}
}

static void on_peer(void *context, unsigned events)
{
	struct connector *connector = context;
	int fd = host_accept(connector->control_listener);
	if (fd < 0)
		return;
	struct scope *scope = scope_create(connector->scope);
	struct connector_peer *peer = scope_alloc(scope, sizeof(*peer));
	*peer = (struct connector_peer){scope, connector};
	peer->socket = message_socket_create(scope, fd, on_message, peer);
}

/* ssh runs that program to ask the user, unless they have insisted on one of their own. */
static void take_over_prompts(const struct connector *connector)
{
	const char *choice = getenv("SSH_ASKPASS_REQUIRE");
	if (getenv("SSH_ASKPASS") &&
	    (text_equals(choice, "force") || text_equals(choice, "prefer")))
		return;
	char *program = own_program();
	unlink(connector->askpass_path);
	if (program && symlink(program, connector->askpass_path) == 0) {
		setenv("SSH_ASKPASS", connector->askpass_path, true);
		setenv("SSH_ASKPASS_REQUIRE", "force", true);
	}
	free(program);
}

static void serve(struct connector *connector)
{
	struct loop *loop = loop_create();
	struct scope *scope = connector->scope = scope_create(loop_scope(loop));
	descriptor_own(scope, connector->control_listener);
	descriptor_own(scope, connector->data_listener);
	list_init(&connector->clients);
	take_over_prompts(connector);
	connector->stall_timer = loop_timer_create(scope, check_progress, connector);
	connector->idle_timer = loop_timer_create(scope, finish, connector);
	loop_timer_start(connector->idle_timer, LINGER_MS);
	loop_signal_create(scope, SIGTERM, on_signal, connector);
	loop_watch_set(loop_watch_create(scope, connector->control_listener, on_peer, connector),
	               LOOP_READABLE);
	loop_run(loop);
	loop_destroy(loop);
	json_decref(connector->prompt);
}

bool connector_run(const char *const *words, struct error *error)
{
	if (!words[0] || !words[1] || !words[2])
		return error_set(error, ERROR_USAGE, CONNECTOR_FLAG " is for dunemux's own use");
	service_close_inherited();
	int lock = service_lock(words[0], error);
	if (lock < 0 || service_answers(words[0]))
		return lock >= 0;
	struct connector connector = {
		.argv = words + 2,
		.request = {.installs = text_equals(words[1], "install")},
		.control_path = words[0],
		.data_path = xasprintf("%s" DATA_SOCKET_SUFFIX, words[0]),
		.askpass_path = xasprintf("%s" ASKPASS_SUFFIX, words[0]),
	};
	bool listens =
		(connector.data_listener = service_listen(connector.data_path, error)) >= 0 &&
		(connector.control_listener = service_listen(words[0], error)) >= 0;
	close(lock);
	bool detached = listens && service_detach(error);
	if (detached)
		serve(&connector);
	free(connector.data_path);
	free(connector.askpass_path);
	return detached;
}
