#include "tty/pictures/gallery.h"

#include <stdlib.h>

#include "base/digest.h"
#include "base/log.h"
#include "loop/work.h"
#include "term/pictures/placeholder.h"

enum {
	MAX_ENTRIES = 256,
	MAX_PIXELS = 32 << 20,
	/* A picture with more is drawn in blocks. */
	MAX_PIXELS_EACH = 16 << 20,
};

struct gallery_entry {
	uint32_t id;    /* of the picture */
	int row, col;   /* where it was last wanted */
	uint64_t frame; /* in which it was last used */
	bool sent;
	struct rendition rendition;
};

struct rendition_job {
	struct gallery_entry entry;
	struct image *image;
	bool made;
	struct error error;
};

struct gallery {
	struct scope *scope;
	bool is_busy;
	scope_callback ready;
	void *context;
	struct picture_settings settings;
	struct gallery_entry entries[MAX_ENTRIES];
	size_t count;
	uint64_t frame;
	uint32_t last_number;
	/* Of the pictures that this frame lacks, the first after the one that was made last. */
	struct gallery_entry wanted;
	struct gallery_entry last_made;
	bool is_stale; /* the job was started under other settings */
};

static void release(void *context)
{
	struct gallery *gallery = context;
	for (size_t i = 0; i < gallery->count; i++)
		rendition_finish(&gallery->entries[i].rendition);
}

struct gallery *gallery_create(struct scope *scope, scope_callback ready, void *context)
{
	struct gallery *gallery = scope_alloc(scope, sizeof(*gallery));
	gallery->scope = scope;
	gallery->ready = ready;
	gallery->context = context;
	/* Under tmux, other programs number their images in the same terminal. */
	char digits[7];
	random_hex(digits, sizeof(digits));
	gallery->last_number = (uint32_t)strtoul(digits, NULL, 16);
	scope_on_destroy(scope, release, gallery);
	return gallery;
}

static void evict(struct gallery *gallery, struct gallery_entry *entry, struct buffer *out)
{
	if (entry->sent)
		rendition_unsend(&entry->rendition, out);
	rendition_finish(&entry->rendition);
	*entry = gallery->entries[--gallery->count];
}

void gallery_begin_frame(struct gallery *gallery, const struct picture_settings *settings,
                         struct buffer *out)
{
	gallery->frame++;
	gallery->wanted.id = 0;
	if (memcmp(settings, &gallery->settings, sizeof(*settings)) == 0)
		return;
	gallery->settings = *settings;
	gallery->is_stale = true;
	while (gallery->count > 0)
		evict(gallery, &gallery->entries[0], out);
}

/* Pictures take turns by their place, or a film in one pane would keep another's from being made.
 */
static uint64_t turn_of(const struct gallery *gallery, int row, int col)
{
	int64_t rows = row - gallery->last_made.row;
	return (uint64_t)(rows * 4 * TERMINAL_MAX_SIZE + col - gallery->last_made.col - 1);
}

static struct gallery_entry *find_replaced(struct gallery *gallery,
                                           const struct picture_layout *layout, int row, int col)
{
	struct gallery_entry *found = NULL;
	for (size_t i = 0; i < gallery->count; i++) {
		struct gallery_entry *entry = &gallery->entries[i];
		if (entry->frame + 1 >= gallery->frame && entry->row == row && entry->col == col &&
		    entry->rendition.layout.cols == layout->cols &&
		    entry->rendition.layout.rows == layout->rows &&
		    (!found || entry->id == gallery->last_made.id))
			found = entry;
	}
	return found;
}

