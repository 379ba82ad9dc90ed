#include "proto/target.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/text.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define NAME_CHARACTERS LETTERS "0123456789-"
#define CONTAINER_CHARACTERS NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ_."
#define ENCODED_PREFIX "dmx2"

static bool made_of(const char *text, const char *characters, size_t max_length)
{
	size_t length = strlen(text);
	return length > 0 && length <= max_length && strspn(text, characters) == length;
}

static bool is_plain_name(const char *name)
{
	return made_of(name, NAME_CHARACTERS, NAME_MAX_LENGTH) && name[0] != '-';
}

bool sandbox_id_valid(const char *text)
{
	return made_of(text, LETTERS "234567", SANDBOX_ID_MAX_LENGTH);
}

static bool advise_plain_name(struct error *error)
{
	return error_advise(error,
	                    "use up to %d lower-case letters, digits and hyphens, not starting "
	                    "with a hyphen",
	                    NAME_MAX_LENGTH);
}

bool sandbox_name_check(const char *name, struct error *error)
{
	if (text_equals(name, MACHINE_SANDBOX)) {
		error_set(error, ERROR_USAGE,
		          "that is the machine itself, and a sandbox is needed");
		return error_advise(error, "put a sandbox's name before the @");
	}
	if (span_starts_with(span_of(name), ENCODED_PREFIX)) {
		error_set(error, ERROR_USAGE, "sandbox names that start with \"%s\" are reserved",
		          ENCODED_PREFIX);
		return error_advise(error, "choose another name");
	}
	if (is_plain_name(name) || sandbox_id_valid(name))
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" is not a sandbox name", name);
	return advise_plain_name(error);
}

bool container_name_check(const char *name, struct error *error)
{
	if (made_of(name, CONTAINER_CHARACTERS, SANDBOX_ID_MAX_LENGTH) && !strchr("-_.", name[0]))
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" is not the name of a container or pod", name);
	return error_advise(error, "see their names with: dunemux ls");
}

bool endpoint_name_check(const char *name, struct error *error)
{
	if (is_plain_name(name))
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" is not an endpoint name", name);
	return advise_plain_name(error);
}

bool job_name_check(const char *name, struct error *error)
{
	char *printable = text_printable(name);
	bool valid = name[0] != '\0' && strlen(name) <= NAME_MAX_LENGTH && !strchr(name, '/') &&
	             strcmp(printable, name) == 0 &&
	             span_trim(span_of(name)).length == strlen(name);
	free(printable);
	if (valid)
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" cannot name a session or process", name);
	return error_advise(error,
	                    "use 1 to %d bytes of printable text, with no slash and no space at "
	                    "either end",
	                    NAME_MAX_LENGTH);
}

struct sandbox_id sandbox_id_of(const char *name)
{
	struct buffer text = {0};
	if (sandbox_id_valid(name)) {
		buffer_append_text(&text, name);
	} else {
		buffer_append_text(&text, ENCODED_PREFIX);
		base32_encode(&text, span_of(name));
	}
	struct sandbox_id id;
	snprintf(id.text, sizeof(id.text), "%s", buffer_text(&text));
	buffer_finish(&text);
	return id;
}

static bool check_sandbox_part(const char *sandbox, unsigned forms, struct error *error)
{
	if (!strchr(sandbox, '*'))
		return container_name_check(sandbox, error) || sandbox_name_check(sandbox, error);
	if (!(forms & TARGET_WITH_PATTERN)) {
		error_set(error, ERROR_USAGE, "\"%s\" is a pattern, and one sandbox is needed",
		          sandbox);
		return error_advise(error, "see which ones match with: dunemux ls '%s'", sandbox);
	}
	if (made_of(sandbox, CONTAINER_CHARACTERS "*", SANDBOX_ID_MAX_LENGTH))
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" is not a pattern of sandbox names", sandbox);
	return error_advise(error, "use what a name may hold, and *");
}

