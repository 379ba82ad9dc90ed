#include "net/transport/piece_queue.h"

#include <stdlib.h>
#include <string.h>

void piece_queue_finish(struct piece_queue *queue)
{
	while (queue->oldest)
		piece_destroy(piece_queue_pop(queue));
}

bool piece_queue_empty(const struct piece_queue *queue)
{
	return !queue->oldest;
}

void piece_queue_push(struct piece_queue *queue, enum frame_kind kind, struct span bytes, bool last)
{
	struct piece *piece = xmalloc(sizeof(*piece) + bytes.length);
	*piece = (struct piece){.kind = kind, .last = last, .length = bytes.length};
	if (bytes.length > 0)
		memcpy(piece->bytes, bytes.data, bytes.length);
	if (queue->oldest)
		queue->newest->next = piece;
	else
		queue->oldest = piece;
	queue->newest = piece;
	queue->bytes += bytes.length;
}

struct piece *piece_queue_pop(struct piece_queue *queue)
{
	struct piece *piece = queue->oldest;
	if (piece) {
		queue->oldest = piece->next;
		queue->bytes -= piece->length;
	}
	return piece;
}

struct span piece_bytes(const struct piece *piece)
{
	return (struct span){piece->bytes, piece->length};
}

void piece_destroy(struct piece *piece)
{
	free(piece);
}
