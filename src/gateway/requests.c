#include "gateway/requests.h"

#include <ctype.h>
#include <http_parser.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct request_rewriter {
	struct request_rules rules;
	http_parser parser;
	bool upgraded; /* the rest is not HTTP, and passes unchanged, with no secret put in */

	/* Of the request in hand. The parser bounds its head to 80 KiB. */
	struct buffer target, headers, name, value;
	bool in_value, in_body;
	int hosts;

	/* Of the call in hand. */
	struct buffer *out;
	const char *refusal;
};

static int refuse(struct request_rewriter *rewriter, const char *reason)
{
	rewriter->refusal = reason;
	return -1;
}

static bool is_token(struct span name)
{
	for (size_t i = 0; i < name.length; i++)
		if (!isalnum((unsigned char)name.data[i]) && name.data[i] != '-' &&
		    name.data[i] != '_' && name.data[i] != '.')
			return false;
	return name.length > 0;
}

static bool has_control(struct span text)
{
	for (size_t i = 0; i < text.length; i++)
		if (iscntrl((unsigned char)text.data[i]) && text.data[i] != '\t')
			return true;
	return false;
}

/* Some servers take an underscore for a dash. */
static bool is_header(const char *name, const char *wanted)
{
	for (; *name && *wanted; name++, wanted++)
		if ((*name == '_' ? '-' : tolower((unsigned char)*name)) != *wanted)
			return false;
	return *name == *wanted;
}

static bool names_our_host(const struct request_rules *rules, struct span value)
{
	struct host_rule named;
	struct error ignored;
	char *text = xstrndup(value.data, value.length);
	bool same = host_rule_parse(text, &named, &ignored) &&
	            text_equals(named.host, rules->host) &&
	            (!named.port || named.port == rules->port);
	free(text);
	return same;
}

static int finish_header(struct request_rewriter *rewriter)
{
	const struct request_rules *rules = &rewriter->rules;
	const char *name = buffer_text(&rewriter->name);
	struct span value = span_trim(buffer_span(&rewriter->value));
	if (!is_token(buffer_span(&rewriter->name)) || has_control(value))
		return refuse(rewriter, "a header is malformed");
	if (is_header(name, "host") && (rewriter->hosts++ > 0 || !names_our_host(rules, value)))
		return refuse(rewriter, "its Host header names another host");
	if (is_header(name, "transfer-encoding") &&
	    (value.length != strlen("chunked") ||
	     strncasecmp(value.data, "chunked", value.length) != 0))
		return refuse(rewriter, "its Transfer-Encoding is not \"chunked\"");
	if (!is_header(name, "transfer-encoding") && !is_header(name, "content-length")) {
		buffer_printf(&rewriter->headers, "%s: ", name);
		placeholders_replace(&rewriter->headers, name, value, rules->secrets,
		                     rules->secret_count);
		buffer_append_text(&rewriter->headers, "\r\n");
	}
	buffer_truncate(&rewriter->name, 0);
	buffer_truncate(&rewriter->value, 0);
	rewriter->in_value = false;
	return rewriter->headers.length > 4UL * HTTP_MAX_HEADER_SIZE
	               ? refuse(rewriter, "its headers are too long")
	               : 0;
}

static int on_target(http_parser *parser, const char *bytes, size_t length)
{
	buffer_append(&((struct request_rewriter *)parser->data)->target, bytes, length);
	return 0;
}

/* Headers that follow a body are dropped. */
static int on_name(http_parser *parser, const char *bytes, size_t length)
{
	struct request_rewriter *rewriter = parser->data;
	if (rewriter->in_body)
		return 0;
	if (rewriter->in_value && finish_header(rewriter) != 0)
		return -1;
	buffer_append(&rewriter->name, bytes, length);
	return 0;
}

static int on_value(http_parser *parser, const char *bytes, size_t length)
{
	struct request_rewriter *rewriter = parser->data;
	if (rewriter->in_body)
		return 0;
	rewriter->in_value = true;
	buffer_append(&rewriter->value, bytes, length);
	return 0;
}

