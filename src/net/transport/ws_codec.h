/*
 * The WebSocket handshake and frames, by libwebsockets, over a unix socket. All that has to know
 * that library's ways is here.
 */
#pragma once

#include "base/buffer.h"
#include "net/transport/destination.h"

struct ws_codec;

enum frame_kind {
	FRAME_KIND_TEXT,
	FRAME_KIND_BINARY,
	FRAME_KIND_PING,
};

/* Any of them may destroy the scope. None runs from inside a call of this header. */
struct ws_codec_callbacks {
	void (*opened)(void *context);
	void (*piece)(void *context, enum frame_kind kind, struct span bytes, bool last);
	void (*pong)(void *context, struct span payload);
	/* Some time after ws_codec_busy was true, it no longer is. */
	void (*writable)(void *context);
	/* These three can each be the first to tell of the end. `ended` always comes. */
	void (*refused)(void *context, int status, uint64_t retry_after_ms);
	void (*close_frame)(void *context, int code, struct span reason);
	void (*ended)(void *context);
};

/* It lives as long as the scope, and `destination` must too. A leading "@" marks an abstract
 * address. */
struct ws_codec *ws_codec_open(struct scope *scope, const struct destination *destination,
                               const char *address, const struct ws_codec_callbacks *callbacks,
                               void *context, struct error *error);

/* Whether part of the last frame still waits for the kernel, or the connection is not open. */
bool ws_codec_busy(const struct ws_codec *codec);
/* Sends one frame. Not while it is busy. */
void ws_codec_send(struct ws_codec *codec, enum frame_kind kind, struct span payload);
/* What was read already is still delivered. */
void ws_codec_set_reading(struct ws_codec *codec, bool reading);
