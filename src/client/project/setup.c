#include "client/project/setup.h"

#include <stdlib.h>
#include <string.h>

#include "base/paths.h"
#include "base/text.h"
#include "client/start/variables.h"
#include "local/system/path_set.h"
#include "local/tools/search.h"
#include "loop/work.h"
#include "proto/settings.h"
#include "store/profiles.h"

struct setup_job {
	struct client *client;
	struct scope *scope;
	struct found_tools found;
	setup_proposed *proposed;

	char *path;
	struct strv lines;
	struct config *reloaded; /* NULL if the file could not be written */
	struct error error;
	backend_done *done;
};

static void release_job(void *data)
{
	struct setup_job *job = data;
	found_tools_finish(&job->found);
	strv_finish(&job->lines);
	config_destroy(job->reloaded);
	free(job->path);
	free(job);
}

static void release_proposal(void *data)
{
	struct setup_proposal *proposal = data;
	strv_finish(&proposal->lines);
	strv_finish(&proposal->withheld);
}

/* The config has no escapes, so some names cannot be written in it. */
static void add_line(struct strv *lines, const char *name, const char *start, const char *rest)
{
	char *printable = text_printable(rest);
	const char *quote = strpbrk(rest, " #;,") ? "\"" : "";
	if (text_equals(printable, rest) && !strchr(rest, '"'))
		strv_pushf(lines, "%s = %s%s%s%s", name, quote, start, rest, quote);
	free(printable);
}

static void search(void *data, const struct work *work)
{
	tools_search(&((struct setup_job *)data)->found);
}

static void propose(void *context, void *data)
{
	const struct setup_job *job = data;
	const struct sandbox_settings none = {0};
	const struct sandbox_settings *has =
		profile_settings(client_config(job->client), DEFAULT_PROFILE);
	has = has ? has : &none;
	struct setup_proposal *proposal = scope_alloc(job->scope, sizeof(*proposal));
	scope_on_destroy(job->scope, release_proposal, proposal);
	char *home = path_absolute("~");
	for (size_t i = 0; i < job->found.paths.count; i++) {
		const char *path = job->found.paths.items[i], *rest = path_within(path, home);
		if (!path_set_above(&has->with, path) && !path_set_above(&has->with_writable, path))
			add_line(&proposal->lines, "with", rest ? "~" : "", rest ? rest : path);
	}
	free(home);
	if (job->found.shell && !variables_shell(&has->environment))
		add_line(&proposal->lines, "env", "SHELL=", job->found.shell);
	strv_extend(&proposal->withheld, strv_items(&job->found.withheld));
	job->proposed(context, proposal);
}

void client_propose_setup(struct client *client, struct scope *scope, setup_proposed *done,
                          void *context)
{
	static const struct work_type type = {search, propose, release_job};
	struct setup_job *job = xmalloc(sizeof(*job));
	*job = (struct setup_job){client, scope, .proposed = done};
	work_start(scope, &type, job, context);
}

static void write_lines(void *data, const struct work *work)
{
	struct setup_job *job = data;
	if (profile_append_to_file(job->path, &job->lines, &job->error))
		job->reloaded = config_load(job->path);
}

static void adopt_profiles(void *context, void *data)
{
	struct setup_job *job = data;
	if (job->reloaded) {
		struct config *config = client_config(job->client);
		struct profile *old = config->profiles;
		config->profiles = job->reloaded->profiles;
		job->reloaded->profiles = old;
	}
	job->done(context, job->reloaded ? NULL : &job->error);
}

void client_accept_setup(struct client *client, struct scope *scope, const struct strv *lines,
                         backend_done *done, void *context)
{
	static const struct work_type type = {write_lines, adopt_profiles, release_job};
	struct setup_job *job = xmalloc(sizeof(*job));
	*job = (struct setup_job){client, .path = xstrdup(client_config(client)->path),
	                          .done = done};
	strv_extend(&job->lines, strv_items(lines));
	work_start(scope, &type, job, context);
}
