/* What `doctor` finds, printed as it is found or gathered as JSON. */
#pragma once

#include <jansson.h>

#include "base/error.h"

enum verdict {
	VERDICT_OK,
	VERDICT_NOTE, /* it works, and could work better */
	VERDICT_FAILED,
};

struct findings {
	json_t *json; /* an array; NULL to print instead */
	const char *section;
	const char *printed_section;
	int failures;
};

/* `remedy` may be NULL. */
void findings_add(struct findings *findings, enum verdict verdict, const char *remedy,
                  const char *format, ...) PRINTF_LIKE(4, 5);
void findings_add_error(struct findings *findings, enum verdict verdict, const struct error *error);
