/* Stands in for tty/device/tty.h at link time: it keeps what the terminal would have been told. */
#pragma once

#include "tty/device/tty.h"

struct tty {
	const struct tty_callbacks *callbacks;
	void *context;
	struct canvas *canvas;
	struct outer_palette palette;
	struct tty_reports reports;
	char *title;
	struct buffer clipboard;
	int frames, rows_presented, bells, notifications;
};
