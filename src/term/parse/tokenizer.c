#include "term/parse/tokenizer.h"

#include <string.h>

#include "base/text.h"
#include "term/parse/scan.h"

enum {
	CANCEL = 0x18,
	SUBSTITUTE = 0x1a,
	DEL = 0x7f,
	/* An OSC may carry a clipboard. Of other strings we only ever read short queries. */
	OSC_MAX_LENGTH = 4 << 20,
	STRING_MAX_LENGTH = 1024,
	PICTURE_MAX_LENGTH = 22 << 20, /* the largest image, in base64 */
};

void tokenizer_finish(struct tokenizer *tokenizer)
{
	buffer_finish(&tokenizer->string);
	tokenizer->state = TOKENIZER_GROUND;
}

static void hold(struct tokenizer *tokenizer, uint8_t byte)
{
	if (tokenizer->length < sizeof(tokenizer->held))
		tokenizer->held[tokenizer->length++] = (char)byte;
}

static void begin(struct tokenizer *tokenizer, enum tokenizer_state state, uint8_t byte)
{
	tokenizer->state = state;
	tokenizer->length = 0;
	hold(tokenizer, byte);
}

static struct span held(const struct tokenizer *tokenizer)
{
	return (struct span){tokenizer->held, tokenizer->length};
}

static void emit(struct terminal_token *token, enum token_kind kind, uint32_t code)
{
	token->kind = kind;
	token->code = code;
}

/* Each of the read_ functions returns how many bytes it took, which is 0 when it gives up. */
static size_t read_ground(struct tokenizer *tokenizer, struct span bytes,
                          struct terminal_token *token)
{
	uint8_t byte = bytes.data[0];
	if (byte >= ' ' && byte < DEL) {
		token->kind = TOKEN_TEXT;
		token->text = span_first(bytes, scan_plain(bytes));
		return token->text.length;
	}
	if (byte == ESC)
		begin(tokenizer, TOKENIZER_ESCAPE, byte);
	else if (byte < ' ')
		emit(token, TOKEN_CONTROL, byte);
	else if (byte >= 0xc2 && byte <= 0xf4)
		begin(tokenizer, TOKENIZER_CHARACTER, byte);
	else if (byte != DEL)
		emit(token, TOKEN_CHARACTER, REPLACEMENT_CHARACTER);
	return 1;
}

static size_t read_character(struct tokenizer *tokenizer, uint8_t byte,
                             struct terminal_token *token)
{
	uint32_t codepoint = REPLACEMENT_CHARACTER;
	bool continues = (byte & 0xc0) == 0x80;
	if (continues) {
		uint8_t lead = tokenizer->held[0];
		hold(tokenizer, byte);
		if (tokenizer->length < 2U + (lead >= 0xe0) + (lead >= 0xf0))
			return 1;
		utf8_decode(held(tokenizer), &codepoint);
	}
	tokenizer->state = TOKENIZER_GROUND;
	emit(token, TOKEN_CHARACTER, codepoint);
	return continues;
}

static void begin_string(struct tokenizer *tokenizer)
{
	tokenizer->state = TOKENIZER_STRING;
	if (tokenizer->string.length > STRING_MAX_LENGTH)
		buffer_finish(&tokenizer->string);
	else
		buffer_truncate(&tokenizer->string, 0);
}

static void continue_escape(struct tokenizer *tokenizer, uint8_t byte, struct terminal_token *token)
{
	if (byte < '0')
		return;
	tokenizer->state = TOKENIZER_GROUND;
	if (tokenizer->length == 2 && byte == '[') {
		tokenizer->state = TOKENIZER_CSI;
	} else if (tokenizer->length == 2 && strchr("]PX^_k", byte)) {
		begin_string(tokenizer);
	} else if (tokenizer->length <= 3) {
		int intermediate = tokenizer->length == 3 ? tokenizer->held[1] : 0;
		token->kind = TOKEN_ESCAPE;
		token->sequence.command = COMMAND(0, intermediate, byte);
		token->sequence.count = 0;
	}
}

static size_t read_sequence(struct tokenizer *tokenizer, uint8_t byte, struct terminal_token *token)
{
	if (byte == ESC || byte == CANCEL || byte == SUBSTITUTE || byte > DEL) {
		tokenizer->state = TOKENIZER_GROUND;
		return 0;
	}
	if (byte < ' ')
		emit(token, TOKEN_CONTROL, byte);
	if (byte < ' ' || byte == DEL)
		return 1;
	hold(tokenizer, byte);
	if (tokenizer->state == TOKENIZER_ESCAPE) {
		continue_escape(tokenizer, byte, token);
	} else if (byte >= '@') {
		tokenizer->state = TOKENIZER_GROUND;
		if (sequence_parse_csi(held(tokenizer), &token->sequence))
			token->kind = TOKEN_CSI;
	}
	return 1;
}

