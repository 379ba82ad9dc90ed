#include "tty/device/raw.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "tty/capabilities.h"
#include "tty/decode/prefix_filter.h"
#include "tty/device/guard.h"
#include "tty/device/modes.h"

enum {
	USUAL_COLS = 80,
	USUAL_ROWS = 24,
};

struct raw_terminal {
	struct prefix_filter filter;
};

struct raw_terminal *raw_terminal_open(const struct key *prefixes, size_t prefix_count,
                                       struct error *error)
{
	struct buffer leave_sequence = {0};
	if (isatty(STDOUT_FILENO) && !terminal_is("dumb"))
		modes_reset_all(&leave_sequence);
	bool taken = guard_take(buffer_span(&leave_sequence), error);
	buffer_finish(&leave_sequence);
	if (!taken)
		return NULL;
	struct raw_terminal *raw = xmalloc(sizeof(*raw));
	prefix_filter_init(&raw->filter, prefixes, prefix_count);
	return raw;
}

void raw_terminal_close(struct raw_terminal *raw)
{
	if (!raw)
		return;
	guard_release();
	prefix_filter_finish(&raw->filter);
	free(raw);
}

bool raw_terminal_filter(struct raw_terminal *raw, struct span typed, struct buffer *out)
{
	decoder_feed(&raw->filter.decoder, typed);
	return prefix_filter_run(&raw->filter, out);
}

unsigned raw_terminal_timeout_ms(const struct raw_terminal *raw)
{
	return decoder_timeout_ms(&raw->filter.decoder);
}

bool raw_terminal_expire(struct raw_terminal *raw, struct buffer *out)
{
	decoder_expire(&raw->filter.decoder);
	return prefix_filter_run(&raw->filter, out);
}

bool terminal_size(int *cols, int *rows)
{
	static const int descriptors[] = {STDOUT_FILENO, STDIN_FILENO, STDERR_FILENO};
	for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
		struct winsize size;
		if (ioctl(descriptors[i], TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row) {
			*cols = MIN(size.ws_col, TERMINAL_MAX_SIZE);
			*rows = MIN(size.ws_row, TERMINAL_MAX_SIZE);
			return true;
		}
	}
	*cols = USUAL_COLS;
	*rows = USUAL_ROWS;
	return false;
}
