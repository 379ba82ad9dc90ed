/* Copying and comparing sandboxes and their options, and refusing those that an endpoint lacks. */
#include "backend/driver.h"
#include "base/text.h"
#include "loop/scope.h"

struct sandbox_options sandbox_options_copy(struct scope *scope,
                                            const struct sandbox_options *options)
{
	struct sandbox_options copy = *options;
	copy.directory = scope_strdup(scope, options->directory);
	copy.from = scope_strdup(scope, options->from);
	copy.container.image = scope_strdup(scope, options->container.image);
	copy.container.instance = scope_strdup(scope, options->container.instance);
	copy.container.allowed_hosts = scope_strdup(scope, options->container.allowed_hosts);
	return copy;
}

struct sandbox sandbox_copy(struct scope *scope, const struct sandbox *sandbox)
{
	struct sandbox copy = *sandbox;
	copy.name = scope_strdup(scope, sandbox->name);
	copy.options = sandbox_options_copy(scope, &sandbox->options);
	copy.progress = scope_strdup(scope, sandbox->progress);
	copy.notice = scope_strdup(scope, sandbox->notice);
	return copy;
}

static bool containers_equal(const struct container_options *left,
                             const struct container_options *right)
{
	return text_equals(left->image, right->image) &&
	       text_equals(left->instance, right->instance) &&
	       text_equals(left->allowed_hosts, right->allowed_hosts) &&
	       left->idle_ms == right->idle_ms && left->max_life_ms == right->max_life_ms;
}

static bool options_equal(const struct sandbox_options *left, const struct sandbox_options *right)
{
	return left->network == right->network && left->no_isolation == right->no_isolation &&
	       text_equals(left->directory, right->directory) &&
	       text_equals(left->from, right->from) &&
	       containers_equal(&left->container, &right->container);
}

bool sandbox_equals(const struct sandbox *left, const struct sandbox *right)
{
	return text_equals(left->name, right->name) && left->state == right->state &&
	       options_equal(&left->options, &right->options) &&
	       left->started_ms == right->started_ms &&
	       text_equals(left->progress, right->progress) &&
	       text_equals(left->notice, right->notice);
}

bool call_refuse_options(struct call *call, unsigned supported)
{
	const struct sandbox_options *options = &call->sandbox_options;
	const struct {
		enum option_group group;
		bool given;
		const char *what, *where;
	} groups[] = {
		{OPTIONS_HOST,
	         options->network == SANDBOX_NETWORK_HOST || options->no_isolation ||
	                 options->directory,
	         "--dir, --host-network or --no-isolation", "local sandboxes"},
		{OPTIONS_INTERNET, options->network == SANDBOX_NETWORK_INTERNET, "--internet",
	         "local sandboxes and the dunemux Worker"},
		{OPTIONS_SNAPSHOT, options->from != NULL, "--from",
	         "local sandboxes and the dunemux Worker"},
		{OPTIONS_CONTAINER,
	         !containers_equal(&options->container, &(struct container_options){0}),
	         "--image, --instance, --allow-host, --idle or --max-life", "the dunemux Worker"},
	};
	for (size_t i = 0; i < COUNT_OF(groups); i++) {
		if (!groups[i].given || supported & groups[i].group)
			continue;
		struct error error;
		error_set(&error, ERROR_UNSUPPORTED, "endpoint \"%s\" does not take %s",
		          backend_name(call->backend), groups[i].what);
		error_advise(&error, "leave that out: it is for %s", groups[i].where);
		call_end(call, &error);
		return true;
	}
	return false;
}
