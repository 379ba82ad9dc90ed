#include "client/share/routes.h"

#include <sodium.h>
#include <string.h>

#include "base/clock.h"
#include "client/share/page.h"
#include "proto/json.h"
#include "server/feed_socket.h"

#define ROOT "/share/"

static void reply_json(struct exchange *exchange, int status, json_t *value)
{
	struct buffer body = {0};
	json_append_and_release(&body, value);
	exchange_add_header(exchange, "cache-control", "no-store");
	exchange_reply(exchange, status, "application/json", buffer_span(&body));
	buffer_finish(&body);
}

static void refuse(struct exchange *exchange, int status, const char *code, const char *text)
{
	reply_json(exchange, status, json_pack("{ssss}", "error", text, "code", code));
}

/* Whether `token` follows `marker` in `header`, up to the end of that item. */
static bool carries(const char *header, const char *marker, const char *token)
{
	const char *at = header ? strstr(header, marker) : NULL;
	if (!at)
		return false;
	at += strlen(marker);
	size_t length = strcspn(at, ", ");
	return length == strlen(token) && sodium_memcmp(at, token, length) == 0;
}

static bool has_token(const struct share_grant *grant, struct exchange *exchange)
{
	const char *bearer = exchange_header(exchange, "authorization");
	const char *protocols = exchange_header(exchange, "sec-websocket-protocol");
	return carries(bearer, "Bearer ", grant->token) ||
	       carries(protocols, "token.", grant->token);
}

static void open_socket(const struct share_routes *routes, struct exchange *exchange)
{
	struct error error;
	if (!exchange_wants_channel(exchange))
		refuse(exchange, 400, "invalid_request", "WebSocket upgrade required");
	else if (!feed_socket_open_viewer(exchange, routes->feed, routes->grant.write, &error))
		refuse(exchange, 400, "invalid_request", error.cause);
}

/* A browser carries the part after # along, and the page explains if there is none. */
static void redirect_to_page(struct exchange *exchange)
{
	exchange_add_header(exchange, "location", ROOT);
	exchange_reply(exchange, 302, "text/plain", span_of(ROOT));
}

void share_routes_handle(void *context, struct exchange *exchange)
{
	const struct share_routes *routes = context;
	const char *path = exchange_path(exchange);
	bool wants_socket = strcmp(path, ROOT "socket") == 0;
	uint64_t now_ms = clock_wall_ms();
	if (strcmp(path, "/") == 0 || strcmp(path, "/share") == 0)
		redirect_to_page(exchange);
	else if (strcmp(exchange_method(exchange), "GET") != 0 ||
	         !span_starts_with(span_of(path), ROOT))
		exchange_reply(exchange, 404, "text/plain", span_of("404 Not Found"));
	else if (!wants_socket && strcmp(path, ROOT "session") != 0)
		page_serve(routes->page, exchange, path + strlen(ROOT));
	else if (!has_token(&routes->grant, exchange))
		refuse(exchange, 401, "unauthorized", "This link is mistyped, or is not whole");
	else if (now_ms >= routes->grant.expires_ms)
		refuse(exchange, 401, "expired", "This link has expired");
	else if (routes->closing)
		refuse(exchange, 401, "revoked", "This link was revoked");
	else if (routes->link_down)
		refuse(exchange, 503, "unavailable", "The relay cannot reach the session");
	else if (wants_socket)
		open_socket(routes, exchange);
	else
		reply_json(exchange, 200,
		           json_pack("{sosbsI}", "name", json_lossy_string(routes->grant.name),
		                     "write", routes->grant.write, "expiresIn",
		                     (json_int_t)(routes->grant.expires_ms - now_ms)));
}
