#include "proto/timestamp.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/units.h"

#define WHOLE_SECONDS "%Y-%m-%dT%H:%M:%S"

struct timestamp timestamp_format(uint64_t milliseconds)
{
	time_t seconds = (time_t)(milliseconds / 1000);
	struct tm parts = {0};
	gmtime_r(&seconds, &parts);
	struct timestamp result;
	size_t length = strftime(result.text, sizeof(result.text), WHOLE_SECONDS, &parts);
	snprintf(result.text + length, sizeof(result.text) - length, ".%03uZ",
	         (unsigned)(milliseconds % 1000));
	return result;
}

uint64_t timestamp_parse(const char *text)
{
	struct tm parts = {0};
	const char *rest = text ? strptime(text, WHOLE_SECONDS, &parts) : NULL;
	if (!rest)
		return 0;
	uint64_t thousandths = 0;
	if (strlen(rest) == 5 && rest[0] == '.' &&
	    parse_number((struct span){rest + 1, 3}, 999, &thousandths))
		rest += 4;
	time_t seconds = timegm(&parts);
	return strcmp(rest, "Z") == 0 && seconds > 0 ? (uint64_t)seconds * 1000 + thousandths : 0;
}
