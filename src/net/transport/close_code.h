/* The codes of WebSocket close frames that we act on. */
#pragma once

enum {
	WEBSOCKET_CLOSE_NORMAL = 1000,
	WEBSOCKET_CLOSE_NO_CODE = 1005,
};