static bool check_name_part(const char *text, const char *name, unsigned forms, struct error *error)
{
	if (!(forms & TARGET_WITH_NAME)) {
		error_set(error, ERROR_USAGE, "\"%s\" names a session, and a sandbox is needed",
		          text);
		return error_advise(error, "leave out \"/%s\"", name);
	}
	if (name[0] != '\0')
		return job_name_check(name, error);
	error_set(error, ERROR_USAGE, "\"%s\" has no name after the slash", text);
	return error_advise(error, "add a session's name, or leave the slash out");
}

/* Ends `text` at `separator`, and returns what followed it, or NULL. */
static const char *cut_at(char *text, char separator)
{
	char *at = strchr(text, separator);
	if (!at)
		return NULL;
	*at = '\0';
	return at + 1;
}

bool target_parse(const char *text, unsigned forms, struct target *target, struct error *error)
{
	*target = (struct target){0};
	if (strstr(text, "://")) {
		/* Not repeated in the message: a URL may carry a token. */
		error_set(error, ERROR_USAGE, "a URL cannot be part of a sandbox's name");
		return error_advise(error, "give it as the endpoint: dunemux -e URL ...");
	}
	char *sandbox = xstrndup(text, strlen(text));
	const char *name = cut_at(sandbox, '/');
	const char *endpoint = cut_at(sandbox, '@');
	bool is_machine = endpoint && !sandbox[0];
	if (is_machine && !endpoint[0])
		endpoint = NULL;
	bool valid = (is_machine || check_sandbox_part(sandbox, forms, error)) &&
	             (!endpoint || endpoint_name_check(endpoint, error)) &&
	             (!name || check_name_part(text, name, forms, error));
	if (valid) {
		snprintf(target->sandbox, sizeof(target->sandbox), "%s",
		         is_machine ? MACHINE_SANDBOX : sandbox);
		snprintf(target->endpoint, sizeof(target->endpoint), "%s",
		         endpoint ? endpoint : "");
		snprintf(target->name, sizeof(target->name), "%s", name ? name : "");
	}
	free(sandbox);
	return valid;
}

bool target_is_pattern(const struct target *target)
{
	return strchr(target->sandbox, '*') != NULL;
}

bool target_matches(const struct target *target, const char *sandbox)
{
	return text_equals(sandbox, MACHINE_SANDBOX) ? text_equals(target->sandbox, sandbox)
	                                             : fnmatch(target->sandbox, sandbox, 0) == 0;
}

const char *endpoint_separator(const char *sandbox)
{
	return text_equals(sandbox, MACHINE_SANDBOX) ? "" : "@";
}

struct target_text target_format(const struct target *target)
{
	struct target_text result;
	snprintf(result.text, sizeof(result.text), "%s%s%s%s%s", target->sandbox,
	         target->endpoint[0] ? endpoint_separator(target->sandbox) : "", target->endpoint,
	         target->name[0] ? "/" : "", target->name);
	return result;
}

bool remote_path_is_remote(const char *text)
{
	size_t end = strcspn(text, ":/");
	return end > 0 && text[end] == ':';
}

bool remote_path_parse(const char *text, struct target *target, const char **path,
                       struct error *error)
{
	if (!remote_path_is_remote(text)) {
		error_set(error, ERROR_USAGE, "\"%s\" is not a path in a sandbox", text);
		return error_advise(error, "write it as SANDBOX:PATH");
	}
	size_t colon = strcspn(text, ":");
	char *sandbox = xstrndup(text, colon);
	bool valid = target_parse(sandbox, TARGET_SANDBOX, target, error);
	free(sandbox);
	*path = text + colon + 1;
	return valid || error_advise(error, "for a file on this machine, write ./%s", text);
}

bool snapshot_name_check(const char *name, struct error *error)
{
	if (sandbox_name_check(name, error))
		return true;
	error_set(error, ERROR_USAGE, "\"%s\" cannot name a snapshot", name);
	return error_advise(error, "use up to %d of a-z, 0-9 and -", NAME_MAX_LENGTH);
}
