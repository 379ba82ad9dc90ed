/*
 * A job's output on our own stdout and stderr, byte for byte and at the pace of whoever reads
 * them, and our stdin as its input if asked. It belongs to the invocation's scope.
 */
#pragma once

#include "cli/outcome.h"
#include "client/stream/stream.h"

struct passthrough;
struct query_filter;

struct passthrough_options {
	struct stream_options stream;
	bool piped_input; /* send stdin, as fast as the job takes it; its end ends only the input */
	bool gaps_are_fatal; /* lost output fails the command, once the rest has come */
	/* For a terminal, which would answer old queries and ring old bells. Borrowed, or NULL. */
	struct query_filter *replay_filter;
	/* As in struct outcome. Without it, a signal ends us and leaves the job running. */
	loop_signal_callback on_signal;
	void *signal_context;
};

NEVER_NULL struct passthrough *passthrough_open(struct invocation *invocation,
                                                const struct passthrough_options *options);
struct stream *passthrough_stream(const struct passthrough *passthrough);
/* Ends the wait early, with success if `error` is NULL. Output that is waiting is dropped. */
void passthrough_leave(struct passthrough *passthrough, const struct error *error);

/*
 * Waits until the job is over and its output is written, and sets the invocation's status to the
 * job's. If our reader goes away, the invocation's `interruption` is SIGPIPE.
 */
bool passthrough_await(struct passthrough *passthrough, struct error *error);
