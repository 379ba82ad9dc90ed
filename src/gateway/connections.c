#include "gateway/connections.h"

#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/thread.h"
#include "gateway/outside/dial.h"
#include "gateway/relay.h"

struct gateway_connection {
	struct list link;
	struct gateway_connections *all;
	char host[HOST_NAME_SIZE];
	int port;
	struct permit permit;
	atomic_bool revoked;
	struct relay_side inside, outside;
};

static void count(struct gateway_connection *connection, const struct error *error,
                  const char *remedy)
{
	traffic_log_add(&connection->all->log, connection->host, connection->port,
	                !error || error->kind != ERROR_DENIED, error ? error->cause : NULL, remedy);
}

/* The sandbox's side is set up even if the host's cannot be, so that it can be told why. */
static bool start_tls(struct gateway_connection *connection, bool connected, struct error *error)
{
	struct tls_contexts *tls = connection->all->tls;
	struct error failure;
	if (connected)
		connection->outside.tls =
			tls_connect(tls, connection->outside.fd, connection->host, error);
	connection->inside.tls = tls_accept(tls, connection->inside.fd, connection->host,
	                                    connection->outside.tls ? error : &failure);
	return connection->inside.tls && connection->outside.tls;
}

/* Returns false if the connection is to be reset. */
static bool carry(struct gateway_connection *connection)
{
	const struct permit *permit = &connection->permit;
	struct dial_request request = {connection->host, connection->port, &permit->named};
	struct dial_result dialled;
	struct error error;
	bool sound = dial_host(&request, &dialled, &error);
	const char *remedy = !sound && error.kind == ERROR_DENIED ? dialled.refused : NULL;
	connection->outside.fd = dialled.fd;
	if (permit->secret_count > 0)
		sound = start_tls(connection, sound, &error);
	count(connection, sound ? NULL : &error, remedy);
	if (!sound) {
		if (connection->inside.tls)
			relay_answer(connection->inside, &error);
		return connection->inside.tls != NULL;
	}

	struct request_rules rules = {connection->host, connection->port, permit->secrets,
	                              permit->secret_count,
	                              dialled.proxy.host[0] ? &dialled.proxy : NULL};
	struct request_rewriter *rewriter =
		rules.secret_count > 0 || rules.proxy ? request_rewriter_create(&rules) : NULL;
	sound = relay_run(connection->inside, connection->outside, rewriter, &connection->revoked,
	                  &error);
	request_rewriter_destroy(rewriter);
	if (sound || error.kind != ERROR_DENIED)
		return sound;
	count(connection, &error, NULL);
	relay_answer(connection->inside, &error);
	return true;
}

/* A connection that was cut must not look like one that ended. */
static void close_side(struct relay_side side, bool resets)
{
	SSL_free(side.tls);
	if (side.fd < 0)
		return;
	setsockopt(side.fd, SOL_SOCKET, SO_LINGER, &(struct linger){resets}, sizeof(struct linger));
	close(side.fd);
}

static void destroy(struct gateway_connection *connection, bool resets)
{
	struct gateway_connections *all = connection->all;
	pthread_mutex_lock(&all->lock);
	list_remove(&connection->link);
	all->count--;
	pthread_mutex_unlock(&all->lock);
	close_side(connection->inside, resets);
	close_side(connection->outside, resets);
	permit_finish(&connection->permit);
	free(connection);
}

static void *run(void *context)
{
	pthread_detach(pthread_self());
	destroy(context, !carry(context));
	return NULL;
}

void connections_add(struct gateway_connections *all, int fd, const char *host, int port,
                     const struct policy *policy)
{
	struct gateway_connection *connection = xmalloc(sizeof(*connection));
	*connection = (struct gateway_connection){.all = all,
	                                          .port = port,
	                                          .permit = policy_permit(policy, host, port),
	                                          .inside = {fd},
	                                          .outside = {-1}};
	snprintf(connection->host, sizeof(connection->host), "%s", host);
	dial_tune_socket(fd);
	pthread_mutex_lock(&all->lock);
	list_append(&all->open, &connection->link);
	bool has_room = ++all->count <= GATEWAY_CONNECTION_LIMIT;
	pthread_mutex_unlock(&all->lock);
	pthread_t thread;
	if (has_room && thread_start(&thread, run, connection) == 0)
		return;
	traffic_log_add(&all->log, host, port, false, "too many connections are open", NULL);
	destroy(connection, true);
}

void connections_revoke(struct gateway_connections *all, const struct policy *policy)
{
	pthread_mutex_lock(&all->lock);
	LIST_FOR_EACH (struct gateway_connection, connection, &all->open, link) {
		if (policy_upholds(policy, &connection->permit))
			continue;
		connection->revoked = true;
		/* This wakes its thread, and shows the sandbox nothing before the reset. */
		shutdown(connection->inside.fd, SHUT_RD);
	}
	pthread_mutex_unlock(&all->lock);
}
