/*
 * How `dunemux do` reaches a TUI. Each TUI listens on a socket in the runtime folder, which no
 * isolated sandbox is shown. Both sides send JSON objects, one a line:
 *
 *	TUI  {"used": MS}                  when it last had input, by the monotonic clock
 *	do   {"line": TEXT, "folder": PATH}
 *	TUI  {"output": TEXT, "kind": ERROR_KIND, "cause": TEXT, "next": TEXT}
 */
#pragma once

#define CONTROL_SOCKET_PREFIX "tui-"

enum {
	CONTROL_MESSAGE_LIMIT = 1 << 20
};
