#include "gateway/secrets/placeholder.h"

#include <stdio.h>
#include <string.h>

#include "base/digest.h"
#include "base/encoding.h"

struct placeholder placeholder_for(const char *name)
{
	char checksum[CHECKSUM_SIZE];
	digest_of(span_of(name), checksum);
	struct placeholder placeholder;
	snprintf(placeholder.text, sizeof(placeholder.text), "dunemux-secret-%.32s", checksum);
	return placeholder;
}

/* Not every name with "key" or "token": hosts send Idempotency-Key and its like back. */
static bool carries_keys(const char *name)
{
	static const char *const parts[] = {
		"api-key",          "api_key",           "apikey",       "api-token",
		"auth-key",         "auth-token",        "access-token", "private-token",
		"subscription-key", "subscription-token"};
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (strcasestr(name, parts[i]))
			return true;
	return strcasecmp(name, "Authorization") == 0;
}

/* Returns whether there was a placeholder. Each is replaced once, which bounds the result. */
static bool replace(struct buffer *text, const struct substitution *secrets, size_t count)
{
	bool replaced = false;
	for (size_t i = 0; i < count; i++) {
		struct span old = buffer_span(text), wanted = span_of(secrets[i].placeholder.text);
		const char *found = memmem(old.data, old.length, wanted.data, wanted.length);
		if (!found)
			continue;
		size_t before = (size_t)(found - old.data);
		struct buffer changed = {0};
		buffer_append_span(&changed, span_first(old, before));
		buffer_append_text(&changed, secrets[i].value);
		buffer_append_span(&changed, span_after(old, before + wanted.length));
		buffer_finish(text);
		*text = changed;
		replaced = true;
	}
	return replaced;
}

void placeholders_replace(struct buffer *out, const char *name, struct span value,
                          const struct substitution *secrets, size_t count)
{
	static const char basic[] = "Basic ";
	if (!carries_keys(name)) {
		buffer_append_span(out, value);
		return;
	}
	struct buffer text = {0};
	if (value.length > strlen(basic) && strncasecmp(value.data, basic, strlen(basic)) == 0 &&
	    base64_decode(&text, span_trim(span_after(value, strlen(basic)))) &&
	    replace(&text, secrets, count)) {
		buffer_append_text(out, basic);
		base64_encode(out, buffer_span(&text));
	} else {
		buffer_truncate(&text, 0);
		buffer_append_span(&text, value);
		replace(&text, secrets, count);
		buffer_append_span(out, buffer_span(&text));
	}
	buffer_finish(&text);
}
