#include "client/endpoints/credentials.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/files.h"
#include "base/log.h"
#include "store/plain_text.h"
#include "store/secret.h"

enum {
	/* The WebSocket library has 4 KiB for a request and all of its headers. */
	MAX_KEY_LENGTH = 2048,
	MAX_HEADERS = 32,
};

static bool starts_with_any_case(struct span text, const char *prefix)
{
	return text.length >= strlen(prefix) && strncasecmp(text.data, prefix, strlen(prefix)) == 0;
}

static struct span unquoted(struct span text)
{
	text = span_trim(text);
	if (text.length >= 2 && strchr("\"'", text.data[0]) &&
	    text.data[text.length - 1] == text.data[0])
		return span_trim((struct span){text.data + 1, text.length - 2});
	return text;
}

static struct span bare_key(struct span text)
{
	static const char *const wrappings[] = {"export ",
	                                        "SANDBOX_API_KEY=", "Authorization:", "Bearer "};
	text = unquoted(text);
	for (size_t i = 0; i < COUNT_OF(wrappings); i++)
		if (starts_with_any_case(text, wrappings[i]))
			text = unquoted(span_after(text, strlen(wrappings[i])));
	return text;
}

static bool is_printable_ascii(struct span text)
{
	for (size_t i = 0; i < text.length; i++)
		if ((unsigned char)text.data[i] < ' ' || (unsigned char)text.data[i] > '~')
			return false;
	return true;
}

char *credentials_clean_key(struct span pasted, struct error *error)
{
	struct buffer text = secret_buffer();
	bool decoded = plain_text_decode(&text, span_first(pasted, SECRET_MAX_SIZE), error);
	struct span key = bare_key(buffer_span(&text));
	char *secret = NULL;
	if (!decoded)
		error_wrap(error, "the key is not text");
	else if (key.length == 0)
		error_set(error, ERROR_USAGE, "the key is empty");
	else if (key.length > MAX_KEY_LENGTH || pasted.length > SECRET_MAX_SIZE)
		error_set(error, ERROR_USAGE, "the key is longer than %d bytes", MAX_KEY_LENGTH);
	else if (!is_printable_ascii(key))
		error_set(error, ERROR_USAGE, "the key is not one line of plain ASCII");
	else
		secret = secret_copy(key);
	if (!secret)
		error_advise(error, "give the SANDBOX_API_KEY that the endpoint was deployed with");
	log_mask(secret);
	secret_buffer_finish(&text);
	return secret;
}

static bool is_header_name(struct span name)
{
	for (size_t i = 0; i < name.length; i++)
		if (!isalnum((unsigned char)name.data[i]) &&
		    !strchr("!#$%&'*+-.^_`|~", name.data[i]))
			return false;
	return name.length > 0 && is_printable_ascii(name);
}

static bool is_ours_to_send(struct span name)
{
	static const char *const names[] = {"Authorization", "Connection", "Content-Length",
	                                    "Host",          "Upgrade",    "Transfer-Encoding"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (name.length == strlen(names[i]) && starts_with_any_case(name, names[i]))
			return true;
	return false;
}

static bool add_header(struct buffer *headers, struct span line, struct error *error)
{
	const char *colon = memchr(line.data, ':', line.length);
	size_t split = colon ? (size_t)(colon - line.data) : 0;
	struct span name = span_trim(span_first(line, split));
	struct span value = span_trim(span_after(line, split + 1));
	if (!is_header_name(name) || value.length == 0 || !is_printable_ascii(value)) {
		error_set(error, ERROR_USAGE, "this is not a header");
		return error_advise(error, "write one \"Name: value\" a line, in plain ASCII");
	}
	if (is_ours_to_send(name)) {
		error_set(error, ERROR_USAGE, "dunemux sends %.*s itself", (int)name.length,
		          name.data);
		return error_advise(error,
		                    "remove that line; a key is given apart from the headers");
	}
	buffer_append_span(headers, name);
	buffer_append_text(headers, ": ");
	buffer_append_span(headers, value);
	buffer_append_byte(headers, '\n');
	return true;
}

static bool add_headers(struct buffer *headers, const char *origin, struct span text,
                        struct error *error)
{
	int count = 0;
	struct span line;
	for (int number = 1; plain_text_next_line(&text, &line); number++) {
		line = unquoted(line);
		if (line.length == 0 || line.data[0] == '#')
			continue;
		if (!add_header(headers, line, error))
			return error_wrap(error, "%s:%d", origin, number);
		count++;
	}
	if (count == 0 || count > MAX_HEADERS)
		return error_set(error, ERROR_USAGE, "%s must have from 1 to %d headers", origin,
		                 MAX_HEADERS);
	return true;
}

static char *parse_headers(const char *origin, struct span contents, struct error *error)
{
	struct buffer text = secret_buffer();
	struct buffer headers = secret_buffer();
	bool decoded = plain_text_decode(&text, contents, error) || error_wrap(error, "%s", origin);
	char *secret = decoded && add_headers(&headers, origin, buffer_span(&text), error)
	                       ? secret_copy(buffer_span(&headers))
	                       : NULL;
	secret_buffer_finish(&headers);
	secret_buffer_finish(&text);
	return secret;
}

char *credentials_read_headers(const char *path, struct error *error)
{
	struct buffer contents = secret_buffer();
	char *headers = file_read(path, SECRET_MAX_SIZE, &contents, error)
	                        ? parse_headers(path, buffer_span(&contents), error)
	                        : NULL;
	secret_buffer_finish(&contents);
	return headers;
}

static bool has_name(const struct header_list *list, const char *header)
{
	for (size_t i = 0; i < list->count; i++)
		if (strncasecmp(list->items[i], header, strcspn(header, ":") + 1) == 0)
			return true;
	return false;
}

void header_list_merge(struct header_list *list, const char *headers)
{
	struct span rest = span_of(headers ? headers : "");
	for (struct span line; plain_text_next_line(&rest, &line);) {
		if (has_name(list, line.data))
			continue;
		char *header = secret_copy(line);
		log_mask(span_after(span_of(header), strcspn(header, " ") + 1).data);
		list->items = xreallocarray(list->items, list->count + 2, sizeof(*list->items));
		list->items[list->count++] = header;
		list->items[list->count] = NULL;
	}
}

void header_list_finish(struct header_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		secret_free(list->items[i]);
	free(list->items);
	*list = (struct header_list){0};
}