const struct rendition *gallery_find(struct gallery *gallery, const struct picture_store *store,
                                     uint32_t id, int row, int col, struct buffer *out)
{
	struct gallery_entry *entry = NULL;
	for (size_t i = 0; i < gallery->count && !entry; i++)
		entry = gallery->entries[i].id == id ? &gallery->entries[i] : NULL;
	struct image *image;
	const struct picture *picture = entry ? NULL : picture_store_picture(store, id, &image);
	if (picture) {
		struct gallery_entry *wanted = &gallery->wanted;
		if (!wanted->id ||
		    turn_of(gallery, row, col) < turn_of(gallery, wanted->row, wanted->col))
			*wanted = (struct gallery_entry){id, row, col,
			                                 .rendition.layout = picture->layout};
		entry = find_replaced(gallery, &picture->layout, row, col);
	}
	if (!entry)
		return NULL;
	entry->frame = gallery->frame;
	entry->row = row;
	entry->col = col;
	if (!entry->sent && entry->rendition.png.length > 0) {
		rendition_send(&entry->rendition, out);
		entry->sent = true;
	}
	return &entry->rendition;
}

static void make(void *context, const struct work *work)
{
	struct rendition_job *job = context;
	job->made = rendition_make(&job->entry.rendition, job->image, &job->error);
}

static void on_made(void *context, void *finished)
{
	struct gallery *gallery = context;
	struct rendition_job *job = finished;
	gallery->is_busy = false;
	if (!job->made)
		log_debug("cannot show a picture: %s", job->error.cause);
	if (!gallery->is_stale) {
		job->entry.frame = gallery->frame;
		gallery->last_made = gallery->entries[gallery->count++] = job->entry;
		job->entry.rendition = (struct rendition){0};
	}
	gallery->ready(gallery->context);
}

static void release_job(void *context)
{
	struct rendition_job *job = context;
	rendition_finish(&job->entry.rendition);
	image_release(job->image);
	free(job);
}

static size_t pixels_of(const struct rendition *rendition)
{
	struct cell_size cell = rendition->settings.cell;
	size_t each = rendition->settings.method == PICTURES_BLOCKS ? 0 : cell.width * cell.height;
	return (size_t)rendition->layout.cols * rendition->layout.rows * (each + 2);
}

/* Evicts what was used longest ago, but nothing of this frame. Returns whether it then fits. */
static bool make_room(struct gallery *gallery, const struct rendition *rendition,
                      struct buffer *out)
{
	for (;;) {
		size_t pixels = pixels_of(rendition);
		struct gallery_entry *oldest = gallery->entries;
		for (size_t i = 0; i < gallery->count; i++) {
			pixels += pixels_of(&gallery->entries[i].rendition);
			if (gallery->entries[i].frame < oldest->frame)
				oldest = &gallery->entries[i];
		}
		if (gallery->count < MAX_ENTRIES && pixels <= MAX_PIXELS)
			return true;
		if (oldest->frame == gallery->frame)
			return false;
		evict(gallery, oldest, out);
	}
}

void gallery_end_frame(struct gallery *gallery, const struct picture_store *store,
                       struct buffer *out)
{
	static const struct work_type type = {make, on_made, release_job};
	struct rendition *rendition = &gallery->wanted.rendition;
	if (!gallery->wanted.id || gallery->is_busy)
		return;
	rendition->settings = gallery->settings;
	bool too_wide = rendition->settings.method == PICTURES_PLACEHOLDERS &&
	                rendition->layout.cols > PLACEHOLDER_MARKS;
	if (too_wide || pixels_of(rendition) > MAX_PIXELS_EACH ||
	    !make_room(gallery, rendition, out))
		rendition->settings.method = PICTURES_BLOCKS;
	if (!make_room(gallery, rendition, out))
		return;
	rendition->number = gallery->last_number = gallery->last_number % COLOR_VALUE_MASK + 1;
	struct rendition_job *job = xcalloc(1, sizeof(*job));
	job->entry = gallery->wanted;
	job->image = image_hold(picture_store_image(store, rendition->layout.image));
	gallery->is_busy = true;
	gallery->is_stale = false;
	work_start(gallery->scope, &type, job, gallery);
}

const struct rendition *gallery_rendition(const struct gallery *gallery, uint32_t number)
{
	const struct gallery_entry *entry = gallery->entries;
	while (entry->rendition.number != number)
		entry++;
	return &entry->rendition;
}

void gallery_resend(struct gallery *gallery)
{
	for (size_t i = 0; i < gallery->count; i++)
		gallery->entries[i].sent = false;
}
