/*
 * What a server answers. The first part names a kind of endpoint and an operation, the second is
 * what a program prints and lent-names.json, and the rest are replies: as they are if they start
 * with "HTTP", and otherwise as the body of a 200.
 */
#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "backend/buckets.h"
#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/gzip_download.h"
#include "backend/drivers/worker/driver.h"
#include "backend/inspect.h"
#include "backend/jobs.h"
#include "backend/network.h"
#include "backend/snapshots.h"
#include "backend/trees.h"
#include "base/text.h"
#include "harness.h"
#include "loop/loop.h"
#include "remote/service.h"
#include "stand_ins.h"
#include "tree/manifest.h"

enum {
	MOST_REPLIES = 4
};

static int unix_listener, tcp_listener;
static char *tcp_url;

static void start_listening(void)
{
	struct error error;
	struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	socklen_t length = sizeof(address);
	unix_listener = service_listen(REMOTE_SOCKET, &error);
	tcp_listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
	CHECK(unix_listener >= 0 && fcntl(unix_listener, F_SETFL, O_NONBLOCK) == 0);
	CHECK(bind(tcp_listener, (struct sockaddr *)&address, length) == 0 &&
	      listen(tcp_listener, SOMAXCONN) == 0 &&
	      getsockname(tcp_listener, (struct sockaddr *)&address, &length) == 0);
	tcp_url = xasprintf("http://127.0.0.1:%d", ntohs(address.sin_port));
}

static int accept_request(void)
{
	int fd = accept(unix_listener, NULL, NULL);
	return fd >= 0 ? fd : accept(tcp_listener, NULL, NULL);
}

static void send_reply(int fd, struct span reply)
{
	struct buffer whole = {0};
	char request[4096];
	while (recv(fd, request, sizeof(request), MSG_DONTWAIT) > 0)
		continue;
	if (!span_starts_with(reply, "HTTP"))
		buffer_printf(&whole, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n",
		              reply.length);
	buffer_append_span(&whole, reply);
	send(fd, whole.data, whole.length, MSG_NOSIGNAL);
	buffer_finish(&whole);
	close(fd);
}

static void on_sandbox(void *context, const struct error *error, const struct sandbox *sandbox)
{
	check_outcome(NULL, error);
	CHECK(error || is_printable(sandbox->name));
	CHECK(error || !sandbox->notice || is_printable(sandbox->notice));
	CHECK(error || !sandbox->progress || is_printable(sandbox->progress));
}

static void on_sandboxes(void *context, const struct error *error, const struct sandbox *items,
                         size_t count)
{
	check_outcome(NULL, error);
	for (size_t i = 0; i < count; i++)
		on_sandbox(NULL, NULL, &items[i]);
}

static void on_snapshots(void *context, const struct error *error, const struct snapshot *items,
                         size_t count)
{
	check_outcome(NULL, error);
	for (size_t i = 0; i < count; i++)
		CHECK(is_printable(items[i].name));
}

static void on_traffic(void *context, const struct error *error, const struct traffic *items,
                       size_t count)
{
	check_outcome(NULL, error);
	for (size_t i = 0; i < count; i++)
		CHECK(is_printable(items[i].host) && is_printable(items[i].problem) &&
		      is_printable(items[i].remedy.text));
}

static void on_jobs(void *context, const struct error *error, const struct job *jobs, size_t count)
{
	check_outcome(NULL, error);
}

static void on_tree(void *context, const struct error *error, struct manifest *files)
{
	check_outcome(NULL, error);
	for (size_t i = 0; !error && i < files->count; i++) {
		const char *name = files->items[i].name;
		CHECK(name_is_contained(name) || text_equals(name, ".") ||
		      text_equals(name, "./*"));
	}
}

static void on_file(void *context, const struct error *error, const struct entry *file)
{
	check_outcome(NULL, error);
}

static void on_data(void *context, struct span bytes)
{
}

static void start_operation(struct backend *backend, struct scope *scope, const char *name)
{
	const struct selection top = {"web", "", (const char *const[]){".", NULL}, &(uint64_t){1}};
	const struct job_address job = {"web", JOB_SESSION, "a"};
	static const struct gzip_download_callbacks download = {on_data, check_outcome};
	if (strstr(name, "create"))
		backend_create_sandbox(backend, scope, "web", NULL, NULL, on_sandbox, NULL);
	else if (strstr(name, "snapshots"))
		backend_list_snapshots(backend, scope, on_snapshots, NULL);
	else if (strstr(name, "traffic"))
		backend_list_traffic(backend, scope, "web", on_traffic, NULL);
	else if (strstr(name, "buckets"))
		backend_list_buckets(backend, scope, "web", on_sandbox, NULL);
	else if (strstr(name, "jobs"))
		backend_list_jobs(backend, scope, "web", on_jobs, NULL);
	else if (strstr(name, "record"))
		backend_read_record(backend, scope, &job, true, on_data, check_outcome, NULL);
	else if (strstr(name, "tree"))
		backend_list_tree(backend, scope, &top, on_tree, NULL);
	else if (strstr(name, "home"))
		backend_find_home(backend, scope, "web", on_file, NULL);
	else if (text_equals(name, "bridge gzip"))
		gzip_download_fetch(backend, scope, "web", "a.gz", &download, NULL);
	else
		backend_list_sandboxes(backend, scope, on_sandboxes, NULL);
}

static struct backend *create_backend(struct loop *loop, const char *name)
{
	const struct driver *driver = strstr(name, "worker")   ? &worker_driver
	                              : strstr(name, "bridge") ? &bridge_driver
	                                                       : NULL;
	const char *url = driver ? tcp_url : strstr(name, "docker") ? "docker://" : "ssh://host";
	struct error error;
	struct backend *backend =
		backend_create(loop, &(struct backend_config){"far", url}, &error);
	if (driver)
		backend_become(backend, driver);
	return backend;
}

void fuzz_replies(struct span input)
{
	if (!tcp_url)
		start_listening();
	struct loop *loop = loop_create_manual();
	struct scope *scope = scope_create(loop_scope(loop));
	char *name = take_text(&input);
	take_part(&input, &program_outputs);
	write_state_file("lent-names.json", span_starts_with(program_outputs, "{")
	                                            ? program_outputs
	                                            : span_of("{\"version\":1}"));
	struct backend *backend = create_backend(loop, name);
	start_operation(backend, scope, name);
	struct span reply;
	for (int count = 0; count < MOST_REPLIES; count++) {
		loop_advance(loop, 1);
		int fd = accept_request();
		if (fd < 0)
			break;
		take_part(&input, &reply);
		send_reply(fd, reply);
	}
	loop_advance(loop, 1);
	scope_destroy(scope);
	backend_destroy(backend);
	loop_destroy(loop);
	for (int fd; (fd = accept_request()) >= 0;)
		close(fd);
	free(name);
}
