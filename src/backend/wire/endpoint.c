#include "backend/wire/endpoint.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "store/secret.h"

static void wipe_credentials(struct endpoint *endpoint)
{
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

struct endpoint *endpoint_create(const struct backend_config *config)
{
	struct endpoint *endpoint = xcalloc(1, sizeof(*endpoint));
	endpoint->url = xstrdup(config->url);
	endpoint->ca_file = xstrdup(config->ca_file);
	endpoint->key_advice = xstrdup(config->key_advice);
	endpoint->fetch_credentials = config->fetch_credentials;
	endpoint->credentials_source = config->credentials_source;
	list_init(&endpoint->helpers);
	endpoint_set_credentials(endpoint, config->key, config->headers);

	for (size_t end = config->url ? strlen(config->url) : 0;
	     end > 0 && endpoint->url[end - 1] == '/'; end--)
		endpoint->url[end - 1] = '\0';
	return endpoint;
}

void endpoint_destroy(void *state)
{
	struct endpoint *endpoint = state;
	wipe_credentials(endpoint);
	free(endpoint->url);
	free(endpoint->ca_file);
	free(endpoint->key_advice);
	free(endpoint);
}

struct endpoint *call_endpoint(const struct call *call)
{
	return backend_state(call->backend);
}

struct origin call_origin(const struct call *call)
{
	const struct endpoint *endpoint = call_endpoint(call);
	return (struct origin){
		.url = endpoint->url,
		.socket_path = call->socket_path,
		.key = endpoint->key,
		.headers = (const char *const *)endpoint->headers,
		.ca_file = endpoint->ca_file,
	};
}
