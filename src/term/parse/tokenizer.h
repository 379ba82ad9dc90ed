/*
 * Cuts a program's output into text, controls and whole sequences, the same way wherever the writes
 * were split. What is malformed is dropped, and what is too long is cut off and marked.
 */
#pragma once

#include "term/parse/sequence.h"

enum token_kind {
	TOKEN_NONE,      /* the bytes ran out, or meant nothing */
	TOKEN_TEXT,      /* `text`: printable ASCII */
	TOKEN_CHARACTER, /* `code`: any other character; U+FFFD for invalid bytes */
	TOKEN_CONTROL,   /* `code`: C0, which may come in the middle of a sequence */
	TOKEN_ESCAPE,    /* `sequence` */
	TOKEN_CSI,       /* `sequence` */
	TOKEN_STRING,    /* `text`, and in `code` what followed ESC: ']' for OSC, 'P' for DCS... */
};

struct terminal_token {
	enum token_kind kind;
	uint32_t code;
	struct span text; /* borrowed until the next call */
	bool ends_with_bell;
	bool cut_off;
	struct sequence sequence;
};

enum tokenizer_state {
	TOKENIZER_GROUND,
	TOKENIZER_CHARACTER,
	TOKENIZER_ESCAPE,
	TOKENIZER_CSI,
	TOKENIZER_STRING,
	TOKENIZER_STRING_ESCAPE,
};

/* Zero-filled, it is ready. */
struct tokenizer {
	enum tokenizer_state state;
	size_t length;
	char held[SEQUENCE_MAX_LENGTH]; /* the character or sequence so far; a string's opening */
	struct buffer string;
};

/* Forgets what was half read, and leaves it ready. */
void tokenizer_finish(struct tokenizer *tokenizer);

/* Takes at most one token off the front of `bytes`, which must not be empty. */
void tokenizer_next(struct tokenizer *tokenizer, struct span *bytes, struct terminal_token *token);

/* Frees a long string that has ended. The last token is then no longer valid. */
void tokenizer_trim(struct tokenizer *tokenizer);

/* Adds the bytes that would bring a new tokenizer to this state. */
void tokenizer_append_pending(const struct tokenizer *tokenizer, struct buffer *out);
