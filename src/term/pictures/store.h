/*
 * Pictures by the ids that cells hold, and their images. When it is full, what was added longest
 * ago is forgotten, and its cells are then blank. Ids are hashes, so all stores agree on them.
 */
#pragma once

#include "term/pictures/picture.h"

enum {
	STORE_MAX_BYTES = 32 << 20,
	STORE_MAX_ENTRIES = 1024, /* in each table */
};

struct store_entry {
	uint32_t id;
	uint64_t turn; /* when it was last added */
	union {
		struct image *image;
		struct picture picture;
	};
};

/* In the order of their ids, since a screen may need a look-up for each cell. */
struct store_table {
	struct store_entry *entries;
	size_t count;
};

/* Zero-filled, it is empty and ready. */
struct picture_store {
	struct store_table images, pictures;
	size_t bytes;
	uint64_t turn;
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

/* Borrowed until the next addition; NULL if there is none. A picture comes with its image. */
struct image *picture_store_image(const struct picture_store *store, uint32_t id);
const struct picture *picture_store_picture(const struct picture_store *store, uint32_t id,
                                            struct image **image);
/* NULL if there is none. */
struct store_entry *store_table_find(const struct store_table *table, uint32_t id);
