#include "backend/drivers/remote/driver.h"
#include "backend/wire/api_error.h"
#include "backend/wire/request.h"
#include "base/text.h"
#include "net/transport/origin.h"
#include "remote/names.h"

struct remote_approach {
	struct call *call;
	operation *proceed;
	const char *headers[4];
	struct origin origin;
};

struct remote_endpoint *remote_endpoint_of(const struct backend *backend)
{
	static const char owner;
	return backend_state(backend, &owner, sizeof(struct remote_endpoint));
}

static void release_url(void *url)
{
	command_url_finish(url);
}

bool remote_init(struct backend *backend, const struct backend_config *config, struct error *error)
{
	struct remote_endpoint *endpoint = remote_endpoint_of(backend);
	endpoint->address = scope_strdup(backend_scope(backend), config->url);
	endpoint->prompts = config->prompts;
	scope_on_destroy(backend_scope(backend), release_url, &endpoint->url);
	if (!command_url_parse(config->url, &endpoint->url, error))
		return false;
	struct remote_connection_options options = {config->name, strv_items(&endpoint->url.run),
	                                            .prompts = config->prompts};
	if (!endpoint->url.noun)
		endpoint->machine = remote_connection_create(backend_scope(backend), &options);
	return true;
}

static void on_connected(void *context, const struct error *cause, const char *socket_path)
{
	struct remote_approach *approach = context;
	struct call *call = approach->call;
	if (!cause) {
		approach->origin.socket_path = scope_strdup(call->scope, socket_path);
		call->origin = &approach->origin;
		approach->proceed(call);
		return;
	}
	const char *noun = remote_endpoint_of(call->backend)->url.noun;
	struct error error = *cause;
	if (error.kind == ERROR_STOPPED && call->link)
		api_error_agent_gone(call, &error);
	else if (noun)
		error_wrap(&error, "%s \"%s\"", noun, call->sandbox);
	else
		error_wrap(&error, "endpoint \"%s\"", backend_name(call->backend));
	call_end(call, &error);
}

void remote_connect(struct call *call, struct remote_route route, operation *proceed)
{
	struct remote_approach *approach = scope_alloc(call->scope, sizeof(*approach));
	const char *name = backend_name(call->backend), **header = approach->headers;
	*approach = (struct remote_approach){
		call, proceed, .origin = {ORIGIN_COMMAND, .label = name, .headers = header}};
	if (endpoint_name_check(name, &(struct error){0}))
		*header++ = route_format(call, ENDPOINT_HEADER "@%s", name);
	if (route.sandbox)
		*header++ = route_format(call, SANDBOX_HEADER "%s", route.sandbox);
	if (call->wakes || (call->starts_machine && text_equals(route.sandbox, MACHINE_SANDBOX)))
		*header = START_HEADER "1";
	remote_connection_await(route.connection, call->scope, route.installs, on_connected,
	                        approach);
}

static void succeed(struct call *call)
{
	call_end(call, NULL);
}

void remote_probe_machine(struct call *call)
{
	struct remote_route route = {remote_endpoint_of(call->backend)->machine, .installs = true};
	remote_connect(call, route, succeed);
}
