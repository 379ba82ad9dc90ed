#include "cli/limit_text.h"

#include <stdio.h>

#include "base/text.h"

struct short_text limit_format(const char *name, const json_t *number)
{
	if (text_equals(name, "memory"))
		return format_size((uint64_t)json_integer_value(number));
	struct short_text plain;
	snprintf(plain.text, sizeof(plain.text), "%.15g", json_number_value(number));
	return plain;
}

char *limit_describe(const char *name, const json_t *limit)
{
	const json_t *most = json_object_get(limit, "limit"),
		     *used = json_object_get(limit, "used");
	json_int_t kills = json_integer_value(json_object_get(limit, "kills"));
	struct buffer text = {0};
	if (most)
		buffer_printf(&text, "%s, enforced", limit_format(name, most).text);
	else
		buffer_append_text(&text, "none is enforced");
	if (used)
		buffer_printf(&text, "; %s in use", limit_format(name, used).text);
	if (kills > 0)
		buffer_printf(&text, "; %" JSON_INTEGER_FORMAT " killed for want of it", kills);
	return buffer_take(&text);
}
