#include "client/url.h"

#include <stdlib.h>
#include <string.h>

#include "backend/socket/socket.h"
#include "client/endpoints/address.h"

bool url_is_terminal(const char *text)
{
	return strncasecmp(text, "ws://", strlen("ws://")) == 0 ||
	       strncasecmp(text, "wss://", strlen("wss://")) == 0;
}

static bool check_characters(const char *url, struct error *error)
{
	for (const unsigned char *at = (const unsigned char *)url; *at; at++) {
		if (*at <= ' ' || *at > '~') {
			error_set(error, ERROR_USAGE,
			          "the URL has a space, or a character outside ASCII");
			return error_advise(error, "percent-encode it, as in %%20");
		}
	}
	return true;
}

static bool check_origin(const char *origin, bool needs_privacy, struct error *error)
{
	char *as_http = xasprintf("http%s", origin + strlen("ws"));
	char *address = address_normalize(as_http, error);
	bool valid = address != NULL;
	if (valid && needs_privacy && !address_is_private(address)) {
		error_set(error, ERROR_USAGE,
		          "%s is not encrypted, so no key or header is sent to it", origin);
		valid = error_advise(error, "use wss://, or accept the risk with --allow-http");
	}
	free(address);
	free(as_http);
	return valid;
}

bool client_add_terminal_url(struct client *client, const struct backend_config *config,
                             bool allow_plain, struct job_ref *session, struct error *error)
{
	if (!url_is_terminal(config->url))
		return error_set(error, ERROR_USAGE,
		                 "a terminal's URL starts with ws:// or wss://");

	char *origin = xstrndup(config->url, socket_origin_length(config->url));
	bool has_secrets = config->key || (config->headers && config->headers[0]);
	bool valid = check_characters(config->url, error) &&
	             check_origin(origin, has_secrets && !allow_plain, error);
	if (valid) {
		struct backend_config named = *config;
		struct sandbox_ref sandbox = sandbox_ref_make(origin, SOCKET_SANDBOX);
		named.name = origin;
		client_retire_endpoint(client, origin);
		client_add_endpoint(client, backend_create_socket(client_loop(client), &named));
		*session = job_ref_make(&sandbox, JOB_SESSION, SOCKET_SESSION);
	}
	free(origin);
	return valid;
}

const char *client_limitation(const struct client *client, const struct sandbox_ref *sandbox)
{
	struct error ignored;
	const struct backend *backend = client_endpoint(client, sandbox->endpoint, &ignored);
	return backend && backend_can(backend, IS_ONE_TERMINAL) ? "this URL is only a terminal"
	                                                        : NULL;
}
