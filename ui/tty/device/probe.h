/*
 * Asking the outer terminal about itself. Nothing waits for the answers: they are read among the
 * keys. Every batch of questions ends in a fence, a question that all terminals answer, so that it
 * is known when no reply is left to land at the user's shell.
 */
#pragma once

#include "tty/capabilities.h"
#include "tty/device/graphics.h"

struct probe {
	struct capabilities *capabilities;
	struct outer_palette palette;
	struct graphics_support graphics;
	int open_fences;
	bool answers;      /* it has answered a fence before */
	uint64_t asked_ms; /* when the last fence was sent */
	unsigned news;     /* gathered until the fence */
};

enum probe_news {
	NEWS_PALETTE = 1 << 0,
	NEWS_CAPABILITIES = 1 << 1,
	NEWS_COLORS_STALE = 1 << 2, /* the terminal changed between light and dark: ask again */
	NEWS_FENCE = 1 << 3,        /* all that was asked before it has been answered */
};

/* `capabilities` is borrowed, and added to as replies come. */
void probe_init(struct probe *probe, struct capabilities *capabilities);
/* Each adds to `out`. Some terminals print what they do not know, so paint over it afterwards. */
void probe_ask_features(struct probe *probe, struct buffer *out);
void probe_ask_colors(struct probe *probe, struct buffer *out);
void probe_fence(struct probe *probe, struct buffer *out);

/* Returns a mask of probe_news. */
unsigned probe_read_reply(struct probe *probe, struct span reply);
/* Blocks, briefly, to take from stdin the replies that are still due, and nothing after them. */
void probe_await_replies(struct probe *probe);
