/* One file's hunks as lines that are safe to draw, with the changed words marked. No I/O. */
#pragma once

#include "client/changes/changes.h"

enum {
	/* Of one file's hunks. Past it, laying them out would hold up typing. */
	DIFF_TEXT_MAX_LENGTH = 1024 * 1024
};

/* A set of these says what each byte of the text is. */
enum diff_mark {
	MARK_CHANGED = 1 << 0, /* in a word that the other side does not have */
	MARK_SPELLED = 1 << 1, /* it spells out a control character or an invalid byte */
};

struct diff_line {
	/* As in a patch, '@' for a hunk's heading, or '!' for a line about the file. */
	char sign;
	size_t hunk;                   /* its index; 0 before the first */
	size_t old_number, new_number; /* on a side that lacks the line, of the line after it */
	size_t start, length;          /* in the text */
};

/* Zero-filled is empty. */
struct diff_text {
	struct buffer text, marks; /* of the same length */
	struct diff_line *lines;
	size_t count, capacity;
	struct hunk_range *hunks;
	size_t hunk_count;
};

void diff_text_finish(struct diff_text *diff);
/* A line about the file, of any bytes. */
void diff_text_add_remark(struct diff_text *diff, const char *format, ...) PRINTF_LIKE(2, 3);
/* At most once. Returns false, and adds nothing, past DIFF_TEXT_MAX_LENGTH. */
bool diff_text_add_hunks(struct diff_text *diff, const struct hunk *hunks, size_t count);
/* Borrowed. */
struct span diff_text_line(const struct diff_text *diff, size_t line);
