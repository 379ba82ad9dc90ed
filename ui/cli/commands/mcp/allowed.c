#include "cli/commands/mcp/allowed.h"

#include "base/text.h"
#include "client/core/client.h"
#include "loop/scope.h"

bool allowed_init(struct allowed *allowed, struct client *client, struct scope *scope,
                  const char *const *operands, struct error *error)
{
	*allowed = (struct allowed){.client = client};
	while (operands[allowed->count])
		allowed->count++;
	allowed->patterns = scope_alloc(scope, allowed->count * sizeof(*allowed->patterns));
	for (size_t i = 0; i < allowed->count; i++) {
		struct allowed_pattern *pattern = &allowed->patterns[i];
		if (!target_parse(operands[i], TARGET_WITH_PATTERN, &pattern->target, error))
			return false;
		if (text_equals(pattern->target.sandbox, MACHINE_SANDBOX)) {
			error_set(error, ERROR_USAGE,
			          "%s is a machine, and a model gets only sandboxes", operands[i]);
			return error_advise(error, "name sandboxes on it, as in: 'task-*%s'",
			                    pattern->target.endpoint[0] ? operands[i] : "");
		}
		pattern->backend = client_endpoint(client, pattern->target.endpoint, error);
		if (!pattern->backend)
			return false;
	}
	return true;
}

bool allowed_includes(const struct allowed *allowed, const struct backend *backend,
                      const char *name)
{
	for (size_t i = 0; i < allowed->count; i++)
		if (allowed->patterns[i].backend == backend &&
		    target_matches(&allowed->patterns[i].target, name))
			return true;
	return false;
}

static struct backend *find_endpoint(const struct allowed *allowed, const struct target *target)
{
	struct error ignored;
	struct backend *backend = client_endpoint(allowed->client, target->endpoint, &ignored);
	if (allowed_includes(allowed, backend, target->sandbox))
		return backend;
	for (size_t i = 0; !target->endpoint[0] && i < allowed->count; i++)
		if (target_matches(&allowed->patterns[i].target, target->sandbox))
			return allowed->patterns[i].backend;
	return NULL;
}

struct backend *allowed_resolve(const struct allowed *allowed, const char *text,
                                struct sandbox_ref *sandbox, struct error *error)
{
	struct target target;
	if (!target_parse(text, TARGET_SANDBOX, &target, error))
		return NULL;
	struct backend *backend = find_endpoint(allowed, &target);
	if (backend) {
		*sandbox = sandbox_ref_make(backend_name(backend), target.sandbox);
		return backend;
	}
	struct buffer patterns = {0};
	allowed_describe(allowed, &patterns);
	error_set(error, ERROR_DENIED, "\"%s\" is not among the sandboxes that you were given: %s",
	          text, buffer_text(&patterns));
	buffer_finish(&patterns);
	return NULL;
}

bool allowed_check_settings(const struct sandbox_settings *settings, struct error *error)
{
	return !settings || !settings->no_isolation ||
	       error_set(error, ERROR_DENIED,
	                 "a sandbox with no-isolation can reach the host, so no model may use it");
}

void allowed_describe(const struct allowed *allowed, struct buffer *out)
{
	for (size_t i = 0; i < allowed->count; i++)
		buffer_printf(out, "%s%s", i > 0 ? ", " : "",
		              target_format(&allowed->patterns[i].target).text);
}
