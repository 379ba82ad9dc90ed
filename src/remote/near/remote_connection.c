#include "remote/near/remote_connection.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/version.h"
#include "loop/child.h"
#include "loop/loop.h"
#include "loop/work.h"
#include "remote/failure.h"
#include "remote/near/connector.h"
#include "remote/near/message_socket.h"
#include "remote/service.h"

enum {
	/* A connector may be ending just as we join it. */
	JOIN_LIMIT = 6
};

struct remote_connection {
	struct scope *scope;
	struct strv argv;
	char key[CHECKSUM_SIZE];
	struct login_prompts *prompts;
	struct list waiters;

	struct scope *attempt; /* NULL unless it is connected, or on its way */
	unsigned joins;
	struct message_socket *control;
	const char *data_path;
	bool ready;
	struct login_prompt prompt;
	json_int_t prompt_number;
};

struct connection_waiter {
	struct scope *scope;
	struct list link;
	bool installs;
	struct error error;
	const char *socket_path;
	remote_connected *done;
	void *context;
};

/* Done on a thread, since it touches files. */
struct connector_search {
	char key[CHECKSUM_SIZE];
	char *path;
	int fd;
	struct error error;
};

static void tell_waiter(void *context)
{
	const struct connection_waiter *waiter = context;
	struct scope *scope = waiter->scope;
	scope_detach(scope);
	waiter->done(waiter->context, waiter->socket_path ? NULL : &waiter->error,
	             waiter->socket_path);
	scope_destroy(scope);
}

static void release_waiters(struct remote_connection *connection, const struct error *error)
{
	for (struct list *link; (link = list_pop(&connection->waiters));) {
		struct connection_waiter *waiter =
			CONTAINER_OF(link, struct connection_waiter, link);
		if (error)
			waiter->error = *error;
		else
			waiter->socket_path = scope_strdup(waiter->scope, connection->data_path);
		loop_defer(waiter->scope, tell_waiter, waiter);
	}
}

static bool wants_install(const struct remote_connection *connection)
{
	LIST_FOR_EACH (struct connection_waiter, waiter, &connection->waiters, link)
		if (waiter->installs)
			return true;
	return false;
}

static void end_attempt(struct remote_connection *connection)
{
	login_prompt_close(connection->prompts, &connection->prompt);
	scope_destroy(connection->attempt);
	connection->attempt = NULL;
	connection->ready = false;
}

static void fail(struct remote_connection *connection, const struct error *error)
{
	log_debug("connection of %s ended: %s", connection->prompt.endpoint, error->cause);
	release_waiters(connection, error);
	end_attempt(connection);
}

static void join(struct remote_connection *connection);

static void answer_prompt(struct login_prompt *prompt, const char *text)
{
	struct remote_connection *connection =
		CONTAINER_OF(prompt, struct remote_connection, prompt);
	if (!text) {
		fail(connection, &(struct error){ERROR_DENIED, "the login was cancelled"});
		return;
	}
	message_socket_send(connection->control,
	                    json_pack("{so sI}", "answer", json_lossy_string(text), "prompt",
	                              connection->prompt_number));
	login_prompt_close(connection->prompts, prompt);
}

static void take_prompt(struct remote_connection *connection, const json_t *message)
{
	struct login_prompt *prompt = &connection->prompt;
	const char *text = json_get_string(message, "text");
	login_prompt_close(connection->prompts, prompt);
	if (!text)
		return;
	connection->prompt_number = json_get_integer(message, "prompt", 1, INT64_MAX, 0);
	login_prompt_open(connection->prompts, prompt, text, json_get_string(message, "hint"));
	if (connection->prompts->changed || prompt->kind == LOGIN_NOTICE)
		return;
	struct error error;
	error_set(&error, ERROR_DENIED, "there is no terminal to answer ssh on: %.*s",
	          (int)strcspn(prompt->text, "\n"), prompt->text);
	error_advise(&error,
	             "run dunemux in a terminal first, or set up a login that asks nothing");
	fail(connection, &error);
}

static void on_message(void *context, const json_t *message)
{
	struct remote_connection *connection = context;
	struct error error = {ERROR_NETWORK, "the connection was closed"};
	if (json_get_flag(message, "ready")) {
		connection->ready = true;
		release_waiters(connection, NULL);
	} else if (message && !failure_from_json(message, &error)) {
		take_prompt(connection, message);
	} else if (message ? error.kind == ERROR_STOPPED && wants_install(connection)
	                   : !list_empty(&connection->waiters)) {
		join(connection);
	} else {
		fail(connection, &error);
	}
}

static void on_connector_started(void *context, const struct error *error,
                                 const struct child_result *result)
{
	struct error failure;
	if (!error && result->exit_code == 0) {
		join(context);
		return;
	}
	if (!error) {
		struct span said = span_trim(result->errors);
		error_set(&failure, ERROR_SYSTEM, "%.*s", (int)said.length, said.data);
	}
	fail(context, error ? error : &failure);
}