static const char *fault_of(const struct request_rewriter *rewriter)
{
	const http_parser *parser = &rewriter->parser;
	const char *target = buffer_text(&rewriter->target);
	bool chunked = parser->flags & F_CHUNKED;
	bool has_body = chunked || (parser->flags & F_CONTENTLENGTH && parser->content_length > 0);
	if (rewriter->hosts == 0)
		return "it has no Host header";
	if (parser->http_major != 1 || parser->http_minor > 1 || (chunked && !parser->http_minor))
		return "it is not HTTP/1.1";
	if (target[0] != '/' || has_control(buffer_span(&rewriter->target)) || strchr(target, '\t'))
		return "its target is not a path";
	if (parser->method == HTTP_TRACE || parser->method == HTTP_CONNECT)
		return "TRACE and CONNECT do not pass";
	/* Some servers read the body of these as the start of the next request. */
	if (has_body && (parser->method == HTTP_GET || parser->method == HTTP_HEAD ||
	                 parser->method == HTTP_OPTIONS || parser->upgrade))
		return "such a request may have no body";
	return NULL;
}

static int on_head_complete(http_parser *parser)
{
	struct request_rewriter *rewriter = parser->data;
	const struct request_rules *rules = &rewriter->rules;
	struct buffer *out = rewriter->out;
	/* A proxy would serve whatever came next, for any host, so it is never left unread. */
	if (rules->proxy)
		parser->upgrade = false;
	if (rewriter->name.length > 0 && finish_header(rewriter) != 0)
		return -1;
	const char *fault = fault_of(rewriter);
	if (fault)
		return refuse(rewriter, fault);
	buffer_printf(out, "%s %s%s%s HTTP/1.%u\r\n%s%s", http_method_str(parser->method),
	              rules->proxy ? "http://" : "", rules->proxy ? rules->host : "",
	              buffer_text(&rewriter->target), parser->http_minor,
	              buffer_text(&rewriter->headers),
	              rules->proxy ? rules->proxy->authorization : "");
	if (parser->flags & F_CHUNKED)
		buffer_append_text(out, "Transfer-Encoding: chunked\r\n");
	else if (parser->flags & F_CONTENTLENGTH)
		buffer_printf(out, "Content-Length: %ju\r\n", (uintmax_t)parser->content_length);
	buffer_append_text(out, "\r\n");
	rewriter->in_body = true;
	return 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t length)
{
	struct buffer *out = ((struct request_rewriter *)parser->data)->out;
	bool chunked = parser->flags & F_CHUNKED && length > 0;
	if (chunked)
		buffer_printf(out, "%zx\r\n", length);
	buffer_append(out, bytes, length);
	if (chunked)
		buffer_append_text(out, "\r\n");
	return 0;
}

static int on_complete(http_parser *parser)
{
	struct request_rewriter *rewriter = parser->data;
	if (parser->flags & F_CHUNKED)
		buffer_append_text(rewriter->out, "0\r\n\r\n");
	buffer_truncate(&rewriter->target, 0);
	buffer_truncate(&rewriter->headers, 0);
	rewriter->in_body = false;
	rewriter->hosts = 0;
	rewriter->upgraded = parser->upgrade;
	return 0;
}

struct request_rewriter *request_rewriter_create(const struct request_rules *rules)
{
	struct request_rewriter *rewriter = xcalloc(1, sizeof(*rewriter));
	rewriter->rules = *rules;
	http_parser_init(&rewriter->parser, HTTP_REQUEST);
	rewriter->parser.data = rewriter;
	return rewriter;
}

void request_rewriter_destroy(struct request_rewriter *rewriter)
{
	if (!rewriter)
		return;
	buffer_finish(&rewriter->target);
	buffer_finish(&rewriter->headers);
	buffer_finish(&rewriter->name);
	buffer_finish(&rewriter->value);
	free(rewriter);
}

bool request_rewriter_feed(struct request_rewriter *rewriter, struct span bytes, struct buffer *out,
                           struct error *error)
{
	static const http_parser_settings settings = {
		.on_url = on_target,
		.on_header_field = on_name,
		.on_header_value = on_value,
		.on_headers_complete = on_head_complete,
		.on_body = on_body,
		.on_message_complete = on_complete,
	};
	http_parser *parser = &rewriter->parser;
	rewriter->out = out;
	if (!rewriter->upgraded && bytes.length > 0)
		bytes = span_after(
			bytes, http_parser_execute(parser, &settings, bytes.data, bytes.length));
	if (parser->http_errno != HPE_OK)
		return error_set(error, ERROR_DENIED, "a request was refused: %s",
		                 rewriter->refusal ? rewriter->refusal
		                                   : http_errno_description(parser->http_errno));
	if (rewriter->upgraded)
		buffer_append_span(out, bytes);
	return true;
}
