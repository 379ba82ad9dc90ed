#include "client/endpoints/url.h"

#include <stdlib.h>
#include <string.h>

#include "client/endpoints/address.h"

static bool has_scheme(const char *text, const char *plain, const char *secure)
{
	return strncasecmp(text, plain, strlen(plain)) == 0 ||
	       strncasecmp(text, secure, strlen(secure)) == 0;
}

static bool is_socket(const char *url)
{
	return has_scheme(url, "ws://", "wss://");
}

static bool url_is_terminal(const char *text)
{
	return is_socket(text) || has_scheme(text, "http://", "https://");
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
	char *as_http =
		is_socket(origin) ? xasprintf("http%s", origin + strlen("ws")) : xstrdup(origin);
	char *address = address_normalize(as_http, error);
	bool valid = address != NULL;
	if (valid && needs_privacy && !address_is_private(address)) {
		error_set(error, ERROR_USAGE,
		          "%s is not encrypted, so no key or header is sent to it", origin);
		valid = error_advise(
			error, "use wss:// or https://, or accept the risk with --allow-http");
	}
	free(address);
	free(as_http);
	return valid;
}

static struct backend *create_for_url(struct loop *loop, struct backend_config config,
                                      bool allow_plain, struct error *error)
{
	bool has_secrets =
		(config.key && is_socket(config.url)) || (config.headers && config.headers[0]);
	if (!check_characters(config.url, error) ||
	    !check_origin(config.name, has_secrets && !allow_plain, error))
		return NULL;
	config.one_terminal = true;
	return backend_create(loop, &config, error);
}

bool client_add_terminal_url(struct client *client, const struct backend_config *config,
                             bool allow_plain, struct job_ref *session, struct error *error)
{
	if (!url_is_terminal(config->url))
		return error_set(error, ERROR_USAGE,
		                 "that is neither a ws(s):// URL nor a share link");

	char *origin = xstrndup(config->url, url_origin_length(config->url));
	struct backend_config named = *config;
	named.name = origin;
	struct backend *backend = create_for_url(client_loop(client), named, allow_plain, error);
	if (backend) {
		struct sandbox_ref sandbox = sandbox_ref_make(origin, ONE_TERMINAL_SANDBOX);
		*session = job_ref_make(&sandbox, JOB_SESSION, ONE_TERMINAL_SESSION);
		client_retire_endpoint(client, origin);
		client_add_endpoint(client, backend);
	}
	free(origin);
	return backend != NULL;
}

const char *client_limitation(const struct client *client, const struct sandbox_ref *sandbox)
{
	struct error ignored;
	const struct backend *backend = client_endpoint(client, sandbox->endpoint, &ignored);
	return backend && backend_can(backend, IS_ONE_TERMINAL) ? "this URL is only a terminal"
	                                                        : NULL;
}
