#include "client/ports/forward.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "backend/inspect.h"
#include "backend/sandboxes.h"
#include "base/host.h"
#include "base/units.h"
#include "client/core/task.h"
#include "client/ports/peer.h"
#include "loop/descriptor.h"
#include "server/listener.h"

enum {
	CONNECTION_LIMIT = 256,
	ACCEPT_RETRY_MS = 100,
	/* Below this are root and the accounts of services, such as a reverse proxy. */
	FIRST_PERSON_UID = 1000,
};

struct forward {
	struct task task;
	struct forward_request request;
	const struct forward_callbacks *callbacks;
	struct server_listener listener;
	struct loop_watch *watch;
	struct loop_timer *accept_retry;
	size_t connections;
};

static void report_failure(struct task *task, const struct error *error)
{
	((struct forward *)task)->callbacks->listening(task->context, error, 0);
}

static void on_connection_ended(void *context, const struct error *error)
{
	struct forward *forward = context;
	forward->connections--;
	/* Browsers reset their own connections all the time. */
	if (error && error->kind != ERROR_CANCELLED)
		forward->callbacks->connection_failed(forward->task.context, error);
}

static void resume_accepting(void *context)
{
	struct forward *forward = context;
	loop_watch_set(forward->watch, LOOP_READABLE);
}

static bool is_welcome(uid_t user)
{
	/* Forwarding to a port below 1024 takes sudo, and the browser stays the user's own. */
	const char *sudo = getuid() == 0 ? getenv("SUDO_UID") : NULL;
	uint64_t caller;
	return user == getuid() || user < FIRST_PERSON_UID ||
	       (sudo && parse_number(span_of(sudo), UINT32_MAX, &caller) && user == caller);
}

/* A peer that has sent its bytes and closed may have no owner any more. It can read nothing. */
static bool check_peer(const struct forward *forward, int fd, struct error *error)
{
	uid_t user;
	enum peer_lookup lookup = peer_find_owner(fd, &user);
	if (lookup == PEER_LOOKUP_FAILED)
		return error_set_errno(error, errno,
		                       "refused a connection whose user is not known");
	if (lookup == PEER_UNKNOWN || is_welcome(user))
		return true;
	error_set(error, ERROR_DENIED, "refused a connection from another user (uid %u)", user);
	return error_advise(error, "to let every user in: dunemux forward %s %d:%d --all-users",
	                    task_sandbox_text(&forward->task).text, forward->listener.port,
	                    forward->request.port);
}

static bool admit(const struct forward *forward, int fd, struct error *error)
{
	/* Refusing, where waiting might seem kinder, also ends a port's loop back to itself. */
	if (forward->connections == CONNECTION_LIMIT)
		return error_set(error, ERROR_LIMIT, "refused a connection, since %d are open",
		                 CONNECTION_LIMIT);
	return forward->request.all_users || check_peer(forward, fd, error);
}

static void on_listener_ready(void *context, unsigned events)
{
	struct forward *forward = context;
	struct task *task = &forward->task;
	int fd = host_accept(forward->listener.fd);
	if (fd < 0) {
		/* Out of descriptors, the listener stays readable, and would spin. */
		loop_watch_set(forward->watch, 0);
		loop_timer_start(forward->accept_retry, errno == EAGAIN ? 0 : ACCEPT_RETRY_MS);
		return;
	}
	struct error error;
	if (!admit(forward, fd, &error)) {
		close(fd);
		forward->callbacks->connection_failed(task->context, &error);
		return;
	}
	int yes = 1;
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
	forward->connections++;
	backend_connect_port(task->backend, task->scope, task->sandbox.name, forward->request.port,
	                     fd, on_connection_ended, forward);
}

static bool listen_on(struct forward *forward, int port, struct error *error)
{
	char address[32];
	snprintf(address, sizeof(address), "127.0.0.1:%d", port);
	return server_listener_open(&forward->listener, address, error);
}

static bool open_listener(struct forward *forward, enum sandbox_state state, struct error *error)
{
	const struct forward_request *request = &forward->request;
	struct ref_text sandbox = task_sandbox_text(&forward->task);
	if (!backend_can(forward->task.backend, CAN_FORWARD_PORTS)) {
		error_set(error, ERROR_UNSUPPORTED, "endpoint \"%s\" (%s) cannot forward ports",
		          backend_name(forward->task.backend), backend_kind(forward->task.backend));
		return error_advise(error,
		                    "give the port a URL with: dunemux expose %s %d --public",
		                    sandbox.text, request->port);
	}
	if (state == SANDBOX_STOPPED && !request->even_if_stopped) {
		error_set(error, ERROR_STOPPED, "sandbox \"%s\" is stopped", sandbox.text);
		return error_advise(error, "start it with: dunemux new %s", sandbox.text);
	}
	return listen_on(forward, request->local_port, error) ||
	       (request->any_if_taken && listen_on(forward, 0, error)) ||
	       error_advise(error, "choose another, or 0 for any: dunemux forward %s 0:%d",
	                    sandbox.text, request->port);
}

static void on_found(void *context, const struct error *failure, const struct sandbox *sandbox)
{
	struct forward *forward = context;
	struct scope *scope = forward->task.scope;
	struct error error;
	if (failure || !open_listener(forward, sandbox->state, &error)) {
		task_end(&forward->task, failure ? failure : &error);
		return;
	}
	descriptor_own(scope, forward->listener.fd);
	forward->watch = loop_watch_create(scope, forward->listener.fd, on_listener_ready, forward);
	forward->accept_retry = loop_timer_create(scope, resume_accepting, forward);
	resume_accepting(forward);
	forward->callbacks->listening(forward->task.context, NULL, forward->listener.port);
}

void forward_start(struct client *client, struct scope *scope,
                   const struct forward_request *request, const struct forward_callbacks *callbacks,
                   void *context)
{
	struct forward *forward =
		task_create(client, scope, sizeof(*forward), report_failure, context);
	forward->request = *request;
	forward->callbacks = callbacks;
	if (task_aim(&forward->task, request->sandbox.endpoint, request->sandbox.name))
		backend_find_sandbox(forward->task.backend, forward->task.scope,
		                     request->sandbox.name, on_found, forward);
}
