#include "tty/decode/decoder.h"

#include <sys/param.h>

#include "tty/decode/sequences.h"

enum {
	ESCAPE = 0x1b,
	LONGEST_SEQUENCE = 256,
	X10_MOUSE_LENGTH = 6,
	/* Esc, or Alt and a key, are all that a person can type of a sequence's start. */
	TYPED_TIMEOUT_MS = 10,
	ALT_BRACKET_TIMEOUT_MS = 100, /* far rarer than a report that is cut there */
	SEQUENCE_TIMEOUT_MS = 500,
};

/* What a scan returns in place of a length. */
enum {
	UNFINISHED = 0,
	NO_SEQUENCE = -1,
};

static const char PASTE_BEGIN[] = "\033[200~";
static const char PASTE_END[] = "\033[201~";
#define MARKER_LENGTH (sizeof(PASTE_END) - 1)

void decoder_finish(struct decoder *decoder)
{
	buffer_finish(&decoder->pending);
	*decoder = (struct decoder){0};
}

static struct span unread(const struct decoder *decoder)
{
	return span_after(buffer_span(&decoder->pending), decoder->delivered);
}

void decoder_feed(struct decoder *decoder, struct span bytes)
{
	buffer_append_span(&decoder->pending, bytes);
	decoder->expired = false;
}

/* Whether the two agree as far as the shorter goes. */
static bool may_begin(struct span bytes, const char *prefix)
{
	return memcmp(bytes.data, prefix, MIN(bytes.length, strlen(prefix))) == 0;
}

static const char *find_marker(struct span bytes, const char *marker)
{
	return memmem(bytes.data, bytes.length, marker, MARKER_LENGTH);
}

/*
 * Some terminals pass on an end marker that is part of the pasted text. It gives itself away when
 * another follows with no new paste between.
 */
static const char *find_paste_end(struct span bytes)
{
	const char *end = find_marker(bytes, PASTE_END);
	while (end) {
		struct span rest = span_after(bytes, (size_t)(end - bytes.data) + MARKER_LENGTH);
		const char *later = find_marker(rest, PASTE_END);
		if (!later ||
		    find_marker(span_first(rest, (size_t)(later - rest.data)), PASTE_BEGIN))
			break;
		end = later;
	}
	return end;
}

static int read_paste(struct decoder *decoder, struct span bytes, struct input_event *event)
{
	const char *end = find_paste_end(bytes);
	if (end == bytes.data) {
		decoder->pasting = false;
		event->kind = INPUT_PASTE_END;
		return MARKER_LENGTH;
	}
	event->kind = INPUT_PASTE_TEXT;
	if (end)
		return (int)(end - bytes.data);
	size_t length = bytes.length - MIN(bytes.length, MARKER_LENGTH - 1);
	while (length < bytes.length && !may_begin(span_after(bytes, length), PASTE_END))
		length++;
	return (int)length;
}

static bool is_unfinished_character(struct span bytes)
{
	unsigned char lead = (unsigned char)bytes.data[0];
	size_t length = lead >= 0xf0 ? 4 : 2 + (lead >= 0xe0);
	if (lead < 0xc2 || lead > 0xf4 || bytes.length >= length)
		return false;
	for (size_t i = 1; i < bytes.length; i++) {
		if ((bytes.data[i] & 0xc0) != 0x80)
			return false;
	}
	return true;
}

static int read_character(struct span bytes, bool expired, struct input_event *event)
{
	if (!expired && is_unfinished_character(bytes))
		return UNFINISHED;
	uint32_t codepoint;
	size_t length = utf8_decode(bytes, &codepoint);
	bool invalid = codepoint == REPLACEMENT_CHARACTER && length == 1;
	/* Icon fonts use the private characters whose numbers the kitty protocol gives to keys. */
	bool ambiguous = codepoint >= 0xe000 && codepoint <= KEYCODE_LAST;
	event->kind = invalid || ambiguous ? INPUT_UNKNOWN : INPUT_KEY;
	event->key = key_of_character(codepoint);
	return (int)length;
}

/* Parameters and a final byte, after CSI or SS3. */
static int scan_control(struct span bytes)
{
	bool csi = bytes.data[1] == '[';
	if (span_starts_with(bytes, "\033[M"))
		return bytes.length >= X10_MOUSE_LENGTH ? X10_MOUSE_LENGTH : UNFINISHED;
	/* The Linux console's F1 to F5. */
	size_t start = span_starts_with(bytes, "\033[[") ? 3 : 2;
	for (size_t i = start; i < bytes.length; i++) {
		char byte = bytes.data[i];
		/* rxvt ends shifted keys with what is otherwise an intermediate byte. */
		bool rxvt_final = csi && byte == '$' && bytes.data[2] != '?';
		if ((byte >= '@' && byte <= '~') || rxvt_final)
			return (int)i + 1;
		bool digit = (byte >= '0' && byte <= '9') || byte == ';';
		if (i >= LONGEST_SEQUENCE || !(csi ? byte >= ' ' && byte <= '?' : digit))
			return NO_SEQUENCE;
	}
	return UNFINISHED;
}

