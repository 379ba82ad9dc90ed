/*
 * Requests to a real agent, which runs on a thread. Parts take turns: the head of a request, in
 * which <JOB> stands for the newest job's id, and then its body or, on a socket, a text message.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "agent/agent.h"
#include "base/digest.h"
#include "base/files.h"
#include "harness.h"
#include "record/format.h"
#include "server/listener.h"

#define FOLDER "/tmp/workspace"
#define SOCKET_PATH "/tmp/agent.socket"

enum {
	HEALTH_PATIENCE_MS = 20000,
	MOST_REQUESTS = 6,
	MOST_TURNS = 3,
	LONGEST_SHORT_MESSAGE = 125,
};

static struct agent agent;
static char job_id[UUID_SIZE] = "none";

static void *serve(void *unused)
{
	agent_run(&agent);
	return NULL;
}

static void start_agent(void)
{
	struct server_listener listener;
	struct error error;
	pthread_t thread;
	CHECK(server_listener_open(&listener, "unix:" SOCKET_PATH, &error));
	CHECK(agent_init(&agent, &(struct server_options){listener.fd}, FOLDER, NULL, &error));
	job_table_keep_records(&agent.jobs, SCRATCH "/records", RECORD_MIN_BUDGET);
	CHECK(pthread_create(&thread, NULL, serve, NULL) == 0);
}

static int send_head(struct span head, size_t body_length)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct sockaddr_un address = {AF_UNIX, SOCKET_PATH};
	CHECK(connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0);
	struct buffer with_id = {0};
	struct buffer request = {0};
	append_substituted(&with_id, head, "<JOB>", job_id);
	append_substituted(&request, buffer_span(&with_id), "\n", "\r\n");
	buffer_printf(&request, "\r\nHost: agent\r\nContent-Length: %zu\r\n\r\n", body_length);
	send(fd, request.data, request.length, MSG_NOSIGNAL);
	buffer_finish(&with_id);
	buffer_finish(&request);
	return fd;
}

/* Returns the status, or 0 if nothing came in time. */
static long read_reply(int fd, int patience_ms)
{
	static const char id_field[] = "\"id\":\"";
	char reply[4096] = "";
	struct pollfd readable = {fd, POLLIN};
	if (TEMP_FAILURE_RETRY(poll(&readable, 1, patience_ms)) <= 0 ||
	    read(fd, reply, sizeof(reply) - 1) <= 0)
		return 0;
	const char *id = strstr(reply, id_field);
	if (id)
		snprintf(job_id, sizeof(job_id), "%s", id + strlen(id_field));
	return strtol(reply + strcspn(reply, " "), NULL, 10);
}

/* Many requests are never answered. Once a later one is, the agent has been through them too. */
static void check_health(void)
{
	int fd = send_head(span_of("GET /health HTTP/1.1"), 0);
	CHECK(read_reply(fd, HEALTH_PATIENCE_MS) == 200);
	close(fd);
}

static long read_any_reply(int fd)
{
	long status = 0;
	for (int turn = 0; turn < MOST_TURNS && status == 0; turn++) {
		check_health();
		status = read_reply(fd, 0);
	}
	return status;
}

static void request(struct span head, struct span body)
{
	bool upgrades = memmem(head.data, head.length, "Upgrade:", strlen("Upgrade:")) != NULL;
	int fd = send_head(head, upgrades ? 0 : body.length);
	if (upgrades && read_any_reply(fd) == 101) {
		body = span_first(body, LONGEST_SHORT_MESSAGE);
		/* A whole text message, masked with zeroes. */
		const unsigned char header[6] = {0x81, 0x80 | body.length};
		send(fd, header, sizeof(header), MSG_NOSIGNAL);
	}
	send(fd, body.data, body.length, MSG_NOSIGNAL | MSG_DONTWAIT);
	read_any_reply(fd);
	close(fd);
}

void fuzz_agent(struct span input)
{
	struct error error;
	directory_create(FOLDER, 0700, &error);
	if (!agent.server)
		start_agent();
	struct span head, body;
	for (int count = 0; count < MOST_REQUESTS && take_part(&input, &head); count++) {
		take_part(&input, &body);
		request(head, body);
	}
	check_health();
}
