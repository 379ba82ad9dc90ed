#include "backend/wire/endpoint.h"

#include <stdlib.h>

#include "base/log.h"
#include "loop/scope.h"
#include "store/secret.h"

static void wipe_credentials(void *context)
{
	struct endpoint *endpoint = context;
	for (char **header = endpoint->headers; header && *header; header++)
		secret_free(*header);
	free(endpoint->headers);
	secret_free(endpoint->key);
}

void endpoint_set_credentials(struct endpoint *endpoint, const char *key,
                              const char *const *headers)
{
	wipe_credentials(endpoint);
	endpoint->key = key && *key ? secret_copy(span_of(key)) : NULL;
	if (endpoint->key)
		log_mask(key);

	size_t count = 0;
	while (headers && headers[count])
		count++;
	endpoint->headers = xcalloc(count + 1, sizeof(*endpoint->headers));
	for (size_t i = 0; i < count; i++)
		endpoint->headers[i] = secret_copy(span_of(headers[i]));
}

static struct endpoint *endpoint_of(const struct backend *backend)
{
	static const char owner;
	return backend_state(backend, &owner, sizeof(struct endpoint));
}

struct endpoint *endpoint_init(struct backend *backend, const struct backend_config *config)
{
	struct scope *scope = backend_scope(backend);
	struct endpoint *endpoint = endpoint_of(backend);
	endpoint->url = scope_strdup(scope, config->url);
	endpoint->ca_file = scope_strdup(scope, config->ca_file);
	endpoint->key_advice = scope_strdup(scope, config->key_advice);
	endpoint->fetch_credentials = config->fetch_credentials;
	endpoint->credentials_source = config->credentials_source;
	endpoint_set_credentials(endpoint, config->key, config->headers);
	scope_on_destroy(scope, wipe_credentials, endpoint);
	return endpoint;
}

struct endpoint *call_endpoint(const struct call *call)
{
	return endpoint_of(call->backend);
}

struct origin call_origin(const struct call *call)
{
	const struct endpoint *endpoint = call_endpoint(call);
	if (call->origin)
		return *call->origin;
	return (struct origin){
		.url = endpoint->url,
		.key = endpoint->key,
		.headers = (const char *const *)endpoint->headers,
		.ca_file = endpoint->ca_file,
	};
}
