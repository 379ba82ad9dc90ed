/*
 * A shared link has a terminal of its own, which starts with what the screen showed and then gets
 * the same output. So no later resize or program can bring back what came before the link.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "feed/internal.h"
#include "term/snapshot.h"
#include "term/unseen.h"

enum {
	/* Each one parses all of the output again. */
	LINK_SCREEN_LIMIT = 4,
};

struct link_screen {
	struct list link;
	uint64_t start;
	uint64_t expires_ms;
	struct terminal *terminal;
};

static struct terminal *copy_what_shows(const struct feed *feed)
{
	struct terminal *copy =
		terminal_create(feed->cols, feed->rows, feed->options.scrollback, NULL, NULL);
	struct buffer screen = {0};
	terminal_snapshot(feed->terminal, 0, &screen);
	terminal_write(copy, buffer_span(&screen));
	buffer_finish(&screen);
	terminal_forget_unseen(copy);
	return copy;
}

static void link_screen_free(struct link_screen *screen)
{
	list_remove(&screen->link);
	terminal_destroy(screen->terminal);
	free(screen);
}

static struct link_screen *find(const struct feed *feed, uint64_t start)
{
	LIST_FOR_EACH (struct link_screen, screen, &feed->link_screens, link) {
		if (screen->start == start)
			return screen;
	}
	return NULL;
}

uint64_t feed_start_link(struct feed *feed, uint64_t lifetime_ms)
{
	feed_catch_up(feed);
	struct link_screen *screen = find(feed, feed_head(feed));
	if (!screen) {
		LIST_FOR_EACH (struct link_screen, oldest, &feed->link_screens, link) {
			if (list_count(&feed->link_screens) == LINK_SCREEN_LIMIT)
				link_screen_free(oldest);
		}
		screen = xmalloc(sizeof(*screen));
		*screen = (struct link_screen){.start = feed_head(feed),
		                               .terminal = copy_what_shows(feed)};
		list_append(&feed->link_screens, &screen->link);
	}
	screen->expires_ms = MAX(screen->expires_ms, feed->options.clock_ms() + lifetime_ms);
	return screen->start;
}

void link_screens_catch_up(struct feed *feed, struct span output)
{
	LIST_FOR_EACH (struct link_screen, screen, &feed->link_screens, link) {
		if (feed->options.clock_ms() > screen->expires_ms) {
			link_screen_free(screen);
			continue;
		}
		terminal_write(screen->terminal, output);
		terminal_resize(screen->terminal, feed->cols, feed->rows);
	}
}

void link_screens_snapshot(const struct feed *feed, const struct subscription *subscription,
                           struct buffer *out)
{
	const struct link_screen *screen = find(feed, subscription->start);
	if (screen) {
		terminal_snapshot(screen->terminal, subscription->history, out);
		return;
	}
	/* Any other screen may hold text from before the link, such as the shell under vim. */
	struct terminal *blank = copy_what_shows(feed);
	terminal_forget_content(blank);
	terminal_snapshot(blank, 0, out);
	terminal_destroy(blank);
}

size_t link_screens_memory(const struct feed *feed)
{
	size_t size = 0;
	LIST_FOR_EACH (const struct link_screen, screen, &feed->link_screens, link)
		size += terminal_history_size(screen->terminal);
	return size;
}

void link_screens_clear(struct feed *feed)
{
	LIST_FOR_EACH (struct link_screen, screen, &feed->link_screens, link)
		link_screen_free(screen);
}
