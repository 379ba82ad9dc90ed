#include "client/start/variables.h"

#include <stdlib.h>
#include <string.h>

/* Whether an item starts with the name that `entry` sets, and then `separator`. */
static bool has_name(const struct strv *variables, const char *entry, char separator)
{
	size_t length = strcspn(entry, "=");
	for (size_t i = 0; i < variables->count; i++)
		if (strncmp(variables->items[i], entry, length) == 0 &&
		    variables->items[i][length] == separator)
			return true;
	return false;
}

static void add_missing(struct strv *variables, const char *const *entries,
                        const struct sandbox_settings *sandbox)
{
	for (; *entries; entries++) {
		if (has_name(variables, *entries, '=') ||
		    (sandbox && has_name(&sandbox->secrets, *entries, '@')))
			continue;
		const char *value = getenv(*entries);
		if (strchr(*entries, '='))
			strv_push(variables, *entries);
		else if (value)
			strv_pushf(variables, "%s=%s", *entries, value);
	}
}

void variables_complete(struct strv *of_job, enum job_kind kind,
                        const struct sandbox_settings *sandbox)
{
	struct strv all = {0};
	add_missing(&all, strv_items(of_job), sandbox);
	if (sandbox)
		add_missing(&all, strv_items(&sandbox->environment), sandbox);
	/* Every image has it, and without it programs take the terminal for ASCII. */
	add_missing(&all, (const char *[]){"LANG=C.UTF-8", NULL}, sandbox);
	if (kind == JOB_SESSION)
		add_missing(&all, (const char *[]){"COLORTERM=truecolor", NULL}, sandbox);
	strv_finish(of_job);
	*of_job = all;
}

const char *variables_shell(const struct strv *of_sandbox)
{
	static const char prefix[] = "SHELL=";
	for (const char *const *entry = strv_items(of_sandbox); *entry; entry++)
		if (strncmp(*entry, prefix, strlen(prefix)) == 0)
			return *entry + strlen(prefix);
	return strv_contains(of_sandbox, "SHELL") ? getenv("SHELL") : NULL;
}
