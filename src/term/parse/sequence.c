#include "term/parse/sequence.h"

#include <string.h>

static int add_digit(int value, int digit)
{
	value = value * 10 + digit;
	return value < PARAMETER_MAX ? value : PARAMETER_MAX;
}

/* Returns where the parameters end. Those past the last that fits are dropped. */
static const uint8_t *parse_parameters(const uint8_t *in, const uint8_t *end,
                                       struct sequence *sequence)
{
	int count = 0;
	sequence->after_colon = 0;
	for (;; in++) {
		const uint8_t *start = in;
		int value = 0;
		for (; in < end && (uint8_t)(*in - '0') < 10; in++)
			value = add_digit(value, *in - '0');
		if (count < SEQUENCE_MAX_PARAMETERS)
			sequence->parameters[count++] = in == start ? PARAMETER_MISSING : value;
		if (in == end || (*in != ';' && *in != ':'))
			break;
		if (*in == ':' && count < SEQUENCE_MAX_PARAMETERS)
			sequence->after_colon |= 1U << count;
	}
	sequence->count = count;
	return in;
}

size_t sequence_parse_csi(struct span bytes, struct sequence *sequence)
{
	const uint8_t *start = (const uint8_t *)bytes.data;
	size_t length = bytes.length < SEQUENCE_MAX_LENGTH ? bytes.length : SEQUENCE_MAX_LENGTH;
	const uint8_t *end = start + length;
	if (length < 3 || start[1] != '[')
		return 0;
	const uint8_t *in = start + 2;
	int leader = *in >= '<' && *in <= '?' ? *in++ : 0;
	in = parse_parameters(in, end, sequence);
	int intermediate = in < end && *in >= ' ' && *in <= '/' ? *in++ : 0;
	if (in == end || *in < '@' || *in > '~')
		return 0;
	sequence->command = COMMAND(leader, intermediate, *in);
	return in + 1 - start;
}

struct span field_take(struct span *text, char separator)
{
	const char *end = text->length > 0 ? memchr(text->data, separator, text->length) : NULL;
	struct span field = end ? span_first(*text, end - text->data) : *text;
	*text = span_after(*text, field.length + 1);
	return field;
}

int field_number(struct span field)
{
	int value = 0;
	for (size_t i = 0; i < field.length; i++) {
		if (field.data[i] < '0' || field.data[i] > '9')
			return PARAMETER_MISSING;
		value = add_digit(value, field.data[i] - '0');
	}
	return field.length > 0 ? value : PARAMETER_MISSING;
}
