#include "backend/drivers/socket/driver.h"

#include <string.h>

#include "backend/drivers/socket/link.h"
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

static const struct sandbox_operations sandboxes = {.list = return_sandbox, .find = return_sandbox};
static const struct job_operations jobs = {.list = return_session};

static const struct driver socket_driver = {
	.kind = "one terminal socket",
	.sandboxes = &sandboxes,
	.jobs = &jobs,
	.links = &application_link_operations,
};

static const struct driver share_driver = {
	.kind = "share link",
	.sandboxes = &sandboxes,
	.jobs = &jobs,
	.links = &share_link_operations,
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

struct backend *backend_create_share(struct loop *loop, const struct backend_config *config)
{
	return backend_create_with(loop, config->name, &share_driver,
	                           IS_ONE_TERMINAL | CAN_RESTORE_SCREEN, endpoint_create(config),
	                           endpoint_destroy);
}