/* Only the replies that we ask for: anything else is Alt and a key, and then more typing. */
static int scan_string(struct span bytes)
{
	static const char *const openings[] = {"\033]4;",  "\033]10;", "\033]11;", "\033]12;",
	                                       "\033P0$r", "\033P1$r", "\033P>|",  "\033_Gi="};
	bool expected = false;
	for (size_t i = 0; i < COUNT_OF(openings); i++)
		expected |= may_begin(bytes, openings[i]);
	if (!expected)
		return NO_SEQUENCE;
	for (size_t i = 2; i < bytes.length; i++) {
		char byte = bytes.data[i];
		if (bytes.data[i - 1] == ESCAPE)
			return byte == '\\' ? (int)i + 1 : NO_SEQUENCE;
		if (byte == '\a')
			return (int)i + 1;
		if (i >= LONGEST_SEQUENCE || (byte != ESCAPE && (byte < ' ' || byte > '~')))
			return NO_SEQUENCE;
	}
	return UNFINISHED;
}

static int read_sequence(struct decoder *decoder, struct span bytes, struct decoded *item)
{
	if (bytes.length == 1)
		return UNFINISHED;
	if (bytes.data[1] != '[' && bytes.data[1] != 'O') {
		int length = scan_string(bytes);
		item->is_reply = length > 0;
		return length;
	}
	int length = scan_control(bytes);
	if (length <= 0)
		return length;
	struct span sequence = span_first(bytes, (size_t)length);
	if (span_equals(sequence, PASTE_BEGIN)) {
		decoder->pasting = true;
		item->event.kind = INPUT_PASTE_BEGIN;
	} else if (span_starts_with(sequence, "\033[?") || span_equals(sequence, PASTE_END) ||
	           (span_starts_with(sequence, "\033[6;") && sequence.data[length - 1] == 't')) {
		item->is_reply = true;
	} else if (!sequence_decode(sequence, &item->event)) {
		item->event = (struct input_event){.kind = INPUT_UNKNOWN};
	}
	return length;
}

static int read_escape(struct decoder *decoder, struct span bytes, struct decoded *item)
{
	int length = read_sequence(decoder, bytes, item);
	if (length > 0 || (length == UNFINISHED && !decoder->expired))
		return length;
	if (bytes.length == 1 || bytes.data[1] == ESCAPE) {
		item->event.key.code = KEYCODE_ESCAPE;
		return 1;
	}
	length = read_character(span_after(bytes, 1), decoder->expired, &item->event);
	item->event.key.modifiers |= MOD_ALT;
	return length == UNFINISHED ? UNFINISHED : length + 1;
}

/* The rest of a mouse report whose start was taken for a key. Nobody types that in one go. */
static int read_late_mouse(size_t given_up, struct span bytes, struct input_event *event)
{
	char report[LONGEST_SEQUENCE] = "\033[";
	size_t length = MIN(bytes.length, sizeof(report) - given_up);
	memcpy(report + given_up, bytes.data, length);
	struct span whole = {report, given_up + length};
	int end = span_starts_with(whole, "\033[<") ? scan_control(whole) : NO_SEQUENCE;
	return end > 0 && sequence_decode(span_first(whole, end), event) ? end - (int)given_up : 0;
}

bool decoder_next(struct decoder *decoder, struct decoded *item)
{
	buffer_consume(&decoder->pending, decoder->delivered);
	decoder->delivered = 0;
	struct span bytes = unread(decoder);
	if (bytes.length == 0)
		return false;
	*item = (struct decoded){.event.kind = INPUT_KEY};
	int late = decoder->given_up ? read_late_mouse(decoder->given_up, bytes, &item->event) : 0;
	if (late > 0)
		decoder->delivered = late;
	else if (decoder->pasting)
		decoder->delivered = read_paste(decoder, bytes, &item->event);
	else if (bytes.data[0] == ESCAPE)
		decoder->delivered = read_escape(decoder, bytes, item);
	else
		decoder->delivered = read_character(bytes, decoder->expired, &item->event);
	item->event.bytes = span_first(bytes, decoder->delivered);
	bool is_start = item->event.kind == INPUT_KEY && decoder->delivered <= 2 &&
	                may_begin(item->event.bytes, "\033[");
	decoder->given_up = is_start ? decoder->delivered : 0;
	return decoder->delivered > 0;
}

unsigned decoder_timeout_ms(const struct decoder *decoder)
{
	struct span held = unread(decoder);
	/* A paste that stalls must not turn into keys, so it has no deadline. */
	if (held.length == 0 || decoder->pasting)
		return 0;
	if (held.data[0] != ESCAPE || held.length > 2 || decoder->escape_is_no_key)
		return SEQUENCE_TIMEOUT_MS;
	return span_equals(held, "\033[") ? ALT_BRACKET_TIMEOUT_MS : TYPED_TIMEOUT_MS;
}

void decoder_expire(struct decoder *decoder)
{
	decoder->expired = true;
}
