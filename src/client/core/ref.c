#include "client/core/ref.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "client/core/client.h"
#include "proto/target.h"

struct sandbox_ref sandbox_ref_make(const char *endpoint, const char *name)
{
	struct sandbox_ref ref = {0};
	snprintf(ref.endpoint, sizeof(ref.endpoint), "%s", endpoint ? endpoint : "");
	snprintf(ref.name, sizeof(ref.name), "%s", name);
	return ref;
}

struct job_ref job_ref_make(const struct sandbox_ref *sandbox, enum job_kind kind, const char *id)
{
	struct job_ref ref = {.sandbox = *sandbox, .kind = kind};
	snprintf(ref.id, sizeof(ref.id), "%s", id);
	return ref;
}

bool sandbox_ref_equals(const struct sandbox_ref *left, const struct sandbox_ref *right)
{
	return strcmp(left->name, right->name) == 0 && strcmp(left->endpoint, right->endpoint) == 0;
}

bool job_ref_equals(const struct job_ref *left, const struct job_ref *right)
{
	return left->kind == right->kind && strcmp(left->id, right->id) == 0 &&
	       sandbox_ref_equals(&left->sandbox, &right->sandbox);
}

struct job_address job_ref_address(const struct job_ref *job)
{
	return (struct job_address){.sandbox = job->sandbox.name, .kind = job->kind, .id = job->id};
}

static bool on_default_endpoint(const struct client *client, const struct sandbox_ref *sandbox)
{
	struct error ignored;
	return client_endpoint(client, sandbox->endpoint, &ignored) ==
	       client_endpoint(client, NULL, &ignored);
}

struct ref_text sandbox_ref_format(const struct client *client, const struct sandbox_ref *sandbox,
                                   const char *job_name)
{
	struct buffer words = {0};
	buffer_append_text(&words, sandbox->name);
	bool names_machine =
		text_equals(sandbox->name, MACHINE_SANDBOX) && !strchr(sandbox->endpoint, ':');
	if (names_machine || !on_default_endpoint(client, sandbox))
		buffer_printf(&words, "%s%s", endpoint_separator(sandbox->name), sandbox->endpoint);
	if (job_name)
		buffer_printf(&words, "/%s", job_name);

	struct ref_text result;
	text_copy_printable(result.text, sizeof(result.text), buffer_span(&words));
	buffer_finish(&words);
	return result;
}

struct ref_text sandbox_ref_operand(const struct client *client, const struct sandbox_ref *sandbox)
{
	struct ref_text result;
	bool is_url = strchr(sandbox->endpoint, ':') != NULL;
	if (is_url || !sandbox->endpoint[0] || client_endpoint_count(client) == 1)
		snprintf(result.text, sizeof(result.text), "%s", sandbox->name);
	else
		snprintf(result.text, sizeof(result.text), "%s%s%s", sandbox->name,
		         endpoint_separator(sandbox->name), sandbox->endpoint);
	return result;
}

struct ref_text job_label(const struct job *job)
{
	struct ref_text result;
	if (job->name[0])
		snprintf(result.text, sizeof(result.text), "%s", job->name);
	else
		snprintf(result.text, sizeof(result.text), "%.*s", JOB_ID_MIN_PREFIX, job->id);
	return result;
}
