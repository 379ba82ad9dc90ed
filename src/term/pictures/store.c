#include "term/pictures/store.h"

#include <stdlib.h>
#include <string.h>

void picture_store_finish(struct picture_store *store)
{
	for (size_t i = 0; i < store->images.count; i++)
		image_release(store->images.entries[i].image);
	free(store->images.entries);
	free(store->pictures.entries);
	*store = (struct picture_store){0};
}

static int compare_id(const void *id, const void *entry)
{
	uint32_t wanted = *(const uint32_t *)id;
	uint32_t found = ((const struct store_entry *)entry)->id;
	return (wanted > found) - (wanted < found);
}

struct store_entry *store_table_find(const struct store_table *table, uint32_t id)
{
	if (table->count == 0)
		return NULL;
	return bsearch(&id, table->entries, table->count, sizeof(*table->entries), compare_id);
}

static struct store_entry *insert(struct store_table *table, struct store_entry entry)
{
	table->entries = xreallocarray(table->entries, table->count + 1, sizeof(entry));
	struct store_entry *place = &table->entries[table->count++];
	for (; place > table->entries && place[-1].id > entry.id; place--)
		place[0] = place[-1];
	*place = entry;
	return place;
}

static struct store_entry take_oldest(struct store_table *table)
{
	size_t oldest = 0;
	for (size_t i = 1; i < table->count; i++)
		oldest = table->entries[i].turn < table->entries[oldest].turn ? i : oldest;
	struct store_entry taken = table->entries[oldest];
	memmove(&table->entries[oldest], &table->entries[oldest + 1],
	        (--table->count - oldest) * sizeof(taken));
	return taken;
}

void picture_store_add_image(struct picture_store *store, struct image *image)
{
	struct store_entry *entry = store_table_find(&store->images, image->id);
	if (!entry) {
		store->bytes += image->length;
		while (store->images.count == STORE_MAX_ENTRIES || store->bytes > STORE_MAX_BYTES) {
			struct image *oldest = take_oldest(&store->images).image;
			store->bytes -= oldest->length;
			image_release(oldest);
		}
		entry = insert(&store->images,
		               (struct store_entry){image->id, .image = image_hold(image)});
	}
	entry->turn = ++store->turn;
}

uint32_t picture_store_add(struct picture_store *store, const struct picture *picture,
                           struct image *image)
{
	struct store_entry added = {content_id(picture, sizeof(*picture)), .picture = *picture};
	picture_store_add_image(store, image);
	struct store_entry *entry = store_table_find(&store->pictures, added.id);
	if (!entry && store->pictures.count == STORE_MAX_ENTRIES)
		take_oldest(&store->pictures);
	entry = entry ? entry : insert(&store->pictures, added);
	entry->turn = store->turn;
	return added.id;
}

void picture_store_copy(struct picture_store *store, const struct picture_store *source,
                        uint32_t id)
{
	struct image *image;
	const struct picture *picture = picture_store_picture(source, id, &image);
	if (picture)
		picture_store_add(store, picture, image);
}

void picture_store_copy_all(struct picture_store *store, const struct picture_store *source)
{
	for (size_t i = 0; i < source->images.count; i++)
		picture_store_add_image(store, source->images.entries[i].image);
	for (size_t i = 0; i < source->pictures.count; i++)
		picture_store_copy(store, source, source->pictures.entries[i].id);
}

struct image *picture_store_image(const struct picture_store *store, uint32_t id)
{
	const struct store_entry *entry = store_table_find(&store->images, id);
	return entry ? entry->image : NULL;
}

const struct picture *picture_store_picture(const struct picture_store *store, uint32_t id,
                                            struct image **image)
{
	const struct store_entry *entry = store_table_find(&store->pictures, id);
	*image = entry ? picture_store_image(store, entry->picture.layout.image) : NULL;
	/* Two images can be made to have one id, and then the layout may be for the other. */
	return *image && picture_layout_is_valid(&entry->picture.layout, *image) ? &entry->picture
	                                                                         : NULL;
}
