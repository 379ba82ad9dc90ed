/* Copying and comparing sandboxes and their settings. */
#include "backend/sandboxes.h"
#include "base/text.h"
#include "loop/scope.h"

static void release_settings(void *settings)
{
	sandbox_settings_finish(settings);
}

struct sandbox_settings sandbox_settings_copy(struct scope *scope,
                                              const struct sandbox_settings *settings)
{
	struct sandbox_settings *copy = scope_alloc(scope, sizeof(*copy));
	*copy = sandbox_settings_clone(settings);
	scope_on_destroy(scope, release_settings, copy);
	return *copy;
}

struct sandbox sandbox_copy(struct scope *scope, const struct sandbox *sandbox)
{
	struct sandbox copy = *sandbox;
	copy.name = scope_strdup(scope, sandbox->name);
	copy.settings = sandbox_settings_copy(scope, &sandbox->settings);
	copy.progress = scope_strdup(scope, sandbox->progress);
	copy.notice = scope_strdup(scope, sandbox->notice);
	copy.host_path = scope_strdup(scope, sandbox->host_path);
	copy.report = NULL;
	return copy;
}

bool sandbox_equals(const struct sandbox *left, const struct sandbox *right)
{
	return text_equals(left->name, right->name) && left->state == right->state &&
	       sandbox_settings_equal(&left->settings, &right->settings) &&
	       left->started_ms == right->started_ms &&
	       text_equals(left->progress, right->progress) &&
	       text_equals(left->notice, right->notice);
}