static bool in_osc(const struct tokenizer *tokenizer)
{
	return tokenizer->held[1] == ']';
}

static bool may_be_picture(const struct tokenizer *tokenizer)
{
	const char *text = buffer_text(&tokenizer->string);
	if (in_osc(tokenizer))
		return span_starts_with(buffer_span(&tokenizer->string), "1337;");
	if (tokenizer->held[1] == 'P')
		return text[0] == 'q' || (text[0] >= '0' && text[0] <= ';');
	return tokenizer->held[1] == '_' && text[0] == 'G';
}

static size_t string_room(const struct tokenizer *tokenizer)
{
	size_t most = in_osc(tokenizer) ? OSC_MAX_LENGTH : STRING_MAX_LENGTH;
	if (tokenizer->string.length >= most && may_be_picture(tokenizer))
		most = PICTURE_MAX_LENGTH;
	return most - tokenizer->string.length;
}

static void end_string(struct tokenizer *tokenizer, bool with_bell, struct terminal_token *token)
{
	emit(token, TOKEN_STRING, (uint8_t)tokenizer->held[1]);
	token->text = buffer_span(&tokenizer->string);
	token->ends_with_bell = with_bell;
	token->cut_off = string_room(tokenizer) == 0;
	tokenizer->state = TOKENIZER_GROUND;
}

static size_t read_string(struct tokenizer *tokenizer, struct span bytes,
                          struct terminal_token *token)
{
	size_t length = 0;
	while (length < bytes.length && (uint8_t)bytes.data[length] >= ' ')
		length++;
	if (length > 0) {
		/* A picture gets more room once it has filled the usual. */
		size_t room = string_room(tokenizer);
		buffer_append(&tokenizer->string, bytes.data, length < room ? length : room);
		return room > 0 && room < length ? room : length;
	}
	uint8_t byte = bytes.data[0];
	if (byte == ESC)
		tokenizer->state = TOKENIZER_STRING_ESCAPE;
	else if (byte == CANCEL || byte == SUBSTITUTE)
		tokenizer->state = TOKENIZER_GROUND;
	else if (byte == '\a' && in_osc(tokenizer))
		end_string(tokenizer, true, token);
	return 1;
}

/* ESC ends a string whatever follows, and unless that is a backslash it also starts a sequence. */
static size_t read_string_end(struct tokenizer *tokenizer, uint8_t byte,
                              struct terminal_token *token)
{
	end_string(tokenizer, false, token);
	if (byte == '\\')
		return 1;
	begin(tokenizer, TOKENIZER_ESCAPE, ESC);
	return 0;
}

static size_t read_some(struct tokenizer *tokenizer, struct span bytes,
                        struct terminal_token *token)
{
	switch (tokenizer->state) {
	case TOKENIZER_CHARACTER:
		return read_character(tokenizer, bytes.data[0], token);
	case TOKENIZER_ESCAPE:
	case TOKENIZER_CSI:
		return read_sequence(tokenizer, bytes.data[0], token);
	case TOKENIZER_STRING:
		return read_string(tokenizer, bytes, token);
	case TOKENIZER_STRING_ESCAPE:
		return read_string_end(tokenizer, bytes.data[0], token);
	default:
		return read_ground(tokenizer, bytes, token);
	}
}

void tokenizer_next(struct tokenizer *tokenizer, struct span *bytes, struct terminal_token *token)
{
	token->kind = TOKEN_NONE;
	do {
		size_t taken = read_some(tokenizer, *bytes, token);
		bytes->data += taken;
		bytes->length -= taken;
	} while (token->kind == TOKEN_NONE && tokenizer->state != TOKENIZER_GROUND &&
	         bytes->length > 0);
}

void tokenizer_trim(struct tokenizer *tokenizer)
{
	if (tokenizer->state < TOKENIZER_STRING && tokenizer->string.length > STRING_MAX_LENGTH)
		buffer_finish(&tokenizer->string);
}

void tokenizer_append_pending(const struct tokenizer *tokenizer, struct buffer *out)
{
	if (tokenizer->state != TOKENIZER_GROUND)
		buffer_append_span(out, held(tokenizer));
	if (tokenizer->state >= TOKENIZER_STRING)
		buffer_append_span(out, buffer_span(&tokenizer->string));
	if (tokenizer->state == TOKENIZER_STRING_ESCAPE)
		buffer_append_byte(out, ESC);
}