static void start_connector(struct remote_connection *connection, const char *path)
{
	char *program = own_program();
	struct strv argv = {0};
	strv_extend(&argv, (const char *[]){program ? program : "dunemux", CONNECTOR_FLAG, path,
	                                    wants_install(connection) ? "install" : "look", NULL});
	strv_extend(&argv, strv_items(&connection->argv));
	strv_push(&argv, "sh");
	child_run(connection->attempt, &(struct child_request){strv_items(&argv)},
	          on_connector_started, connection);
	strv_finish(&argv);
	free(program);
}

static void search(void *job, const struct work *work)
{
	struct connector_search *self = job;
	char *folder = path_runtime_directory(&self->error);
	if (!folder)
		return;
	self->path = xasprintf("%s/connector-%.16s", folder, self->key);
	self->fd = service_connect(self->path);
	free(folder);
}

static void on_searched(void *context, void *job)
{
	struct remote_connection *connection = context;
	struct connector_search *found = job;
	if (!found->path) {
		fail(connection, &found->error);
	} else if (found->fd < 0) {
		start_connector(connection, found->path);
	} else {
		char *data_path = xasprintf("%s" DATA_SOCKET_SUFFIX, found->path);
		scope_on_destroy(connection->attempt, free, data_path);
		connection->data_path = data_path;
		connection->control = message_socket_create(connection->attempt, found->fd,
		                                            on_message, connection);
		found->fd = -1;
		message_socket_send(connection->control, json_pack("{sb}", "join", true));
	}
}

static void release_search(void *job)
{
	struct connector_search *self = job;
	if (self->fd >= 0)
		close(self->fd);
	free(self->path);
	free(self);
}

static void join(struct remote_connection *connection)
{
	static const struct work_type type = {search, on_searched, release_search};
	if (connection->joins++ == JOIN_LIMIT) {
		fail(connection, &(struct error){ERROR_NETWORK, "the connection keeps ending"});
		return;
	}
	end_attempt(connection);
	connection->attempt = scope_create(connection->scope);
	struct connector_search *job = xmalloc(sizeof(*job));
	*job = (struct connector_search){.fd = -1};
	memcpy(job->key, connection->key, sizeof(job->key));
	work_start(connection->attempt, &type, job, connection);
}

static void stop_waiting(void *context)
{
	list_remove(&((struct connection_waiter *)context)->link);
}

void remote_connection_await(struct remote_connection *connection, struct scope *parent,
                             bool installs, remote_connected *done, void *context)
{
	struct scope *scope = scope_create(parent);
	struct connection_waiter *waiter = scope_alloc(scope, sizeof(*waiter));
	*waiter = (struct connection_waiter){scope, .installs = installs, .done = done,
	                                     .context = context};
	list_append(&connection->waiters, &waiter->link);
	scope_on_destroy(scope, stop_waiting, waiter);
	if (connection->ready) {
		release_waiters(connection, NULL);
	} else if (!connection->attempt) {
		connection->joins = 0;
		join(connection);
	}
}

bool remote_connection_is_active(const struct remote_connection *connection)
{
	return connection->attempt != NULL;
}

static void release(void *context)
{
	struct remote_connection *connection = context;
	login_prompt_close(connection->prompts, &connection->prompt);
	strv_finish(&connection->argv);
}

/* Processes share a connector if they are of one release, and mean the same by its command. */
static void compute_key(const struct remote_connection_options *options, char key[CHECKSUM_SIZE])
{
	static const char *const variables[] = {"KUBECONFIG", "DOCKER_HOST", "DOCKER_CONTEXT",
	                                        "CONTAINER_HOST", "CONTAINER_CONNECTION"};
	struct buffer text = {0};
	buffer_printf(&text, DUNEMUX_VERSION "%c%s", 0, options->identity ? options->identity : "");
	for (size_t i = 0; !options->identity && i < COUNT_OF(variables); i++) {
		const char *value = getenv(variables[i]);
		buffer_printf(&text, "%c%s", 0, value ? value : "");
	}
	for (const char *const *word = options->argv; *word; word++)
		buffer_printf(&text, "%c%s", 0, *word);
	digest_of(buffer_span(&text), key);
	buffer_finish(&text);
}

struct remote_connection *remote_connection_create(struct scope *scope,
                                                   const struct remote_connection_options *options)
{
	struct remote_connection *connection = scope_alloc(scope, sizeof(*connection));
	*connection = (struct remote_connection){
		.scope = scope,
		.prompts = options->prompts,
		.prompt = {.endpoint = scope_strdup(scope, options->endpoint),
	                   .answer = answer_prompt},
	};
	list_init(&connection->waiters);
	strv_extend(&connection->argv, options->argv);
	compute_key(options, connection->key);
	scope_on_destroy(scope, release, connection);
	return connection;
}
