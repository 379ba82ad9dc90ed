/* A share link, BASE/share/#TOKEN: the extended stream on one session, with the token as the key.
 */
#include "backend/drivers/socket/link.h"
#include "backend/wire/links.h"

static void end_refused(struct call *call, int status)
{
	struct error error;
	if (status == 410)
		error_set(&error, ERROR_NOT_FOUND, "the shared session is over");
	else
		error_set(&error, ERROR_DENIED,
		          "the link has expired, was revoked, or is not whole");
	error_advise(&error, "ask whoever shared it for a new one");
	call_end(call, &error);
}

static bool explain_end(struct link *link, const struct websocket_end *end)
{
	if (end->status == 503 && end->retry_after_ms == 0) {
		call_fail(link->call, ERROR_BUSY,
		          "the link's server cannot reach the session, or is full");
		return true;
	}
	bool refused = end->status == 401 || end->status == 410 || end->code == CLOSE_POLICY;
	if (refused)
		end_refused(link->call, end->status);
	return refused;
}

static void open_link(struct link *link)
{
	static const struct terminal_route route = {"/socket", explain_end};
	terminal_link_open(link, &route);
}

const struct link_operations share_link_operations = {
	.open = open_link,
	.close = terminal_link_close,
	.send = link_socket_send,
	.pause = link_socket_pause,
};
