/* A share link, BASE/share/#TOKEN: the extended stream on one session, with the token as the key.
 */
#include "backend/socket/link.h"
#include "backend/wire/links.h"
#include "backend/wire/request.h"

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
	bool refused = end->status == 401 || end->status == 410 || end->code == CLOSE_POLICY;
	if (refused)
		end_refused(link->call, end->status);
	return refused;
}

static void on_grant(struct call *call, const struct reply *reply)
{
	static const struct socket_route route = {"/socket", explain_end};
	if (reply->status == 401 || reply->status == 410) {
		end_refused(call, reply->status);
	} else if (reply->error) {
		call_end(call, reply->error);
	} else {
		call->link->options.read_only |= !json_get_flag(reply->json, "write");
		socket_link_open(call->link, &route);
	}
}

/* The socket drops a viewer's input without a word, so we ask first whether we may type. */
static void open_link(struct link *link)
{
	struct request request = {.route = "/session", .from_root = true, .may_fail = true};
	request_send(link->call, &request, on_grant);
}

const struct link_operations share_link_operations = {
	.open = open_link,
	.close = socket_link_close,
	.send = conduit_send,
	.unsent = conduit_unsent,
	.pause = conduit_pause,
};
