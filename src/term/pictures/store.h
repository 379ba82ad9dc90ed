/*
 * Pictures by the ids that cells hold, and their images. When it is full, what was added longest
 * ago is forgotten, and its cells are then blank. Ids are hashes, so all stores agree on them.
 */
#pragma once

#include "term/pictures/picture.h"

enum {
	STORE_MAX_BYTES = 32 << 20,
	STORE_MAX_IMAGES = 1024,
	STORE_MAX_PICTURES = 1024,
};

struct stored_picture {
	uint32_t id;
	struct picture picture;
};

/* Zero-filled, it is empty and ready. Both lists have the oldest first. */
struct picture_store {
	struct image **images;
	struct stored_picture *pictures;
	size_t image_count, picture_count;
	size_t bytes;
};

/* Forgets everything, and leaves it ready. */
void picture_store_finish(struct picture_store *store);

/* The store holds the image. */
void picture_store_add_image(struct picture_store *store, struct image *image);
/* Adds a picture with its image, and returns its id. */
uint32_t picture_store_add(struct picture_store *store, const struct picture *picture,
                           struct image *image);
/* Adds one picture of `source`, if it has it; or all that it has. No pixels are copied. */
void picture_store_copy(struct picture_store *store, const struct picture_store *source,
                        uint32_t id);
void picture_store_copy_all(struct picture_store *store, const struct picture_store *source);

/* Borrowed until the next addition; NULL if there is none. A picture may outlive its image. */
struct image *picture_store_image(const struct picture_store *store, uint32_t id);
const struct picture *picture_store_picture(const struct picture_store *store, uint32_t id);
