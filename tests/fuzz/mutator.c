/*
 * Changing bytes mostly breaks JSON, and so stops at jansson. Every second change therefore puts a
 * whole awkward value in the place of another.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* clang-format off */
static const char *const values[] = {
	"null", "true", "false", "[]", "{}", "[[]]", "[null]", "[{}]", "[\"\"]",
	"0", "1", "-1", "2", "255", "256", "1000", "1001", "65535", "65536", "0.5", "1e308", "-1e308",
	"2147483647", "2147483648", "-2147483649", "9223372036854775807", "-9223372036854775808",
	"\"\"", "\".\"", "\"..\"", "\"/\"", "\"../out/x\"", "\"a/b\"", "\"%00\"", "\"%\"", "\"%ff\"",
	"\"\\u001b[2J\"", "\"\\u009b\"", "\"\\u0000\"", "\"\\n\"", "\"\\u202e\"", "\"日本語\"",
};
/* clang-format on */

static bool is_among(uint8_t byte, const char *set)
{
	return byte && strchr(set, byte);
}

static size_t value_end(const uint8_t *data, size_t size, size_t at)
{
	bool quoted = false;
	for (int depth = 0; at < size; at++) {
		if (quoted && data[at] == '\\')
			at++;
		else if (data[at] == '"')
			quoted = !quoted;
		else if (!quoted && depth == 0 && is_among(data[at], ",]}\n"))
			break;
		else if (!quoted)
			depth += is_among(data[at], "[{") - is_among(data[at], "]}");
	}
	return at < size ? at : size;
}

/* Where a value begins, at or after `at`; `size` if none does. */
static size_t value_start(const uint8_t *data, size_t size, size_t at)
{
	for (; at + 1 < size; at++) {
		bool follows_key = data[at] == '"' && data[at + 1] == ':';
		if (follows_key)
			return at + 2;
		if (data[at] == '[' && (at == 0 || data[at - 1] != '\033'))
			return at + 1;
	}
	return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	size_t start = value_start(data, size, rand_r(&seed) % (size + 1));
	size_t end = value_end(data, size, start);
	const char *value = values[rand_r(&seed) % COUNT_OF(values)];
	size_t length = strlen(value), new_size = size - (end - start) + length;
	if (rand_r(&seed) % 2 || start == size || new_size > max_size)
		return LLVMFuzzerMutate(data, size, max_size);
	memmove(data + start + length, data + end, size - end);
	for (size_t i = 0; i < length; i++)
		data[start + i] = value[i];
	return new_size;
}
