#include "term/pictures/store.h"

#include <stdlib.h>
#include <string.h>

void picture_store_finish(struct picture_store *store)
{
	for (size_t i = 0; i < store->image_count; i++)
		image_release(store->images[i]);
	free(store->images);
	free(store->pictures);
	*store = (struct picture_store){0};
}

/* These two return the count if there is none. The newest are the likeliest. */
static size_t find_image(const struct picture_store *store, uint32_t id)
{
	for (size_t i = store->image_count; i-- > 0;) {
		if (store->images[i]->id == id)
			return i;
	}
	return store->image_count;
}

static size_t find_picture(const struct picture_store *store, uint32_t id)
{
	for (size_t i = store->picture_count; i-- > 0;) {
		if (store->pictures[i].id == id)
			return i;
	}
	return store->picture_count;
}

static void remove_image(struct picture_store *store, size_t index)
{
	store->bytes -= store->images[index]->length;
	image_release(store->images[index]);
	memmove(&store->images[index], &store->images[index + 1],
	        (--store->image_count - index) * sizeof(struct image *));
}

static void remove_picture(struct picture_store *store, size_t index)
{
	memmove(&store->pictures[index], &store->pictures[index + 1],
	        (--store->picture_count - index) * sizeof(*store->pictures));
}

void picture_store_add_image(struct picture_store *store, struct image *image)
{
	image_hold(image);
	size_t old = find_image(store, image->id);
	if (old < store->image_count)
		remove_image(store, old);
	while (store->image_count == STORE_MAX_IMAGES ||
	       store->bytes + image->length > STORE_MAX_BYTES)
		remove_image(store, 0);
	store->images =
		xreallocarray(store->images, store->image_count + 1, sizeof(struct image *));
	store->images[store->image_count++] = image;
	store->bytes += image->length;
}

uint32_t picture_store_add(struct picture_store *store, const struct picture *picture,
                           struct image *image)
{
	struct stored_picture added = {content_id(picture, sizeof(*picture)), *picture};
	picture_store_add_image(store, image);
	size_t old = find_picture(store, added.id);
	if (old < store->picture_count)
		remove_picture(store, old);
	else if (store->picture_count == STORE_MAX_PICTURES)
		remove_picture(store, 0);
	store->pictures = xreallocarray(store->pictures, store->picture_count + 1, sizeof(added));
	store->pictures[store->picture_count++] = added;
	return added.id;
}

void picture_store_copy(struct picture_store *store, const struct picture_store *source,
                        uint32_t id)
{
	const struct picture *picture = picture_store_picture(source, id);
	struct image *image = picture ? picture_store_image(source, picture->layout.image) : NULL;
	if (image)
		picture_store_add(store, picture, image);
}

void picture_store_copy_all(struct picture_store *store, const struct picture_store *source)
{
	for (size_t i = 0; i < source->image_count; i++)
		picture_store_add_image(store, source->images[i]);
	for (size_t i = 0; i < source->picture_count; i++)
		picture_store_copy(store, source, source->pictures[i].id);
}

struct image *picture_store_image(const struct picture_store *store, uint32_t id)
{
	size_t index = find_image(store, id);
	return index < store->image_count ? store->images[index] : NULL;
}

const struct picture *picture_store_picture(const struct picture_store *store, uint32_t id)
{
	size_t index = find_picture(store, id);
	return index < store->picture_count ? &store->pictures[index].picture : NULL;
}
