#include "gateway/entrance.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "gateway/inside/dns.h"
#include "gateway/inside/names.h"
#include "gateway/inside/resets.h"
#include "gateway/inside/routes.h"

enum {
	LISTENER_LIMIT = 2 * NAME_LIMIT,
	/* Of one kind of work in one turn, so that a flood of it holds up no other. */
	BATCH = 256,
	OUT_OF_DESCRIPTORS_PAUSE_US = 10 * 1000,
};

struct gateway_listener {
	int fd;
	struct in_addr address;
	int port;
	char *host;
};

struct entrance {
	const struct network_namespace *inside;
	struct gateway_connections *connections;
	bool has_internet;
	int events, dns, resets;
	struct policy policy;
	struct name_table names;
	struct gateway_listener listeners[LISTENER_LIMIT];
	size_t listener_count;
};

static bool watch(const struct entrance *entrance, int fd)
{
	struct epoll_event event = {EPOLLIN, {.fd = fd}};
	return fd >= 0 && epoll_ctl(entrance->events, EPOLL_CTL_ADD, fd, &event) == 0;
}

struct entrance *entrance_create(const struct network_namespace *inside, bool has_internet,
                                 struct gateway_connections *connections, struct error *error)
{
	if (!has_internet && !routes_keep_all(inside, error))
		return NULL;
	struct entrance *entrance = xcalloc(1, sizeof(*entrance));
	entrance->inside = inside;
	entrance->connections = connections;
	entrance->has_internet = has_internet;
	entrance->events = epoll_create1(EPOLL_CLOEXEC);
	struct in_addr loopback = {htonl(INADDR_LOOPBACK)};
	if (watch(entrance,
	          entrance->dns = namespace_listen(inside, SOCK_DGRAM, loopback, NS_DEFAULTPORT)) &&
	    watch(entrance, entrance->resets = resets_open(inside)))
		return entrance;
	error_set(error, ERROR_SYSTEM, "cannot listen in the sandbox's network: %s",
	          strerror(errno));
	free(entrance);
	return NULL;
}

int entrance_descriptor(const struct entrance *entrance)
{
	return entrance->events;
}

static bool listen_on(struct entrance *entrance, const char *host, struct in_addr address, int port,
                      struct error *error)
{
	for (size_t i = 0; i < entrance->listener_count; i++)
		if (entrance->listeners[i].address.s_addr == address.s_addr &&
		    entrance->listeners[i].port == port)
			return true;
	errno = EMFILE;
	int fd = entrance->listener_count < LISTENER_LIMIT
	                 ? namespace_listen(entrance->inside, SOCK_STREAM, address, port)
	                 : -1;
	if (watch(entrance, fd)) {
		entrance->listeners[entrance->listener_count++] =
			(struct gateway_listener){fd, address, port, xstrdup(host)};
		return true;
	}
	error_set(error, ERROR_CONFLICT, "cannot listen on port %d in the sandbox: %s", port,
	          strerror(errno));
	if (fd >= 0)
		close(fd);
	traffic_log_add(&entrance->connections->log, host, port, false, error->cause, NULL);
	return false;
}

static bool listen_for(struct entrance *entrance, const char *host, struct in_addr address,
                       struct error *error)
{
	bool all = true;
	for (size_t i = 0; i < entrance->policy.count; i++) {
		const struct host_rule *rule = &entrance->policy.rules[i].where;
		if (!host_rule_matches(rule, host))
			continue;
		all &= listen_on(entrance, host, address, rule->port ? rule->port : HTTPS_PORT,
		                 error);
		if (!rule->port)
			all &= listen_on(entrance, host, address, HTTP_PORT, error);
	}
	return all;
}

/* Closes those that the policy does not allow, and those at the address `forgotten`. */
static void prune_listeners(struct entrance *entrance, struct in_addr forgotten)
{
	for (size_t i = entrance->listener_count; i-- > 0;) {
		struct gateway_listener *listener = &entrance->listeners[i];
		if (forgotten.s_addr
		            ? listener->address.s_addr != forgotten.s_addr
		            : policy_allows(&entrance->policy, listener->host, listener->port))
			continue;
		close(listener->fd);
		free(listener->host);
		*listener = entrance->listeners[--entrance->listener_count];
	}
}

