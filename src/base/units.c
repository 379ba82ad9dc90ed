#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum {
	SECOND_MS = 1000,
	MINUTE_MS = 60 * SECOND_MS,
	HOUR_MS = 60 * MINUTE_MS,
	DAY_MS = 24 * HOUR_MS,
	REALTIME_FIRST = 34,
	REALTIME_LAST = 64,
};

static const char *const signal_names[] = {
	NULL,   "HUP",  "INT",  "QUIT", "ILL",    "TRAP",   "ABRT",  "BUS",  "FPE",  "KILL", "USR1",
	"SEGV", "USR2", "PIPE", "ALRM", "TERM",   "STKFLT", "CHLD",  "CONT", "STOP", "TSTP", "TTIN",
	"TTOU", "URG",  "XCPU", "XFSZ", "VTALRM", "PROF",   "WINCH", "IO",   "PWR",  "SYS",
};

bool parse_number(struct span text, uint64_t max, uint64_t *number)
{
	uint64_t value = 0;
	for (size_t i = 0; i < text.length; i++) {
		uint64_t digit = (uint64_t)(text.data[i] - '0');
		if (digit > 9 || digit > max || value > (max - digit) / 10)
			return false;
		value = value * 10 + digit;
	}
	if (text.length > 0)
		*number = value;
	return text.length > 0;
}

static uint64_t unit_ms(const char *unit)
{
	if (unit[0] == '\0' || strcasecmp(unit, "s") == 0)
		return SECOND_MS;
	if (strcasecmp(unit, "m") == 0)
		return MINUTE_MS;
	if (strcasecmp(unit, "h") == 0)
		return HOUR_MS;
	return strcasecmp(unit, "d") == 0 ? DAY_MS : 0;
}

/* Not strtod: it follows the locale, and takes "nan", "0x1" and "1e9". */
bool parse_scaled(const char *text, uint64_t (*unit_of)(const char *suffix), uint64_t max_units,
                  uint64_t *number)
{
	static const char digits[] = "0123456789";
	struct span whole = {text, strspn(text, digits)};
	struct span fraction = {text + whole.length, 0};
	if (fraction.data[0] == '.') {
		fraction.data++;
		fraction.length = strspn(fraction.data, digits);
	}
	uint64_t unit = unit_of(fraction.data + fraction.length);
	uint64_t count = 0;
	if (unit == 0 || whole.length + fraction.length == 0 ||
	    (whole.length > 0 &&
	     !parse_number(whole, MIN(max_units, INT64_MAX / unit - 1), &count)))
		return false;

	uint64_t part = 0;
	for (size_t i = fraction.length; i > 0; i--)
		part = (part + (uint64_t)(fraction.data[i - 1] - '0') * unit) / 10;
	*number = count * unit + part;
	return true;
}

bool parse_duration(const char *text, uint64_t *milliseconds)
{
	return parse_scaled(text, unit_ms, UINT32_MAX, milliseconds);
}

static uint64_t unit_bytes(const char *unit)
{
	static const char letters[] = "KMGT";
	unit += unit[0] == ' ';
	if (unit[0] == '\0' || strcasecmp(unit, "B") == 0)
		return 1;
	const char *letter = strchr(letters, toupper((unsigned char)unit[0]));
	if (!letter ||
	    (unit[1] && strcasecmp(unit + 1, "B") != 0 && strcasecmp(unit + 1, "iB") != 0))
		return 0;
	return (uint64_t)1024 << (10 * (letter - letters));
}

bool parse_byte_size(const char *text, uint64_t *bytes)
{
	return parse_scaled(text, unit_bytes, UINT64_MAX, bytes);
}

static int parse_realtime_signal(const char *text)
{
	bool from_first = strncasecmp(text, "RTMIN", 5) == 0;
	if (!from_first && strncasecmp(text, "RTMAX", 5) != 0)
		return 0;
	uint64_t offset = 0;
	if (text[5] != '\0' &&
	    (text[5] != (from_first ? '+' : '-') ||
	     !parse_number(span_of(text + 6), REALTIME_LAST - REALTIME_FIRST, &offset)))
		return 0;
	return from_first ? REALTIME_FIRST + (int)offset : REALTIME_LAST - (int)offset;
}

int parse_signal(const char *text)
{
	uint64_t number = 0;
	if (parse_number(span_of(text), REALTIME_LAST, &number))
		return (int)number;
	if (strncasecmp(text, "SIG", 3) == 0)
		text += 3;
	for (size_t i = 1; i < COUNT_OF(signal_names); i++) {
		if (strcasecmp(text, signal_names[i]) == 0)
			return (int)i;
	}
	return parse_realtime_signal(text);
}

const char *signal_name(int number)
{
	return number > 0 && (size_t)number < COUNT_OF(signal_names) ? signal_names[number] : NULL;
}

struct short_text format_size(uint64_t bytes)
{
	static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
	size_t unit = 0;
	double amount = (double)bytes;
	while (amount >= 1023.5) {
		amount /= 1024;
		unit++;
	}
	struct short_text result;
	snprintf(result.text, sizeof(result.text), "%.*f %s", unit > 0 && amount < 9.95, amount,
	         units[unit]);
	return result;
}

struct short_text format_duration(uint64_t milliseconds)
{
	unsigned seconds = milliseconds / SECOND_MS % 60;
	unsigned minutes = milliseconds / MINUTE_MS % 60;
	unsigned hours = milliseconds / HOUR_MS % 24;
	struct short_text result;
	if (milliseconds < MINUTE_MS)
		snprintf(result.text, sizeof(result.text), "%us", seconds);
	else if (milliseconds < HOUR_MS)
		snprintf(result.text, sizeof(result.text), "%um %02us", minutes, seconds);
	else if (milliseconds < DAY_MS)
		snprintf(result.text, sizeof(result.text), "%uh %02um", hours, minutes);
	else
		snprintf(result.text, sizeof(result.text), "%" PRIu64 "d %uh",
		         milliseconds / DAY_MS, hours);
	return result;
}
