#include "cli/commands/sharing/port.h"

#include "base/units.h"

bool port_parse(struct span text, int *port, struct error *error)
{
	uint64_t number;
	if (!parse_number(text, UINT16_MAX, &number) || number == 0) {
		error_set(error, ERROR_USAGE, "\"%.*s\" is not a port", (int)text.length,
		          text.data);
		return error_advise(error, "give a number from 1 to 65535");
	}
	*port = (int)number;
	return true;
}
