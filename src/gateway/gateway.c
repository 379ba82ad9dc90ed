#include "gateway/gateway.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/thread.h"
#include "gateway/control.h"
#include "gateway/entrance.h"
#include "proto/json.h"

struct gateway {
	json_t *setup; /* which holds the secrets' values */
	struct network_namespace inside;
	struct gateway_connections connections;
	pthread_mutex_t lock; /* of the entrance */
	struct entrance *entrance;
};

/* Does nothing unless the message has rules. */
static bool take_rules(struct gateway *gateway, const json_t *message, struct error *error)
{
	struct strv rules = {0};
	bool taken =
		!json_get_strings(message, "rules", &rules) ||
		entrance_set_policy(
			gateway->entrance,
			policy_create(&rules, json_object_get(gateway->setup, "values")), error);
	strv_finish(&rules);
	return taken;
}

static void serve_client(struct gateway *gateway, int fd)
{
	control_limit_time(fd);
	json_t *request = control_read(fd);
	struct error error;
	pthread_mutex_lock(&gateway->lock);
	bool done = take_rules(gateway, request, &error);
	json_t *reply = json_pack("{so ss*}", "traffic", entrance_traffic(gateway->entrance),
	                          "error", done ? NULL : error.cause);
	pthread_mutex_unlock(&gateway->lock);
	control_write(fd, reply);
	json_decref(request);
}

/* On a thread of its own, so that a client that is stopped half way holds up no traffic. */
static void *serve_clients(void *context)
{
	for (;;) {
		int fd = accept4(GATEWAY_CONTROL_FD, NULL, NULL, SOCK_CLOEXEC);
		if (fd < 0) {
			sleep(1);
			continue;
		}
		serve_client(context, fd);
		close(fd);
	}
	return NULL;
}

static void *prepare_tls(void *contexts)
{
	pthread_detach(pthread_self());
	tls_contexts_prepare(contexts);
	return NULL;
}

static bool start_tls(struct gateway *gateway, struct error *error)
{
	const char *certificate = json_get_string(gateway->setup, "certificate");
	const char *key = json_get_string(gateway->setup, "key");
	if (!json_object_get(gateway->setup, "values"))
		return true;
	struct authority *authority = certificate && key ? authority_load(certificate, key) : NULL;
	if (!authority)
		return error_set(error, ERROR_SYSTEM, "cannot read the sandbox's authority");
	gateway->connections.tls = tls_contexts_create(authority);
	pthread_t thread;
	thread_start(&thread, prepare_tls, gateway->connections.tls);
	return true;
}

/* Returns a descriptor that is readable once the sandbox has ended, or -1. */
static int start(struct gateway *gateway, struct error *error)
{
	gateway->setup = control_read(STDIN_FILENO);
	pid_t agent = (pid_t)json_get_integer(gateway->setup, "agent", 1, INT32_MAX, 0);
	int ended = (int)syscall(SYS_pidfd_open, agent, 0);
	pthread_t thread;
	list_init(&gateway->connections.open);
	if (!agent)
		error_set(error, ERROR_USAGE, GATEWAY_FLAG " is for dunemux alone to use");
	else if (ended < 0)
		error_set_errno(error, errno, "cannot watch the sandbox");
	else if (namespace_open(&gateway->inside, agent, error) && start_tls(gateway, error) &&
	         (gateway->entrance = entrance_create(&gateway->inside,
	                                              json_get_flag(gateway->setup, "internet"),
	                                              &gateway->connections, error)) &&
	         (thread_start(&thread, serve_clients, gateway) == 0 ||
	          error_set(error, ERROR_SYSTEM, "cannot start a thread")))
		return ended;
	return -1;
}

void gateway_run(struct error *error)
{
	static struct gateway gateway;
	/* No core file, and no debugger, gets the secrets. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(SIGPIPE, SIG_IGN);
	int ended = start(&gateway, error);
	if (ended < 0)
		return;
	struct pollfd waits[] = {{ended, POLLIN}, {entrance_descriptor(gateway.entrance), POLLIN}};
	while (poll(waits, COUNT_OF(waits), -1) < 0 || !waits[0].revents) {
		pthread_mutex_lock(&gateway.lock);
		entrance_serve(gateway.entrance);
		pthread_mutex_unlock(&gateway.lock);
	}
	/* Not exit: OpenSSL would free what the other threads are using. */
	_exit(0);
}
