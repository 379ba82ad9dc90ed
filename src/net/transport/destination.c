#include "net/transport/destination.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/log.h"
#include "base/units.h"
#include "base/version.h"
#include "loop/descriptor.h"
#include "net/transport/libcurl.h"

/* A URL's parts, as libcurl allocates them. All but the scheme, host and path may be NULL. */
struct url_parts {
	char *scheme, *user, *host, *port, *path, *query;
};

static void url_parts_finish(struct url_parts *parts)
{
	char *all[] = {parts->scheme, parts->user, parts->host,
	               parts->port,   parts->path, parts->query};
	for (size_t i = 0; i < COUNT_OF(all); i++)
		libcurl.free(all[i]);
}

static bool url_split(const char *text, struct url_parts *parts)
{
	CURLU *url = libcurl.url();
	bool valid =
		libcurl.url_set(url, CURLUPART_URL, text, CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
	*parts = (struct url_parts){0};
	if (valid) {
		libcurl.url_get(url, CURLUPART_SCHEME, &parts->scheme, 0);
		libcurl.url_get(url, CURLUPART_USER, &parts->user, 0);
		libcurl.url_get(url, CURLUPART_HOST, &parts->host, 0);
		libcurl.url_get(url, CURLUPART_PORT, &parts->port, 0);
		libcurl.url_get(url, CURLUPART_PATH, &parts->path, 0);
		libcurl.url_get(url, CURLUPART_QUERY, &parts->query, 0);
	}
	libcurl.url_cleanup(url);
	return parts->scheme && parts->host && parts->path;
}

static const char *http_scheme(const char *scheme)
{
	if (strcasecmp(scheme, "http") == 0 || strcasecmp(scheme, "ws") == 0)
		return "http";
	if (strcasecmp(scheme, "https") == 0 || strcasecmp(scheme, "wss") == 0)
		return "https";
	return NULL;
}

/* libcurl itself resolves localhost, and every name below it, to loopback. */
static bool host_is_loopback(const char *host)
{
	struct in_addr address;
	if (inet_pton(AF_INET, host, &address) == 1)
		return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
	const char *dot = strrchr(host, '.');
	return strcasecmp(dot ? dot + 1 : host, "localhost") == 0 || strcmp(host, "[::1]") == 0;
}

static const char *keep(struct scope *scope, char *text)
{
	scope_on_destroy(scope, free, text);
	return text;
}

static char *join_target(const struct url_parts *parts, const char *path)
{
	struct buffer target = {0};
	buffer_append_text(&target, parts->path);
	while (path[0] && target.length > 0 && target.data[target.length - 1] == '/')
		buffer_truncate(&target, target.length - 1);
	buffer_append_text(&target, path);
	if (parts->query)
		buffer_printf(&target, "%c%s", strchr(path, '?') ? '&' : '?', parts->query);
	return buffer_take(&target);
}

static bool has_control(const char *text)
{
	for (; *text; text++)
		if (((unsigned char)*text < ' ' && *text != '\t') || *text == 0x7f)
			return true;
	return false;
}

/* Messages leave the URL out: a link may hold a token. */
static bool set_url(struct destination *destination, struct scope *scope,
                    const struct url_parts *parts, const char *path, struct error *error)
{
	const char *scheme = http_scheme(parts->scheme);
	if (!scheme)
		return error_set(error, ERROR_USAGE,
		                 "the URL must be http, https, ws or wss, not %s", parts->scheme);
	if (parts->user)
		return error_set(error, ERROR_USAGE, "the URL must not hold a user or a password");

	log_mask(parts->query);
	destination->authority =
		keep(scope, xasprintf("%s%s%s", parts->host, parts->port ? ":" : "",
	                              parts->port ? parts->port : ""));
	destination->target = keep(scope, join_target(parts, path));
	destination->url = keep(
		scope, xasprintf("%s://%s%s", scheme, destination->authority, destination->target));
	destination->label = destination->authority;
	destination->loopback = host_is_loopback(parts->host);
	return true;
}

static bool parse_url(struct destination *destination, struct scope *scope, const char *url,
                      const char *path, struct error *error)
{
	if (!libcurl_load(error))
		return false;
	struct url_parts parts;
	bool done = url_split(url, &parts) ? set_url(destination, scope, &parts, path, error)
	                                   : error_set(error, ERROR_USAGE, "the URL is not valid");
	url_parts_finish(&parts);
	return done;
}

/* A socket address holds about 100 bytes. A longer path is reached through a descriptor. */
static bool set_socket(struct destination *destination, struct scope *scope, const char *path,
                       const char *target, struct error *error)
{
	destination->authority = "localhost";
	destination->url = destination->target = scope_strdup(scope, target[0] ? target : "/");
	destination->label = destination->socket_path = scope_strdup(scope, path);
	if (strlen(path) < sizeof(((struct sockaddr_un *)NULL)->sun_path))
		return true;
	int fd;
	char *alias = host_shorten_path(path, &fd);
	if (!alias)
		return error_set(error, ERROR_NETWORK, "cannot connect to %s: %s", path,
		                 strerror(errno));
	descriptor_own(scope, fd);
	destination->socket_path = keep(scope, alias);
	return true;
}

static bool add_headers(struct destination *destination, const char *const *headers, bool secret,
                        struct error *error)
{
	for (; headers && *headers; headers++) {
		size_t name_length = strcspn(*headers, ": \t");
		if (name_length == 0 || (*headers)[name_length] != ':' || has_control(*headers))
			return error_set(error, ERROR_USAGE,
			                 "a header is not one line of the form \"Name: value\"");
		const char *value = *headers + name_length + 1;
		if (secret)
			log_mask(value + strspn(value, " \t"));
		strv_push(&destination->headers, *headers);
	}
	return true;
}

static bool add_key(struct destination *destination, const char *key, struct error *error)
{
	if (!key || !key[0])
		return true;
	if (has_control(key))
		return error_set(error, ERROR_USAGE, "the key holds a control character");
	log_mask(key);
	strv_pushf(&destination->headers, "Authorization: Bearer %s", key);
	return true;
}

static void release(void *context)
{
	struct destination *destination = context;
	for (size_t i = 0; i < destination->headers.count; i++)
		sodium_memzero(destination->headers.items[i],
		               strlen(destination->headers.items[i]));
	strv_finish(&destination->headers);
}

struct destination *destination_create(struct scope *scope, const struct origin *origin,
                                       const char *path, const char *const *headers,
                                       struct error *error)
{
	struct destination *destination = scope_alloc(scope, sizeof(*destination));
	scope_on_destroy(scope, release, destination);
	destination->ca_file = scope_strdup(scope, origin->ca_file);
	strv_push(&destination->headers, "User-Agent: dunemux/" DUNEMUX_VERSION);

	path = path ? path : "";
	if (has_control(path) || strpbrk(path, " \t#")) {
		error_set(error, ERROR_USAGE, "the path of the request is not encoded");
		return NULL;
	}
	bool valid =
		(origin->kind != ORIGIN_URL
	                 ? set_socket(destination, scope, origin->socket_path, path, error)
	                 : parse_url(destination, scope, origin->url, path, error)) &&
		add_key(destination, origin->key, error) &&
		add_headers(destination, origin->headers, origin->kind != ORIGIN_COMMAND, error) &&
		add_headers(destination, headers, false, error);
	if (origin->kind == ORIGIN_COMMAND)
		destination->label = scope_strdup(scope, origin->label);
	return valid ? destination : NULL;
}

int destination_connect(const struct destination *destination, struct error *error)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	strncpy(address.sun_path, destination->socket_path, sizeof(address.sun_path) - 1);
	int fd = host_socket(AF_UNIX, SOCK_STREAM);
	if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof(address)) == 0)
		return fd;
	error_set(error, ERROR_NETWORK, "cannot connect to %s: %s", destination->label,
	          strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

bool http_method_has_body(const char *method, struct span body)
{
	return body.length > 0 || strcmp(method, "POST") == 0 || strcmp(method, "PUT") == 0;
}

uint64_t retry_after_parse(const char *value)
{
	if (!value)
		return 0;
	uint64_t seconds;
	if (parse_number(span_trim(span_of(value)), UINT32_MAX, &seconds))
		return seconds * 1000;
	time_t date = libcurl_load(&(struct error){0}) ? libcurl.getdate(value, NULL) : 0;
	uint64_t now = clock_wall_ms();
	return date > 0 && (uint64_t)date * 1000 > now ? (uint64_t)date * 1000 - now : 0;
}
