#include "owner.h"

static void on_output(void *context, const struct stream_output *output)
{
	buffer_append_span(&((struct owner *)context)->output, output->bytes);
}

static void on_gap(void *context, enum stream_gap gap)
{
	buffer_append_text(&((struct owner *)context)->output,
	                   gap == STREAM_GAP_LOST ? "<gap>" : "<restart>");
}

static void on_notice(void *context, enum stream_notice notice)
{
	((struct owner *)context)->notices |= 1U << notice;
}

static void on_wants_input(void *context)
{
	((struct owner *)context)->wants_input++;
}

static void on_delivered(void *context)
{
	((struct owner *)context)->delivered++;
}

static const struct stream_callbacks callbacks = {.delivered = on_delivered,
                                                  .output = on_output,
                                                  .gap = on_gap,
                                                  .notice = on_notice,
                                                  .wants_input = on_wants_input};

static void owner_release(void *context)
{
	struct owner *owner = context;
	stream_destroy(owner->stream);
	buffer_finish(&owner->output);
}

struct owner *open_job(struct world *world, struct fake_job *job, struct stream_options options)
{
	struct owner *owner = scope_alloc(world->scope, sizeof(*owner));
	scope_on_destroy(world->scope, owner_release, owner);
	owner->job = job;
	options.job = ref_of(owner->job);
	owner->stream = stream_open(world->client, &options, &callbacks, owner);
	loop_advance(world->loop, 1000);
	return owner;
}

struct owner *open_with(struct world *world, struct fake_backend *fake,
                        struct stream_options options)
{
	return open_job(world, fake_add_job(fake, "web", JOB_SESSION, "1"), options);
}

struct owner *open_on(struct world *world, struct fake_backend *fake)
{
	return open_with(world, fake, (struct stream_options){.cols = 100, .rows = 30});
}

bool type(struct owner *owner, const char *text)
{
	return stream_send(owner->stream, span_of(text));
}

enum stream_state state_of(const struct owner *owner)
{
	return stream_status(owner->stream)->state;
}

void go_down(struct world *world, struct fake_backend *fake, enum error_kind kind)
{
	error_set(&fake->failure, kind, "down");
	fake_cut(fake);
	loop_settle(world->loop);
}

void come_back(struct world *world, struct fake_backend *fake)
{
	fake->failure.kind = ERROR_NONE;
	loop_advance(world->loop, 8000);
}
