#include "world.h"

#include <stdlib.h>
#include <string.h>

int world_create(void **state)
{
	struct world *world = xcalloc(1, sizeof(*world));
	world->loop = loop_create_manual();
	world->scope = scope_create(loop_scope(world->loop));
	world->client = client_create(world->loop, config_parse("config", span_of("")));
	world->local = fake_backend_create(world->loop, "local", FAKE_LOCAL);
	world->bridge = fake_backend_create(world->loop, "prod", FAKE_BRIDGE);
	client_add_endpoint(world->client, world->local->backend);
	client_add_endpoint(world->client, world->bridge->backend);
	*state = world;
	return 0;
}

int world_destroy(void **state)
{
	struct world *world = *state;
	scope_destroy(world->scope);
	client_destroy(world->client);
	loop_destroy(world->loop);
	free(world);
	return 0;
}

void world_configure(struct world *world, const char *config)
{
	client_replace_config(world->client, config_parse("config", span_of(config)));
}

struct job_ref ref_of(const struct fake_job *job)
{
	struct sandbox_ref sandbox =
		sandbox_ref_make(backend_name(job->fake->backend), job->sandbox->sandbox.name);
	return job_ref_make(&sandbox, job->job.kind, job->job.id);
}

void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" is not in \"%s\"", part, text);
}
