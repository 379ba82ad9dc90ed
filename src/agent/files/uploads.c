#include "agent/files/uploads.h"

#include <stdlib.h>

#include "base/text.h"

static void clear_slot(struct upload_digest *slot)
{
	if (slot->digest)
		digest_destroy(slot->digest);
	free(slot->path);
	*slot = (struct upload_digest){0};
}

void uploads_finish(struct uploads *uploads)
{
	for (size_t i = 0; i < UPLOADS_REMEMBERED; i++)
		clear_slot(&uploads->slots[i]);
}

static struct upload_digest *find_slot(struct uploads *uploads, const char *path)
{
	for (size_t i = 0; i < UPLOADS_REMEMBERED; i++) {
		if (text_equals(uploads->slots[i].path, path))
			return &uploads->slots[i];
	}
	return NULL;
}

void uploads_forget(struct uploads *uploads, const char *path)
{
	struct upload_digest *slot = find_slot(uploads, path);
	if (slot)
		clear_slot(slot);
}

void uploads_note(struct uploads *uploads, const char *path, uint64_t offset, struct span bytes)
{
	struct upload_digest *slot = find_slot(uploads, path);
	if (slot && offset < slot->length) {
		clear_slot(slot);
		slot = NULL;
	}
	if (!slot && offset == 0) {
		slot = &uploads->slots[uploads->next_slot++ % UPLOADS_REMEMBERED];
		clear_slot(slot);
		*slot = (struct upload_digest){xstrdup(path), digest_create()};
	}
	if (slot && offset == slot->length) {
		digest_add(slot->digest, bytes);
		slot->length += bytes.length;
	}
}

struct digest *uploads_take(struct uploads *uploads, const char *path, uint64_t *length)
{
	struct upload_digest *slot = find_slot(uploads, path);
	*length = slot ? slot->length : 0;
	if (!slot)
		return digest_create();
	struct digest *digest = slot->digest;
	slot->digest = NULL;
	clear_slot(slot);
	return digest;
}
