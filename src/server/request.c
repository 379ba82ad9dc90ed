#include "server/request.h"

#include <libwebsockets.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

static const struct {
	const char *name;
	enum lws_token_indexes token;
	bool expects_body;
} methods[] = {
	{"GET", WSI_TOKEN_GET_URI},         {"POST", WSI_TOKEN_POST_URI, true},
	{"PUT", WSI_TOKEN_PUT_URI, true},   {"PATCH", WSI_TOKEN_PATCH_URI, true},
	{"DELETE", WSI_TOKEN_DELETE_URI},   {"HEAD", WSI_TOKEN_HEAD_URI},
	{"OPTIONS", WSI_TOKEN_OPTIONS_URI},
};

static void refuse(struct request_head *head, int status, const char *reason)
{
	head->refusal_status = status;
	head->refusal = reason;
	head->last_on_connection = true;
}

/* NULL if there is no such fragment. */
static char *copy_fragment(struct lws *wsi, enum lws_token_indexes token, int index)
{
	/* Room for a NUL, and one more that some versions ask for. */
	int size = lws_hdr_fragment_length(wsi, token, index) + 2;
	char *text = xcalloc(size, 1);
	if (lws_hdr_copy_fragment(wsi, text, size, token, index) >= 0)
		return text;
	free(text);
	return NULL;
}

static void read_target(struct request_head *head, struct lws *wsi, enum lws_token_indexes token)
{
	head->path = copy_fragment(wsi, token, 0);
	/* The path was split there, and which of the two characters it was is lost. */
	char *rest = copy_fragment(wsi, token, 1);
	if (rest)
		refuse(head, 400, "Percent-encode & and ; in a path");
	free(rest);

	char *argument;
	for (int i = 0; (argument = copy_fragment(wsi, WSI_TOKEN_HTTP_URI_ARGS, i)); i++) {
		strv_push(&head->query, argument);
		free(argument);
	}
}

static void read_body_length(struct request_head *head, struct lws *wsi, bool expects_body)
{
	const char *length = request_head_header(head, wsi, "content-length");
	if (request_head_header(head, wsi, "transfer-encoding")) {
		/* libwebsockets would pass the chunk framing on as data, and never find the end. */
		refuse(head, 411, "Send the body with a Content-Length");
		head->body_length = UINT64_MAX;
	} else if (!length) {
		/* libwebsockets takes whatever follows such a request for its body. */
		head->last_on_connection |= expects_body;
	} else if (!parse_number(span_trim(span_of(length)), INT64_MAX, &head->body_length)) {
		refuse(head, 400, "Invalid Content-Length");
	}
}

void request_head_read(struct request_head *head, struct lws *wsi)
{
	*head = (struct request_head){.method = ""};
	for (size_t i = 0; i < COUNT_OF(methods) && !head->path; i++) {
		if (lws_hdr_total_length(wsi, methods[i].token) == 0)
			continue;
		head->method = methods[i].name;
		read_target(head, wsi, methods[i].token);
		read_body_length(head, wsi, methods[i].expects_body);
	}
	if (!head->path) {
		head->path = xstrdup("");
		refuse(head, 400, "Invalid request line");
	}
	head->expects_continue = lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_EXPECT) > 0;
	const char *connection = request_head_header(head, wsi, "connection");
	head->last_on_connection |= connection && strcasestr(connection, "close");
}

void request_head_finish(struct request_head *head)
{
	free(head->path);
	strv_finish(&head->query);
	strv_finish(&head->headers);
}

const char *request_head_query(const struct request_head *head, const char *name)
{
	size_t length = strlen(name);
	for (size_t i = 0; i < head->query.count; i++) {
		const char *argument = head->query.items[i];
		if (strncmp(argument, name, length) != 0)
			continue;
		if (argument[length] == '=')
			return argument + length + 1;
		if (argument[length] == '\0')
			return "";
	}
	return NULL;
}

/* libwebsockets keeps the headers that it knows under a token, and the others by name. */
static char *copy_header(struct lws *wsi, const char *key)
{
	for (enum lws_token_indexes token = 0; token < WSI_TOKEN_COUNT; token++) {
		const char *known = (const char *)lws_token_to_string(token);
		if (known && strcmp(known, key) == 0)
			return copy_fragment(wsi, token, 0);
	}
	int length = lws_hdr_custom_length(wsi, key, (int)strlen(key));
	if (length < 0)
		return NULL;
	char *value = xcalloc(length + 1, 1);
	lws_hdr_custom_copy(wsi, value, length + 1, key, (int)strlen(key));
	return value;
}

const char *request_head_header(struct request_head *head, struct lws *wsi, const char *name)
{
	char key[64];
	snprintf(key, sizeof(key), "%s:", name);
	char *value = copy_header(wsi, key);
	if (!value)
		return NULL;
	strv_push(&head->headers, value);
	free(value);
	return head->headers.items[head->headers.count - 1];
}
