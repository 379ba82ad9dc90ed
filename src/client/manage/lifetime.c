#include "client/manage/lifetime.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "client/core/client.h"

enum {
	MOST_NAMES = 3
};

/* Adds "build, session 2, tests and 4 more", and returns how many are running. */
static size_t name_running(struct buffer *out, const struct job *jobs, size_t count)
{
	size_t running = 0;
	for (size_t i = 0; i < count; i++) {
		const struct job *job = &jobs[i];
		if (job->exited || running++ >= MOST_NAMES)
			continue;
		if (running > 1)
			buffer_append_text(out, ", ");
		/* A number or an id says nothing by itself. */
		if (!job->name[strspn(job->name, "0123456789")])
			buffer_printf(out, "%s ", job_kind_name(job->kind));
		buffer_append_text(out, job_label(job).text);
	}
	if (running > MOST_NAMES)
		buffer_printf(out, " and %zu more", running - MOST_NAMES);
	return running;
}

static struct lifetime loses_files(const char *where, const char *reason, const char *when)
{
	struct lifetime lifetime = {.outcome = IDLE_LOSES_FILES};
	snprintf(lifetime.reason, sizeof(lifetime.reason), "%s", reason);
	snprintf(lifetime.warning, sizeof(lifetime.warning),
	         "%s stops about 10 minutes after %s, and all its files are lost.", where, when);
	return lifetime;
}

static struct lifetime kept_by_jobs(const char *where, const struct job *jobs, size_t count)
{
	struct buffer reason = {0};
	buffer_append_text(&reason, "kept awake by ");
	struct lifetime lifetime = {.outcome = IDLE_BILLED};
	if (name_running(&reason, jobs, count) == 0) {
		lifetime = loses_files(where, "idle: stops within 10 minutes", "its last use");
	} else {
		text_copy_printable(lifetime.reason, sizeof(lifetime.reason), buffer_span(&reason));
		snprintf(lifetime.warning, sizeof(lifetime.warning),
		         "%s is %s, and is billed for as long as anything runs in it.", where,
		         lifetime.reason);
	}
	buffer_finish(&reason);
	return lifetime;
}

static struct lifetime never_idle(const char *where)
{
	struct lifetime lifetime = {.outcome = IDLE_BILLED, .reason = "runs until stopped"};
	snprintf(lifetime.warning, sizeof(lifetime.warning),
	         "%s was made with --idle never, and is billed until it is stopped.", where);
	return lifetime;
}

struct lifetime lifetime_of(const struct client *client, const struct sandbox_ref *ref,
                            const struct sandbox *sandbox, const struct job *jobs, size_t count)
{
	struct error ignored;
	const struct backend *backend = client_endpoint(client, ref->endpoint, &ignored);
	if (!backend || sandbox->state == SANDBOX_STOPPED)
		return (struct lifetime){0};

	struct ref_text where = sandbox_ref_format(client, ref, NULL);
	if (backend_can(backend, WAKEFUL_FOR_JOBS))
		return kept_by_jobs(where.text, jobs, count);
	if (backend_can(backend, WAKEFUL_FOR_CLIENTS))
		return loses_files(where.text, "awake only while attached",
		                   "the last client leaves");
	if (sandbox->settings.idle_ms == SETTING_NO_LIMIT)
		return never_idle(where.text);
	if (backend_can(backend, WAKEFUL_WHILE_BUSY))
		return (struct lifetime){.reason = "saved and stopped when idle"};
	if (sandbox->state == SANDBOX_RUNNING && backend_can(backend, CAN_STOP_SANDBOX))
		return (struct lifetime){.reason = "runs until stopped"};
	return (struct lifetime){0};
}
