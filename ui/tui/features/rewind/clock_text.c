#include "tui/features/rewind/clock_text.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"

enum {
	DAY_SECONDS = 24 * 60 * 60
};

struct time_scale time_scale_live(uint64_t now_ms)
{
	return (struct time_scale){true, (int64_t)now_ms, (int64_t)clock_wall_ms()};
}

static int64_t seconds_into_day(int64_t wall_ms)
{
	time_t seconds = wall_ms / 1000;
	struct tm local = {0};
	localtime_r(&seconds, &local);
	return (local.tm_hour * 60 + local.tm_min) * 60 + local.tm_sec;
}

struct short_text time_scale_format(struct time_scale scale, int64_t time_ms)
{
	int64_t seconds = scale.live ? seconds_into_day(scale.wall_ms - (scale.now_ms - time_ms))
	                             : time_ms / 1000;
	int minutes = (int)(seconds / 60);
	struct short_text text;
	if (scale.live || minutes >= 60)
		snprintf(text.text, sizeof(text.text), "%0*d:%02d:%02d", scale.live ? 2 : 1,
		         minutes / 60, minutes % 60, (int)(seconds % 60));
	else
		snprintf(text.text, sizeof(text.text), "%d:%02d", minutes, (int)(seconds % 60));
	return text;
}

/* Reads numbers between colons as one in base 60. Returns how many there are, or 0. */
static int parse_sexagesimal(struct span text, int64_t *value)
{
	*value = 0;
	for (int count = 1; count <= 3; count++) {
		const char *colon = memchr(text.data, ':', text.length);
		size_t length = colon ? (size_t)(colon - text.data) : text.length;
		uint64_t part;
		if (!parse_number(span_first(text, length), count == 1 ? UINT16_MAX : 59, &part))
			return 0;
		*value = *value * 60 + (int64_t)part;
		if (!colon)
			return count;
		text = span_after(text, length + 1);
	}
	return 0;
}

bool time_scale_parse(struct time_scale scale, const char *text, int64_t *time_ms)
{
	uint64_t duration_ms;
	if (parse_duration(text + (scale.live && *text == '-'), &duration_ms)) {
		*time_ms = scale.live ? scale.now_ms - (int64_t)duration_ms : (int64_t)duration_ms;
		return true;
	}
	int64_t seconds;
	int parts = parse_sexagesimal(span_trim(span_of(text)), &seconds);
	if (!scale.live) {
		*time_ms = seconds * 1000;
		return parts >= 2;
	}
	seconds *= parts == 2 ? 60 : 1;
	int64_t ago = (seconds_into_day(scale.wall_ms) - seconds + DAY_SECONDS) % DAY_SECONDS;
	*time_ms = scale.now_ms - ago * 1000;
	return parts >= 2 && seconds < DAY_SECONDS;
}
