#include "client/endpoints/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"
#include "net/transport/libcurl.h"
#include "remote/near/command_url.h"

enum {
	MAX_ADDRESS_LENGTH = 255
};

bool address_looks_like_url(const char *text)
{
	return strpbrk(text, ".:/") != NULL;
}

/* Empty if the URL has no such part. The caller frees it. */
static char *part_of(CURLU *parsed, CURLUPart which)
{
	char *part = NULL;
	libcurl.url_get(parsed, which, &part, CURLU_NO_DEFAULT_PORT);
	char *copy = xstrdup(part ? part : "");
	libcurl.free(part);
	return copy;
}

static bool has_part(CURLU *parsed, CURLUPart which)
{
	char *part = part_of(parsed, which);
	bool present = part[0] != '\0';
	free(part);
	return present;
}

static bool is_on_loopback(CURLU *parsed)
{
	char *host = part_of(parsed, CURLUPART_HOST);
	struct in_addr address;
	bool loopback = strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
	                (inet_pton(AF_INET, host, &address) == 1 &&
	                 ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
	free(host);
	return loopback;
}

/* libcurl decodes a host each time that it parses one, so this one would not stay the same. */
static bool host_is_still_encoded(CURLU *parsed)
{
	char *host = part_of(parsed, CURLUPART_HOST);
	bool encoded = strchr(host, '%') != NULL;
	free(host);
	return encoded;
}

static struct span without_wrapping(const char *text)
{
	struct span inside = span_trim(span_of(text));
	if (inside.length >= 2 && strchr("<\"'", inside.data[0]) &&
	    strchr(">\"'", inside.data[inside.length - 1]))
		inside = span_trim((struct span){inside.data + 1, inside.length - 2});
	return inside;
}

static bool parse(CURLU *parsed, const char *text, struct error *error)
{
	struct span written = without_wrapping(text);
	const char *scheme_end = memmem(written.data, written.length, "://", 3);
	size_t scheme_length = scheme_end ? (size_t)(scheme_end - written.data) + 3 : 0;
	bool plain = strncasecmp(written.data, "http://", 7) == 0 ||
	             strncasecmp(written.data, "ws://", 5) == 0;
	if (scheme_end && !plain && strncasecmp(written.data, "https://", 8) != 0 &&
	    strncasecmp(written.data, "wss://", 6) != 0)
		return error_set(
			error, ERROR_USAGE,
			"an endpoint's URL starts with https, http, ssh, docker, podman or k8s");

	struct span rest = span_after(written, scheme_length);
	char *url = xasprintf("%s://%.*s", plain ? "http" : "https", (int)rest.length, rest.data);
	CURLUcode result = rest.length > 0 && rest.data[0] != '/'
	                           ? libcurl.url_set(parsed, CURLUPART_URL, url, 0)
	                           : CURLUE_NO_HOST;
	free(url);
	if (result == CURLUE_OK && host_is_still_encoded(parsed))
		result = CURLUE_BAD_HOSTNAME;
	if (result != CURLUE_OK)
		return error_set(error, ERROR_USAGE, "the endpoint's URL makes no sense (%s)",
		                 libcurl.url_strerror(result));
	if (!scheme_end && is_on_loopback(parsed))
		libcurl.url_set(parsed, CURLUPART_SCHEME, "http", 0);
	return true;
}

static void trim_slashes(char *path)
{
	for (size_t length = strlen(path); length > 0 && path[length - 1] == '/'; length--)
		path[length - 1] = '\0';
}

/* What people copy is often the URL of some request to the endpoint. */
static void trim_route(char *path)
{
	static const char *const routes[] = {"/v1/sandbox", "/v1/openapi.json", "/v1/openapi",
	                                     "/v1", "/health"};
	char *inside_sandbox = strstr(path, "/v1/sandbox/");
	if (inside_sandbox)
		inside_sandbox[strlen("/v1/sandbox")] = '\0';
	trim_slashes(path);
	size_t length = strlen(path);
	for (size_t i = 0; i < COUNT_OF(routes); i++) {
		size_t route_length = strlen(routes[i]);
		if (length >= route_length &&
		    strcmp(path + length - route_length, routes[i]) == 0) {
			path[length - route_length] = '\0';
			break;
		}
	}
	trim_slashes(path);
}

static char *spell(CURLU *parsed)
{
	char *scheme = part_of(parsed, CURLUPART_SCHEME);
	char *host = part_of(parsed, CURLUPART_HOST);
	char *port = part_of(parsed, CURLUPART_PORT);
	char *path = part_of(parsed, CURLUPART_PATH);
	for (char *letter = host; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	trim_route(path);
	char *url = xasprintf("%s://%s%s%s%s", scheme, host, port[0] ? ":" : "", port, path);
	free(path);
	free(port);
	free(host);
	free(scheme);
	return url;
}

static bool check_for_secrets(CURLU *parsed, struct error *error)
{
	if (!has_part(parsed, CURLUPART_USER) && !has_part(parsed, CURLUPART_PASSWORD) &&
	    !has_part(parsed, CURLUPART_QUERY))
		return true;
	error_set(error, ERROR_USAGE,
	          "an endpoint's URL cannot have a user, a password or a query");
	return error_advise(error, "leave that part out: the key is given apart from the URL");
}

static char *normalize_command_url(struct span written, struct error *error)
{
	char *url = xstrndup(written.data, written.length);
	if (!span_starts_with(written, COMMAND_SCHEME) && url[written.length - 1] == '/' &&
	    url[written.length - 2] != '/')
		url[written.length - 1] = '\0';
	struct command_url parsed = {0};
	if (!command_url_parse(url, &parsed, error))
		xstrset(&url, NULL);
	command_url_finish(&parsed);
	return url;
}

static char *normalize_http_url(const char *text, struct error *error)
{
	if (!libcurl_load(error))
		return NULL;
	CURLU *parsed = libcurl.url();
	char *url = NULL;
	if (!parse(parsed, text, error))
		error_advise(error, "write it like https://sandboxes.example.workers.dev");
	else if (check_for_secrets(parsed, error))
		url = spell(parsed);
	libcurl.url_cleanup(parsed);
	return url;
}

char *address_normalize(const char *text, struct error *error)
{
	struct span written = without_wrapping(text);
	char *url = command_url_is(written.data) ? normalize_command_url(written, error)
	                                         : normalize_http_url(text, error);
	char *printable = url ? text_printable(url) : NULL;
	if (url && (strlen(url) > MAX_ADDRESS_LENGTH || !text_equals(url, printable))) {
		error_set(error, ERROR_USAGE, "an endpoint's URL must be text of at most %d bytes",
		          MAX_ADDRESS_LENGTH);
		xstrset(&url, NULL);
	}
	free(printable);
	return url;
}

bool address_takes_key(const char *url, struct error *error)
{
	return !command_url_is(url) ||
	       error_set(
		       error, ERROR_USAGE,
		       "that endpoint takes no key, headers or certificates: its own program logs in");
}

bool address_is_private(const char *url)
{
	struct error ignored;
	if (!libcurl_load(&ignored))
		return false;
	CURLU *parsed = libcurl.url();
	bool is_private = libcurl.url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
	                  (span_starts_with(span_of(url), "https://") || is_on_loopback(parsed));
	libcurl.url_cleanup(parsed);
	return is_private;
}
