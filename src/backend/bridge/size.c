#include "backend/bridge/size.h"

#include "backend/bridge/helper.h"

/* It ends within the hour, so that a client that was killed does not leave it for good. */
static const char script[] =
	"need stty; last= turns=0\n"
	"while [ $((turns += 1)) -le 3600 ]; do\n"
	"  size=$(stty size <\"/proc/$1/fd/0\" || stty size <\"/proc/$1/fd/2\") 2>/dev/null ||\n"
	"    fail $NOT_FOUND 'the size of the terminal cannot be read'\n"
	"  [ \"$size\" = \"$last\" ] || echo \"$size\"\n"
	"  last=$size; sleep 1\n"
	"done";

void size_watch_by_helper(struct call *call, struct job *session)
{
	const char *arguments[] = {route_format(call, "%d", session->pid), NULL};
	struct helper_request request = {.script = script,
	                                 .arguments = arguments,
	                                 .patient = true,
	                                 .data = call_deliver_data};
	helper_run(call, &request, helper_ends_call);
}
