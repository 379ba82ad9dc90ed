#include "tty/device/probe.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "tty/decode/decoder.h"

enum {
	/* How long after a question its answer is still expected. */
	FIRST_REPLY_TIMEOUT_MS = 1000,
	REPLY_TIMEOUT_MS = 3000,
};

void probe_init(struct probe *probe, struct capabilities *capabilities)
{
	*probe = (struct probe){
		.capabilities = capabilities,
		.palette = {.depth = capabilities->depth, .colors = terminal_default_colors()},
	};
}

void probe_ask_features(struct probe *probe, struct buffer *out)
{
	/*
	 * It repeats a 24-bit colour and a curly underline only if it has them. Over ssh, which
	 * drops COLORTERM, there is no other way to know. Each is asked apart: xterm reads 4:3 as a
	 * colour.
	 */
	if (!probe->capabilities->reports_settings)
		return;
	graphics_ask(out);
	buffer_append_text(out, "\033[?2026$p\033[?u"
	                        "\033[0;38;2;1;2;3m\033P$qm\033\\"
	                        "\033[0m\033[4:3m\033P$qm\033\\\033[0m");
}

void probe_ask_colors(struct probe *probe, struct buffer *out)
{
	if (!probe->capabilities->tolerant)
		return;
	buffer_append_text(out, "\033]10;?\033\\\033]11;?\033\\\033]12;?\033\\");
	for (size_t i = 0; i < COUNT_OF(probe->palette.colors.palette); i++)
		buffer_printf(out, "\033]4;%zu;?\033\\", i);
	probe_fence(probe, out);
	probe->palette.awaited = !probe->answers;
}

void probe_fence(struct probe *probe, struct buffer *out)
{
	buffer_append_text(out, "\033[c");
	probe->open_fences++;
	probe->asked_ms = clock_monotonic_ms();
}

/* Takes a number and the semicolon after it from the front of `text`. */
static bool take_number(struct span *text, uint64_t max, uint64_t *number)
{
	const char *end = memchr(text->data, ';', text->length);
	size_t length = end ? (size_t)(end - text->data) : 0;
	bool valid = parse_number(span_first(*text, length), max, number);
	*text = span_after(*text, length + 1);
	return valid;
}

static void read_color(struct probe *probe, struct span reply)
{
	struct terminal_colors *colors = &probe->palette.colors;
	uint32_t *const named[] = {&colors->foreground, &colors->background, &colors->cursor};
	size_t ending = reply.data[reply.length - 1] == '\a' ? 1 : 2;
	struct span text = span_after(span_first(reply, reply.length - ending), 2);
	uint64_t command, index = 0;
	uint32_t rgb;
	if (!take_number(&text, 12, &command) ||
	    (command < 10 && !take_number(&text, COUNT_OF(colors->palette) - 1, &index)) ||
	    !color_parse(text, &rgb))
		return;
	uint32_t *color = command < 10 ? &colors->palette[index] : named[command - 10];
	*color = rgb;
	probe->palette.known |= color == &colors->background;
	probe->news |= NEWS_PALETTE;
}

static bool contains(struct span text, const char *part)
{
	return memmem(text.data, text.length, part, strlen(part)) != NULL;
}

static void read_rendition(struct probe *probe, struct span reply)
{
	struct capabilities *capabilities = probe->capabilities;
	bool direct = contains(reply, ":1:2:3") || contains(reply, ";1;2;3");
	if (direct && capabilities->depth != DEPTH_NONE && capabilities->depth != DEPTH_24_BIT) {
		capabilities->depth = probe->palette.depth = DEPTH_24_BIT;
		probe->news |= NEWS_CAPABILITIES | NEWS_PALETTE;
	}
	if (contains(reply, "4:3") && !capabilities->underline_styles) {
		capabilities->underline_styles = true;
		probe->news |= NEWS_CAPABILITIES;
	}
}

unsigned probe_read_reply(struct probe *probe, struct span reply)
{
	graphics_read_reply(&probe->graphics, reply);
	if (span_starts_with(reply, "\033]")) {
		read_color(probe, reply);
	} else if (span_starts_with(reply, "\033P1$r")) {
		read_rendition(probe, reply);
	} else if (span_equals(reply, "\033[?2026;1$y") || span_equals(reply, "\033[?2026;2$y")) {
		probe->capabilities->synchronized_output = true;
	} else if (span_starts_with(reply, "\033[?997;")) {
		return NEWS_COLORS_STALE;
	} else if (reply.data[reply.length - 1] == 'c') {
		unsigned news = probe->news | (probe->palette.awaited ? NEWS_PALETTE : 0);
		probe->palette.awaited = false;
		probe->news = 0;
		probe->answers = true;
		probe->open_fences -= probe->open_fences > 0;
		return news | NEWS_FENCE;
	}
	return 0;
}

static bool read_byte_before(uint64_t deadline_ms, char *byte)
{
	struct pollfd readable = {.fd = STDIN_FILENO, .events = POLLIN};
	for (uint64_t now; (now = clock_monotonic_ms()) < deadline_ms;) {
		int ready = poll(&readable, 1, (int)(deadline_ms - now));
		if (ready > 0)
			return read(STDIN_FILENO, byte, 1) == 1;
		if (ready < 0 && errno != EINTR)
			break;
	}
	return false;
}

void probe_await_replies(struct probe *probe)
{
	uint64_t deadline_ms =
		probe->asked_ms + (probe->answers ? REPLY_TIMEOUT_MS : FIRST_REPLY_TIMEOUT_MS);
	struct decoder decoder = {0};
	char byte;
	/* A byte at a time, since what follows the last reply was typed for the shell. */
	while (probe->open_fences > 0 && read_byte_before(deadline_ms, &byte)) {
		decoder_feed(&decoder, (struct span){&byte, 1});
		for (struct decoded item; decoder_next(&decoder, &item);) {
			if (item.is_reply)
				probe_read_reply(probe, item.event.bytes);
		}
	}
	probe->open_fences = 0;
	decoder_finish(&decoder);
}
