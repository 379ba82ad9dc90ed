/* What the tests of streams share. */
#pragma once

#include "client/stream/stream.h"
#include "world.h"

/* A stream, its job, and all that its owner has heard. */
struct owner {
	struct stream *stream;
	struct fake_job *job;
	struct buffer output; /* with gaps written in */
	unsigned notices;
	int wants_input;
	int delivered;
};

/* An owner goes with the world. The last two add a session to `fake` first. */
struct owner *open_job(struct world *world, struct fake_job *job, struct stream_options options);
struct owner *open_with(struct world *world, struct fake_backend *fake,
                        struct stream_options options);
struct owner *open_on(struct world *world, struct fake_backend *fake);
bool type(struct owner *owner, const char *text);
enum stream_state state_of(const struct owner *owner);
void go_down(struct world *world, struct fake_backend *fake, enum error_kind kind);
void come_back(struct world *world, struct fake_backend *fake);
