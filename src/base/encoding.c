#include "base/encoding.h"

#include <stdint.h>
#include <string.h>

/* libsodium's base64 runs in constant time, which is too slow for streams; it has no base32. */
struct alphabet {
	const char *digits;
	int bits;
};

static const struct alphabet base64 = {
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 6};
static const struct alphabet base32 = {"abcdefghijklmnopqrstuvwxyz234567", 5};

static size_t encode(struct buffer *out, struct span bytes, struct alphabet alphabet)
{
	char *text = buffer_reserve(out, bytes.length * 8 / alphabet.bits + 1);
	uint32_t mask = (1U << alphabet.bits) - 1;
	uint32_t pending = 0;
	int pending_bits = 0;
	size_t length = 0;
	for (size_t i = 0; i < bytes.length; i++) {
		pending = pending << 8 | (unsigned char)bytes.data[i];
		for (pending_bits += 8; pending_bits >= alphabet.bits;) {
			pending_bits -= alphabet.bits;
			text[length++] = alphabet.digits[pending >> pending_bits & mask];
		}
	}
	if (pending_bits > 0)
		text[length++] = alphabet.digits[pending << (alphabet.bits - pending_bits) & mask];
	buffer_commit(out, length);
	return length;
}

static bool decode(struct buffer *out, struct span text, struct alphabet alphabet)
{
	int8_t values[256];
	memset(values, -1, sizeof(values));
	for (int8_t value = 0; alphabet.digits[value]; value++)
		values[(unsigned char)alphabet.digits[value]] = value;

	char *bytes = buffer_reserve(out, text.length);
	uint32_t pending = 0;
	int pending_bits = 0;
	size_t length = 0;
	size_t read = 0;
	for (; read < text.length && values[(unsigned char)text.data[read]] >= 0; read++) {
		pending =
			pending << alphabet.bits | (uint8_t)values[(unsigned char)text.data[read]];
		pending_bits += alphabet.bits;
		if (pending_bits >= 8) {
			pending_bits -= 8;
			bytes[length++] = (char)(pending >> pending_bits);
		}
	}
	bool whole = read == text.length && pending_bits < alphabet.bits &&
	             (pending & ((1U << pending_bits) - 1)) == 0;
	buffer_commit(out, whole ? length : 0);
	return whole;
}

void base64_encode(struct buffer *out, struct span bytes)
{
	for (size_t length = encode(out, bytes, base64); length % 4 != 0; length++)
		buffer_append_byte(out, '=');
}

bool base64_decode(struct buffer *out, struct span text)
{
	for (int pad = 0; pad < 2 && text.length > 0 && text.data[text.length - 1] == '='; pad++)
		text.length--;
	return decode(out, text, base64);
}

void base32_encode(struct buffer *out, struct span bytes)
{
	encode(out, bytes, base32);
}

static bool is_unreserved(char byte)
{
	return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
	       (byte >= '0' && byte <= '9') || strchr("-._~", byte);
}

void percent_encode(struct buffer *out, struct span bytes, const char *keep)
{
	for (size_t i = 0; i < bytes.length; i++) {
		char byte = bytes.data[i];
		if (byte != '\0' && (is_unreserved(byte) || (keep && strchr(keep, byte))))
			buffer_append_byte(out, byte);
		else
			buffer_printf(out, "%%%02X", (unsigned char)byte);
	}
}

static int hex_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return digit - '0';
	if (digit >= 'a' && digit <= 'f')
		return digit - 'a' + 10;
	if (digit >= 'A' && digit <= 'F')
		return digit - 'A' + 10;
	return -1;
}

bool percent_decode(struct buffer *out, struct span text)
{
	for (size_t i = 0; i < text.length; i++) {
		if (text.data[i] != '%') {
			buffer_append_byte(out, text.data[i]);
			continue;
		}
		if (text.length - i < 3)
			return false;
		int high = hex_value(text.data[++i]);
		int low = hex_value(text.data[++i]);
		if (high < 0 || low < 0)
			return false;
		buffer_append_byte(out, (char)(high << 4 | low));
	}
	return true;
}
