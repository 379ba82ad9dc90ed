#include "gateway/outside/proxy.h"

#include <errno.h>
#include <http_parser.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/files.h"
#include "base/text.h"
#include "base/units.h"
#include "gateway/outside/private_ranges.h"

enum {
	DEFAULT_PROXY_PORT = 1080, /* as in curl */
	MOST_PREFIX_BITS = 32,
};

const char *const proxy_variables[] = {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY",
                                       "no_proxy",   "NO_PROXY",   NULL};

static const char *variable(const char *lower, const char *upper)
{
	const char *value = getenv(lower);
	if (!value || !value[0])
		value = getenv(upper);
	return value ? value : "";
}

/* `entry` is like 10.0.0.0/8. */
static bool range_covers(char *entry, const char *host)
{
	const char *first = strsep(&entry, "/");
	uint64_t bits;
	struct sockaddr_in address = {AF_INET};
	struct address_range wanted = address_range_parse(host, MOST_PREFIX_BITS);
	if (!IN6_IS_ADDR_V4MAPPED(&wanted.first) ||
	    !parse_number(span_of(entry), MOST_PREFIX_BITS, &bits))
		return false;
	address.sin_addr.s_addr = wanted.first.s6_addr32[3];
	struct address_range range = address_range_parse(first, (int)bits);
	return address_ranges_hold(&(struct address_ranges){&range, 1},
	                           (struct sockaddr *)&address);
}

static bool entry_covers(char *entry, const char *host, int port)
{
	struct host_rule rule;
	struct error ignored;
	if (strchr(entry, '/'))
		return range_covers(entry, host);
	if (text_equals(entry, "*"))
		return true;
	if (!host_rule_parse(entry + strspn(entry, "*."), &rule, &ignored) ||
	    (rule.port && rule.port != port))
		return false;
	size_t length = strlen(host), tail = strlen(rule.host);
	return length >= tail && text_equals(host + length - tail, rule.host) &&
	       (length == tail || host[length - tail - 1] == '.');
}

static bool is_exempt(const char *host, int port)
{
	char *entries = xstrdup(variable("no_proxy", "NO_PROXY")), *rest = entries;
	bool exempt = false;
	for (char *entry; !exempt && (entry = strsep(&rest, ", "));)
		exempt = entry_covers(entry, host, port);
	free(entries);
	return exempt;
}

static struct span url_part(const char *url, const struct http_parser_url *parts, int field)
{
	return (struct span){url + parts->field_data[field].off, parts->field_data[field].len};
}

static void set_authorization(struct proxy *proxy, struct span user)
{
	struct buffer plain = {0}, encoded = {0};
	percent_decode(&plain, user);
	if (!strchr(buffer_text(&plain), ':'))
		buffer_append_byte(&plain, ':');
	base64_encode(&encoded, buffer_span(&plain));
	snprintf(proxy->authorization, sizeof(proxy->authorization),
	         "Proxy-Authorization: Basic %.990s\r\n", buffer_text(&encoded));
	buffer_finish(&plain);
	buffer_finish(&encoded);
}

static bool parse_url(const char *url, struct proxy *proxy)
{
	struct http_parser_url parts = {0};
	if (strncasecmp(url, "http://", strlen("http://")) != 0 ||
	    http_parser_parse_url(url, strlen(url), false, &parts) != 0)
		return false;
	struct span host = url_part(url, &parts, UF_HOST);
	snprintf(proxy->host, sizeof(proxy->host), "%.*s", (int)host.length, host.data);
	proxy->port = parts.port ? parts.port : DEFAULT_PROXY_PORT;
	if (parts.field_set & 1 << UF_USERINFO)
		set_authorization(proxy, url_part(url, &parts, UF_USERINFO));
	return true;
}

bool proxy_choose(const char *host, int port, struct proxy *proxy, struct error *error)
{
	*proxy = (struct proxy){0};
	const char *name = port == HTTP_PORT ? "http_proxy" : "https_proxy";
	const char *value = variable(name, port == HTTP_PORT ? "HTTP_PROXY" : "HTTPS_PROXY");
	if (!value[0] || is_exempt(host, port))
		return true;
	char *url = xasprintf("%s%s", strstr(value, "://") ? "" : "http://", value);
	bool usable = parse_url(url, proxy);
	free(url);
	return usable ||
	       error_set(error, ERROR_UNSUPPORTED, "%s is not of the form http://HOST:PORT", name);
}

static int stop_after_headers(http_parser *parser)
{
	*(bool *)parser->data = true;
	return 1;
}

bool proxy_tunnel(const struct proxy *proxy, int fd, const char *host, int port,
                  struct error *error)
{
	struct host_text where = host_and_port(host, port);
	char *request = xasprintf("CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", where.text,
	                          where.text, proxy->authorization);
	bool sound = write_all(fd, span_of(request)), answered = false;
	free(request);

	static const http_parser_settings settings = {.on_headers_complete = stop_after_headers};
	http_parser parser = {.data = &answered};
	http_parser_init(&parser, HTTP_RESPONSE);
	/* A byte at a time: what follows the headers is the host's, such as ssh's greeting. */
	for (char byte; sound && !answered;)
		sound = TEMP_FAILURE_RETRY(read(fd, &byte, 1)) == 1 &&
		        http_parser_execute(&parser, &settings, &byte, 1) == 1;
	if (!answered)
		return error_set(error, ERROR_NETWORK, "the proxy %s gave no answer", proxy->host);
	return parser.status_code / 100 == 2 ||
	       error_set(error, ERROR_NETWORK, "the proxy %s answered %u", proxy->host,
	                 parser.status_code);
}
