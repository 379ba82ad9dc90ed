/* The browser viewer's files (ui/web), read once and then served from memory. */
#pragma once

#include "base/buffer.h"

struct exchange;
struct page;

/* NULL if this installation was built without them. */
struct page *page_load(void);
void page_destroy(struct page *page);

/* Replies with the file of that name; "" is the page itself. `page` may be NULL. */
void page_serve(const struct page *page, struct exchange *exchange, const char *name);
