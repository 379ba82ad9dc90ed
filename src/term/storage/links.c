#include "term/storage/links.h"

#include <stdlib.h>

#include "base/encoding.h"
#include "term/model/style.h"

enum {
	URI_MAX_LENGTH = 8192,
	MAX_LINKS = 65536,
	MAX_SIZE = 4 << 20,
	ID_COUNT = (1 << LINK_ID_BITS) - 1,
};

static size_t link_count(const struct links *links)
{
	return links->uris.length / sizeof(char *);
}

static char *uri_at(const struct links *links, size_t index)
{
	return ((char **)(void *)links->uris.data)[index];
}

static void forget_oldest(struct links *links)
{
	links->size -= strlen(uri_at(links, 0));
	free(uri_at(links, 0));
	buffer_consume(&links->uris, sizeof(char *));
	links->forgotten++;
}

void links_init_copy(struct links *links, const struct links *source)
{
	*links = (struct links){.forgotten = source->forgotten, .size = source->size};
	for (size_t i = 0; i < link_count(source); i++) {
		char *uri = xstrdup(uri_at(source, i));
		buffer_append(&links->uris, &uri, sizeof(uri));
	}
}

void links_finish(struct links *links)
{
	while (link_count(links) > 0)
		forget_oldest(links);
	buffer_finish(&links->uris);
}

static uint32_t *recent_slot(struct links *links, const char *uri)
{
	uint32_t hash = 0;
	for (; *uri; uri++)
		hash = hash * 31 + (unsigned char)*uri;
	return &links->recent[hash % LINK_RECENT_SLOTS];
}

/* Takes `uri` over. */
static uint32_t add_new(struct links *links, char *uri)
{
	while (link_count(links) >= MAX_LINKS || links->size > MAX_SIZE)
		forget_oldest(links);
	uint32_t id = (links->forgotten + link_count(links)) % ID_COUNT + 1;
	buffer_append(&links->uris, &uri, sizeof(uri));
	links->size += strlen(uri);
	return id;
}

uint32_t links_add(struct links *links, struct span uri)
{
	if (uri.length > URI_MAX_LENGTH)
		return 0;
	struct buffer text = {0};
	percent_encode(&text, uri, "!\"#$%&'()*+,/:;<=>?@[\\]^`{|}");
	uint32_t id = 0;
	if (text.length > 0 && text.length <= URI_MAX_LENGTH) {
		uint32_t *recent = recent_slot(links, text.data);
		const char *known = links_get(links, *recent);
		if (!known || strcmp(known, text.data) != 0)
			*recent = add_new(links, xstrdup(text.data));
		id = *recent;
	}
	buffer_finish(&text);
	return id;
}

const char *links_get(const struct links *links, uint32_t id)
{
	size_t index = (id - 1 + ID_COUNT - links->forgotten % ID_COUNT) % ID_COUNT;
	return id != 0 && index < link_count(links) ? uri_at(links, index) : NULL;
}
