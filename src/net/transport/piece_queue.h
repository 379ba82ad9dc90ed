/* WebSocket messages, or pieces of them, waiting their turn. */
#pragma once

#include "net/transport/ws_codec.h"

struct piece {
	struct piece *next;
	enum frame_kind kind;
	bool last;
	size_t length;
	char bytes[];
};

/* Zero-filled is empty. */
struct piece_queue {
	struct piece *oldest, *newest;
	size_t bytes;
};

void piece_queue_finish(struct piece_queue *queue);
bool piece_queue_empty(const struct piece_queue *queue);
void piece_queue_push(struct piece_queue *queue, enum frame_kind kind, struct span bytes,
                      bool last);
/* The oldest, for the caller to destroy, or NULL. */
struct piece *piece_queue_pop(struct piece_queue *queue);

struct span piece_bytes(const struct piece *piece);
void piece_destroy(struct piece *piece);
