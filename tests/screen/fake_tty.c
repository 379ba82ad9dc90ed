#include "fake_tty.h"

#include <stdlib.h>

struct tty *tty_open(struct loop *loop, const struct tty_callbacks *callbacks, void *context,
                     struct error *error)
{
	struct tty *tty = xcalloc(1, sizeof(*tty));
	*tty = (struct tty){callbacks, context, canvas_create(80, 24)};
	tty->palette.colors = terminal_default_colors();
	return tty;
}

void tty_close(struct tty *tty)
{
	canvas_destroy(tty->canvas);
	buffer_finish(&tty->clipboard);
	free(tty->title);
	free(tty);
}

struct canvas *tty_canvas(struct tty *tty)
{
	return tty->canvas;
}

void tty_present(struct tty *tty)
{
	tty->frames++;
}

void tty_present_row(struct tty *tty, int row)
{
	tty->rows_presented++;
}

void tty_invalidate(struct tty *tty)
{
}

void tty_set_reports(struct tty *tty, struct tty_reports reports)
{
	tty->reports = reports;
}

bool tty_has_unicode(const struct tty *tty)
{
	return true;
}

const struct outer_palette *tty_palette(const struct tty *tty)
{
	return &tty->palette;
}

void tty_set_title(struct tty *tty, const char *title)
{
	xstrset(&tty->title, title);
}

void tty_bell(struct tty *tty)
{
	tty->bells++;
}

void tty_notify(struct tty *tty, const char *title, const char *body)
{
	tty->notifications++;
}

bool tty_copy(struct tty *tty, struct span text, struct error *error)
{
	buffer_truncate(&tty->clipboard, 0);
	buffer_append_span(&tty->clipboard, text);
	return true;
}

void tty_suspend(struct tty *tty)
{
}

void tty_lend(struct tty *tty)
{
}

void tty_reclaim(struct tty *tty)
{
}
