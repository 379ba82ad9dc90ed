#include "backend/drivers/socket/driver.h"

#include <string.h>

#include "backend/drivers/socket/link.h"
#include "backend/wire/endpoint.h"
#include "base/log.h"

static void return_sandbox(struct call *call)
{
	call_return_sandbox(call, &(struct sandbox){.name = ONE_TERMINAL_SANDBOX});
}

static void return_sandboxes(struct call *call)
{
	call_return_sandboxes(call, &(struct sandbox){.name = ONE_TERMINAL_SANDBOX}, 1);
}

static void return_session(struct call *call)
{
	call_return_jobs(
		call, &(struct job){.id = ONE_TERMINAL_SESSION, .name = ONE_TERMINAL_SESSION}, 1);
}

static const struct sandbox_operations sandboxes = {.list = return_sandboxes,
                                                    .find = return_sandbox};
static const struct job_operations jobs = {.list = return_session};

static bool init_socket(struct backend *backend, const struct backend_config *config,
                        struct error *error)
{
	char *url = endpoint_init(backend, config)->url;
	url[strcspn(url, "#")] = '\0';
	const char *query = strchr(url, '?');
	if (query && query[1])
		log_mask(query + 1);
	return true;
}

const struct driver socket_driver = {
	.kind = "one terminal socket",
	.capabilities = IS_ONE_TERMINAL,
	.init = init_socket,
	.sandboxes = &sandboxes,
	.jobs = &jobs,
	.links = &application_link_operations,
};

static bool init_share(struct backend *backend, const struct backend_config *config,
                       struct error *error)
{
	static const char share_mark[] = "/share/#";
	struct endpoint *endpoint = endpoint_init(backend, config);
	char *mark = strstr(endpoint->url, share_mark);
	if (!mark || !mark[strlen(share_mark)]) {
		error_set(error, ERROR_USAGE, "that URL is no share link, which ends in %sTOKEN",
		          share_mark);
		return error_advise(error,
		                    "quote the whole link; for an endpoint, use: dunemux -e URL "
		                    "attach SANDBOX");
	}
	endpoint_set_credentials(endpoint, mark + strlen(share_mark), config->headers);
	mark[strlen("/share")] = '\0';
	return true;
}

const struct driver share_driver = {
	.kind = "share link",
	.capabilities = IS_ONE_TERMINAL | CAN_RESTORE_SCREEN,
	.init = init_share,
	.sandboxes = &sandboxes,
	.jobs = &jobs,
	.links = &share_link_operations,
};
