#include "tui/features/copy/url_picker.h"

#include <stdlib.h>

#include "term/urls.h"

enum {
	SEARCHED_HISTORY = 5000,
	MOST_URLS = 500,
};

static void collect(void *context, const char *url, struct range range)
{
	strv_push(context, url);
}

struct dialog *url_picker_create(const struct terminal *terminal)
{
	int64_t screen = terminal_screen_line(terminal);
	int64_t first = terminal_clamp_line(terminal, screen - SEARCHED_HISTORY);
	struct strv found = {0};
	urls_each(terminal, first, (int)(screen - first) + terminal_rows(terminal), collect,
	          &found);

	struct strv seen = {0};
	struct menu_item *items = xcalloc(MOST_URLS, sizeof(*items));
	for (size_t i = found.count; i-- > 0 && seen.count < MOST_URLS;) {
		if (strv_contains(&seen, found.items[i]))
			continue;
		items[seen.count].label = found.items[i];
		strv_push(&seen, found.items[i]);
	}
	struct menu_spec spec = {
		.title = "Copy a URL", .items = items, .count = seen.count, .picker = true};
	struct dialog *dialog = seen.count > 0 ? menu_create(&spec) : NULL;
	free(items);
	strv_finish(&seen);
	strv_finish(&found);
	return dialog;
}
