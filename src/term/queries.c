#include "term/queries.h"

#include <stdlib.h>
#include <string.h>

#include "term/parse/tokenizer.h"

/* A sequence longer than any that we would act on is let through. */
enum {
	MAX_HELD = 5 << 20
};

struct query_filter {
	struct tokenizer tokenizer;
	struct buffer held; /* the sequence so far, as it came, while `cut` names anything */
	unsigned cut;       /* as it was when the sequence began */
	/* What ends the last thing let through, if only the sequence after it did that. */
	const char *ending;
};

static bool contains(struct span text, const char *part)
{
	return memmem(text.data, text.length, part, strlen(part)) != NULL;
}

/* These lists include what we never answer ourselves, since the user's own terminal might. */
static bool csi_is_query(const struct sequence *sequence)
{
	int first = sequence_get(sequence, 0, 0);
	switch (sequence->command) {
	case 'c':
	case 'n':
	case 'x':
	case COMMAND('>', 0, 'c'):
	case COMMAND('=', 0, 'c'):
	case COMMAND('>', 0, 'q'):
	case COMMAND('?', 0, 'n'):
	case COMMAND('?', 0, 'm'):
	case COMMAND('?', 0, 'u'):
	case COMMAND('?', 0, 'S'):
	case COMMAND(0, '$', 'p'):
	case COMMAND('?', '$', 'p'):
	case COMMAND(0, '$', 'w'):
	case COMMAND(0, '*', 'y'):
		return true;
	case 't':
		return first == 11 || (first >= 13 && first <= 21);
	default:
		return false;
	}
}

static enum query_cut classify_osc(struct span text)
{
	int number = field_number(field_take(&text, ';'));
	bool color = number == 4 || number == 5 || (number >= 10 && number <= 21);
	if ((color || number == 52) && contains(text, "?"))
		return CUT_QUERIES;
	struct span first = field_take(&text, ';');
	if (number == 99 && (contains(first, "p=?") || contains(first, "p=alive")))
		return CUT_QUERIES;
	if (number == 9)
		return field_number(first) == PARAMETER_MISSING ? CUT_ALERTS : CUT_NOTHING;
	return number == 52 || number == 99 || number == 777 ? CUT_ALERTS : CUT_NOTHING;
}

static enum query_cut classify_string(uint32_t kind, struct span text)
{
	if (kind == ']')
		return classify_osc(text);
	bool setting =
		kind == 'P' && (span_starts_with(text, "$q") || span_starts_with(text, "+q"));
	bool graphics = kind == '_' && span_starts_with(text, "G") &&
	                contains(field_take(&text, ';'), "a=q");
	return setting || graphics ? CUT_QUERIES : CUT_NOTHING;
}

static enum query_cut classify(const struct terminal_token *token)
{
	switch (token->kind) {
	case TOKEN_CONTROL:
		return token->code == '\a' ? CUT_ALERTS : CUT_NOTHING;
	case TOKEN_ESCAPE:
		return token->sequence.command == 'Z' ? CUT_QUERIES : CUT_NOTHING;
	case TOKEN_CSI:
		return csi_is_query(&token->sequence) ? CUT_QUERIES : CUT_NOTHING;
	case TOKEN_STRING:
		return classify_string(token->code, token->text);
	default:
		return CUT_NOTHING;
	}
}

/* How many bytes come before the next that could matter. */
static size_t skip_harmless(struct span bytes, unsigned cut)
{
	const char *end = memchr(bytes.data, ESC, bytes.length);
	size_t length = end ? (size_t)(end - bytes.data) : bytes.length;
	end = cut & CUT_ALERTS ? memchr(bytes.data, '\a', length) : NULL;
	return end ? (size_t)(end - bytes.data) : length;
}

struct query_filter *query_filter_create(void)
{
	return xcalloc(1, sizeof(struct query_filter));
}

void query_filter_destroy(struct query_filter *filter)
{
	if (!filter)
		return;
	tokenizer_finish(&filter->tokenizer);
	buffer_finish(&filter->held);
	free(filter);
}

static void release(struct query_filter *filter, size_t length, bool keep, struct buffer *out)
{
	if (keep)
		buffer_append(out, filter->held.data, length);
	buffer_consume(&filter->held, length);
}

/* Lets a finished sequence through, or cuts it without running its neighbours together. */
static void settle(struct query_filter *filter, const struct terminal_token *token,
                   struct buffer *out)
{
	/* The ESC that ends a string may begin the next sequence. */
	bool shares_escape = filter->tokenizer.state != TOKENIZER_GROUND && filter->held.length > 0;
	bool keep = !(classify(token) & filter->cut);
	release(filter, filter->held.length - shares_escape, keep, out);
	if (!keep && filter->ending)
		buffer_append_text(out, filter->ending);
	filter->ending = NULL;
	if (keep && shares_escape)
		filter->ending = "\033\\";
	else if (keep && token->kind == TOKEN_NONE)
		filter->ending = "\030";
}

static void filter_token(struct query_filter *filter, struct span *bytes, unsigned cut,
                         struct buffer *out)
{
	struct span before = *bytes;
	struct terminal_token token;
	tokenizer_next(&filter->tokenizer, bytes, &token);
	buffer_append(&filter->held, before.data, before.length - bytes->length);
	if (filter->tokenizer.state == TOKENIZER_GROUND || token.kind == TOKEN_STRING) {
		settle(filter, &token, out);
		filter->cut = filter->held.length > 0 ? cut : CUT_NOTHING;
	}
	if (filter->held.length > MAX_HELD)
		filter->cut = CUT_NOTHING;
	if (filter->cut == CUT_NOTHING)
		release(filter, filter->held.length, true, out);
}

void query_filter_write(struct query_filter *filter, struct span bytes, unsigned cut,
                        struct buffer *out)
{
	while (bytes.length > 0) {
		if (filter->tokenizer.state == TOKENIZER_GROUND) {
			size_t harmless = skip_harmless(bytes, cut);
			buffer_append(out, bytes.data, harmless);
			bytes = span_after(bytes, harmless);
			filter->cut = cut;
			filter->ending = harmless > 0 ? NULL : filter->ending;
		}
		if (bytes.length > 0)
			filter_token(filter, &bytes, cut, out);
	}
}

void query_filter_flush(struct query_filter *filter, struct buffer *out)
{
	release(filter, filter->held.length, true, out);
	tokenizer_finish(&filter->tokenizer);
	filter->ending = NULL;
}

struct span query_find(struct span bytes)
{
	struct tokenizer tokenizer = {0};
	struct terminal_token token = {0};
	const char *start = bytes.data;
	while (bytes.length > 0 && classify(&token) != CUT_QUERIES) {
		if (token.kind == TOKEN_STRING && tokenizer.state != TOKENIZER_GROUND)
			start = bytes.data - 1;
		if (tokenizer.state == TOKENIZER_GROUND) {
			bytes = span_after(bytes, skip_harmless(bytes, CUT_QUERIES));
			start = bytes.data;
		}
		if (bytes.length > 0)
			tokenizer_next(&tokenizer, &bytes, &token);
	}
	bool between = tokenizer.state == TOKENIZER_GROUND;
	struct span found = {between ? bytes.data : start, 0};
	if (classify(&token) == CUT_QUERIES)
		found = (struct span){start, bytes.data - start - !between};
	tokenizer_finish(&tokenizer);
	return found;
}
