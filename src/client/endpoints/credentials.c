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

static bool equals_any_case(struct span text, const char *word)
{
	return text.length == strlen(word) && starts_with_any_case(text, word);
}

/* What may follow a closing quote in a script, a .env file or JSON. */
static bool is_end_of_value(struct span rest)
{
	rest = span_trim(rest);
	if (rest.length > 0 && strchr(",;\\", rest.data[0]))
		rest = span_trim(span_after(rest, 1));
	return rest.length == 0 || (rest.data[0] == '#' && !memchr(rest.data, '\n', rest.length));
}

static struct span unquoted(struct span text)
{
	struct span inside, rest;
	text = span_trim(text);
	bool quoted = plain_text_split_quoted(text, &inside, &rest) && is_end_of_value(rest);
	return quoted ? span_trim(inside) : text;
}

/* What follows a name: in quotes, or else up to a # that follows a space. */
static struct span value_of(struct span text)
{
	struct span value = unquoted(text);
	if (value.length < span_trim(text).length)
		return value;
	for (size_t i = 1; i < value.length; i++)
		if (isblank((unsigned char)value.data[i - 1]) && value.data[i] == '#' &&
		    is_end_of_value(span_after(value, i)))
			return span_trim(span_first(value, i));
	return value;
}

/* Splits NAME: VALUE at the first of `separators`. Without one, the name is empty. */
static struct span split_name(struct span line, const char *separators, struct span *value)
{
	size_t end = 0;
	while (end < line.length && !strchr(separators, line.data[end]))
		end++;
	*value = value_of(span_after(line, end + 1));
	return unquoted(span_first(line, end < line.length ? end : 0));
}

static struct span without_prefix(struct span text, const char *prefix)
{
	return starts_with_any_case(text, prefix) ? unquoted(span_after(text, strlen(prefix)))
	                                          : text;
}

static struct span bare_key(struct span text, const char *variable)
{
	text = without_prefix(without_prefix(unquoted(text), "export "), "$env:");
	struct span value, name = split_name(text, "=:", &value);
	bool named = equals_any_case(name, variable) || equals_any_case(name, "Authorization");
	return without_prefix(named ? value : text, "Bearer ");
}

/* NAME = VALUE or NAME="VALUE". A key in base64 has its = only at the end. */
static bool is_assignment(struct span text)
{
	const char *sign = memchr(text.data, '=', text.length);
	return sign && sign > text.data && sign < text.data + text.length - 1 &&
	       strchr(" \"'", sign[1]);
}

static bool is_printable_ascii(struct span text)
{
	for (size_t i = 0; i < text.length; i++)
		if ((unsigned char)text.data[i] < ' ' || (unsigned char)text.data[i] > '~')
			return false;
	return true;
}

char *credentials_clean_secret(struct span pasted, const char *variable, struct error *error)
{
	struct buffer text = secret_buffer();
	bool decoded = plain_text_decode(&text, span_first(pasted, SECRET_MAX_SIZE), error);
	struct span key = bare_key(buffer_span(&text), variable);
	char *secret = NULL;
	if (!decoded)
		error_wrap(error, "the key is not text");
	else if (key.length == 0)
		error_set(error, ERROR_USAGE, "the key is empty");
	else if (key.length > MAX_KEY_LENGTH || pasted.length > SECRET_MAX_SIZE)
		error_set(error, ERROR_USAGE, "the key is longer than %d bytes", MAX_KEY_LENGTH);
	else if (!is_printable_ascii(key))
		error_set(error, ERROR_USAGE, "the key is not one line of plain ASCII");
	else if (is_assignment(key))
		error_set(error, ERROR_USAGE, "that sets a variable other than %s", variable);
	else
		secret = secret_copy(key);
	log_mask(secret);
	secret_buffer_finish(&text);
	return secret;
}

char *credentials_clean_key(struct span pasted, struct error *error)
{
	char *secret = credentials_clean_secret(pasted, "SANDBOX_API_KEY", error);
	if (!secret)
		error_advise(error, "give the SANDBOX_API_KEY that the endpoint was deployed with");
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
		if (equals_any_case(name, names[i]))
			return true;
	return false;
}

/* The value that one of the parsed `headers` has for `name`; with no data if none has. */
static struct span find_value(struct span headers, struct span name)
{
	for (struct span line; plain_text_next_line(&headers, &line);)
		if (line.length > name.length && line.data[name.length] == ':' &&
		    strncasecmp(line.data, name.data, name.length) == 0)
			return span_after(line, name.length + strlen(": "));
	return (struct span){0};
}

static bool add_header(struct buffer *headers, struct span line, struct error *error)
{
	struct span value, name = split_name(line, ":", &value), inside, rest;
	if (!is_header_name(name) || value.length == 0 || !is_printable_ascii(value)) {
		error_set(error, ERROR_USAGE, "this is not a header");
		return error_advise(error, "write one \"Name: value\" a line, in plain ASCII");
	}
	if (strchr("\"'", value.data[0]) && !plain_text_split_quoted(value, &inside, &rest))
		return error_set(error, ERROR_USAGE, "the value's quote is not closed");
	struct span earlier = find_value(buffer_span(headers), name);
	if (earlier.length == value.length && memcmp(earlier.data, value.data, value.length) == 0)
		return true;
	if (earlier.data) {
		error_set(error, ERROR_USAGE, "%.*s is set again, to another value",
		          (int)name.length, name.data);
		return error_advise(error,
		                    "remove one of the two, or join the values with a comma");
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
