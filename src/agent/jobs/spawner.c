#include "agent/jobs/spawner.h"

#include <signal.h>
#include <stdlib.h>

#include "base/strv.h"
#include "server/work.h"

struct spawner {
	struct server_work *work;
	spawner_done *done;
	void *context;

	struct spawn_options options; /* points into the next three */
	struct strv argv, environment;
	char *directory;

	bool has_child;
	struct spawned child;
	struct error error;
};

static void start_program(void *state)
{
	struct spawner *spawner = state;
	char *program = spawn_find_program(&spawner->options, &spawner->error);
	spawner->has_child = program && !server_work_cancelled(spawner->work) &&
	                     spawn(program, &spawner->options, &spawner->child, &spawner->error);
	free(program);
}

static void report(void *state)
{
	struct spawner *spawner = state;
	bool started = spawner->has_child;
	spawner->has_child = false;
	spawner->done(spawner->context, started ? &spawner->child : NULL,
	              started ? NULL : &spawner->error);
	server_work_destroy(spawner->work);
}

static void release(void *state)
{
	struct spawner *spawner = state;
	if (spawner->has_child) {
		kill(-spawner->child.pid, SIGKILL);
		spawned_close(&spawner->child);
	}
	strv_finish(&spawner->argv);
	strv_finish(&spawner->environment);
	free(spawner->directory);
	free(spawner);
}

struct spawner *spawner_start(struct server *server, const struct spawn_options *options,
                              spawner_done *done, void *context)
{
	struct spawner *spawner = xmalloc(sizeof(*spawner));
	*spawner = (struct spawner){.done = done, .context = context, .options = *options};
	strv_extend(&spawner->argv, options->argv);
	strv_extend(&spawner->environment, options->environment);
	spawner->options.argv = strv_items(&spawner->argv);
	spawner->options.environment = strv_items(&spawner->environment);
	spawner->options.directory = spawner->directory = xstrdup(options->directory);

	char *key = xasprintf("%s in %s", options->argv[0], options->directory);
	spawner->work = server_work_create(server, key, release, spawner);
	free(key);
	server_work_use_reserve(spawner->work);
	server_work_start(spawner->work, start_program, report);
	return spawner;
}

void spawner_cancel(struct spawner *spawner)
{
	if (spawner)
		server_work_destroy(spawner->work);
}
