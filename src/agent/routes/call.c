#include "agent/routes/call.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

static const struct {
	int number;
	int status;
	const char *code;
} errno_replies[] = {
	{ENOENT, 404, "not_found"},      {ENOTDIR, 404, "not_found"},
	{ESRCH, 404, "not_found"},       {EACCES, 403, "forbidden"},
	{EPERM, 403, "forbidden"},       {EROFS, 403, "forbidden"},
	{EEXIST, 409, "conflict"},       {ENOTEMPTY, 409, "conflict"},
	{EISDIR, 409, "conflict"},       {EINVAL, 400, "invalid_request"},
	{ELOOP, 400, "invalid_request"}, {ENAMETOOLONG, 400, "invalid_request"},
	{ENOSPC, 507, "disk_full"},      {EDQUOT, 507, "disk_full"},
	{EFBIG, 507, "disk_full"},
};

static void send_json(struct exchange *exchange, int status, json_t *value)
{
	struct buffer text = {0};
	json_append_and_release(&text, value);
	exchange_reply(exchange, status, "application/json", buffer_span(&text));
	buffer_finish(&text);
}

void reply_json(struct exchange *exchange, json_t *value)
{
	send_json(exchange, 200, value);
}

void reply_done(struct exchange *exchange)
{
	exchange_reply(exchange, 204, NULL, span_of(""));
}

void reply_begin_events(struct exchange *exchange)
{
	exchange_add_header(exchange, "Cache-Control", "no-cache");
	exchange_begin(exchange, 200, "text/event-stream", EXCHANGE_UNKNOWN_LENGTH);
}

bool reply_error(struct exchange *exchange, int status, const char *code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	send_json(exchange, status,
	          json_pack("{so ss}", "error", json_lossy_string(text), "code", code));
	free(text);
	return false;
}

bool reply_invalid(struct exchange *exchange, const char *reason)
{
	return reply_error(exchange, 400, "invalid_request", "%s", reason);
}

bool reply_errno(struct exchange *exchange, int number, const char *action, const char *path)
{
	int status = 500;
	const char *code = "system_error";
	for (size_t i = 0; i < COUNT_OF(errno_replies); i++) {
		if (errno_replies[i].number == number) {
			status = errno_replies[i].status;
			code = errno_replies[i].code;
		}
	}
	return reply_error(exchange, status, code, "cannot %s %s: %s", action, path,
	                   strerror(number));
}

bool call_query_number(const struct route_call *call, const char *name, uint64_t *number)
{
	const char *text = exchange_query(call->exchange, name);
	return !text || parse_number(span_of(text), INT64_MAX, number) ||
	       reply_error(call->exchange, 400, "invalid_request",
	                   "%s must be a non-negative integer", name);
}

bool call_body_number(const struct route_call *call, const char *name, int64_t min, int64_t max,
                      int64_t *number)
{
	const json_t *value = json_object_get(call->body, name);
	if (!value || json_is_null(value))
		return true;
	*number = json_integer_value(value);
	return (json_is_integer(value) && *number >= min && *number <= max) ||
	       reply_error(call->exchange, 400, "invalid_request",
	                   "%s must be an integer between %" PRId64 " and %" PRId64, name, min,
	                   max);
}

bool call_query_flag(const struct route_call *call, const char *name, bool fallback)
{
	const char *text = exchange_query(call->exchange, name);
	return text ? text_equals(text, "1") || text_equals(text, "true") : fallback;
}
