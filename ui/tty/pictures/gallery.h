/* The renditions of the pictures that were shown lately. They are made on a thread, one at a time.
 */
#pragma once

#include "loop/scope.h"
#include "term/pictures/store.h"
#include "tty/pictures/rendition.h"

struct gallery;

/* It goes with the scope. `ready` is called when there is a new rendition to paint. */
NEVER_NULL struct gallery *gallery_create(struct scope *scope, scope_callback ready, void *context);

/*
 * A frame begins, finds its pictures and ends. Renditions are borrowed until the next begins. What
 * the outer terminal must be told to keep or to free is added to `out`.
 */
void gallery_begin_frame(struct gallery *gallery, const struct picture_settings *settings,
                         struct buffer *out);
/*
 * The rendition for a picture whose top left corner is at that cell. Until it is made, that of the
 * picture which it replaces is given, so that a film neither flickers nor stalls. Or else NULL.
 */
const struct rendition *gallery_find(struct gallery *gallery, const struct picture_store *store,
                                     uint32_t id, int row, int col, struct buffer *out);
void gallery_end_frame(struct gallery *gallery, const struct picture_store *store,
                       struct buffer *out);

/* One that was found in this frame. */
const struct rendition *gallery_rendition(const struct gallery *gallery, uint32_t number);
/* For when the outer terminal may have lost what it was sent. */
void gallery_resend(struct gallery *gallery);