bool entrance_set_policy(struct entrance *entrance, struct policy policy, struct error *error)
{
	policy_finish(&entrance->policy);
	entrance->policy = policy;
	prune_listeners(entrance, (struct in_addr){0});
	connections_revoke(entrance->connections, &policy);
	bool all = true;
	for (size_t i = 0; i < policy.count; i++) {
		struct in_addr address;
		const char *host = policy.rules[i].where.host;
		if (inet_pton(AF_INET, host, &address) == 1 && address.s_addr != INADDR_ANY)
			all &= listen_for(entrance, host, address, error);
	}
	for (size_t i = 0; i < entrance->names.count; i++)
		all &= listen_for(entrance, entrance->names.items[i].host,
		                  entrance->names.items[i].address, error);
	return all;
}

static void answer(struct entrance *entrance, const struct dns_question *question,
                   struct dns_message *message)
{
	if (entrance->has_internet && !policy_names(&entrance->policy, question->name)) {
		dns_answer(message, ns_r_refused, NULL);
	} else if (!question->name[0] || !question->wants_ipv4) {
		dns_answer(message, question->name[0] ? ns_r_noerror : ns_r_nxdomain, NULL);
	} else {
		struct in_addr forgotten;
		struct in_addr address =
			name_table_assign(&entrance->names, question->name, &forgotten);
		struct error logged;
		if (forgotten.s_addr)
			prune_listeners(entrance, forgotten);
		listen_for(entrance, question->name, address, &logged);
		dns_answer(message, ns_r_noerror, &address);
	}
}

static void serve_dns(struct entrance *entrance)
{
	struct dns_message message;
	struct dns_question question;
	struct sockaddr_in asker;
	socklen_t size = sizeof(asker);
	ssize_t length = recvfrom(entrance->dns, message.bytes, NS_PACKETSZ, 0,
	                          (struct sockaddr *)&asker, &size);
	message.length = length > 0 ? (size_t)length : 0;
	if (!dns_read_question(&message, &question))
		return;
	answer(entrance, &question, &message);
	sendto(entrance->dns, message.bytes, message.length, 0, (struct sockaddr *)&asker, size);
}

static void count_refusals(struct entrance *entrance)
{
	struct in_addr address;
	int port;
	for (int i = 0; i < BATCH && resets_read(entrance->resets, &address, &port); i++) {
		char numeric[INET_ADDRSTRLEN];
		const char *host = name_table_find(&entrance->names, address);
		if (!host)
			host = inet_ntop(AF_INET, &address, numeric, sizeof(numeric));
		traffic_log_add(&entrance->connections->log, host, port, false, NULL, host);
	}
}

static void accept_on(struct entrance *entrance, int listening)
{
	for (size_t i = 0; i < entrance->listener_count; i++) {
		const struct gateway_listener *listener = &entrance->listeners[i];
		if (listener->fd != listening)
			continue;
		int fd = accept4(listening, NULL, NULL, SOCK_CLOEXEC);
		if (fd >= 0)
			connections_add(entrance->connections, fd, listener->host, listener->port,
			                &entrance->policy);
		else if (errno == EMFILE || errno == ENFILE)
			usleep(OUT_OF_DESCRIPTORS_PAUSE_US); /* it stays readable, and would spin */
	}
}

void entrance_serve(struct entrance *entrance)
{
	struct epoll_event ready[BATCH];
	int count = epoll_wait(entrance->events, ready, BATCH, 0);
	for (int i = 0; i < count; i++) {
		if (ready[i].data.fd == entrance->dns)
			serve_dns(entrance);
		else if (ready[i].data.fd == entrance->resets)
			count_refusals(entrance);
		else
			accept_on(entrance, ready[i].data.fd);
	}
}

json_t *entrance_traffic(struct entrance *entrance)
{
	count_refusals(entrance);
	return traffic_log_to_json(&entrance->connections->log, &entrance->policy);
}
