#include "backend/socket/socket.h"

#include <string.h>

#include "backend/socket/link.h"
#include "backend/wire/endpoint.h"
#include "base/log.h"

static void return_sandbox(struct call *call)
{
	call_return_sandboxes(call, &(struct sandbox){.name = SOCKET_SANDBOX}, 1);
}

static void return_session(struct call *call)
{
	call_return_jobs(call, &(struct job){.id = SOCKET_SESSION, .name = SOCKET_SESSION}, 1);
}

static const struct driver socket_driver = {
	.kind = "one terminal socket",
	.sandboxes =
		&(const struct sandbox_operations){.list = return_sandbox, .find = return_sandbox},
	.jobs = &(const struct job_operations){.list = return_session},
	.links = &application_link_operations,
};

size_t socket_origin_length(const char *url)
{
	const char *host = strstr(url, "://");
	size_t scheme_length = host ? (size_t)(host - url) + strlen("://") : 0;
	return scheme_length + strcspn(url + scheme_length, "/?#");
}

struct backend *backend_create_socket(struct loop *loop, const struct backend_config *config)
{
	struct endpoint *endpoint = endpoint_create(config);
	/* Here even a last slash matters. */
	xstrset(&endpoint->url, config->url);
	endpoint->url[strcspn(endpoint->url, "#")] = '\0';
	const char *query = strchr(endpoint->url, '?');
	if (query && query[1])
		log_mask(query + 1);
	return backend_create_with(loop, config->name, &socket_driver, IS_ONE_TERMINAL, endpoint,
	                           endpoint_destroy);
}
