/*
 * One job's output, kept and fanned out to subscribers (feed/subscriber.h), and their input
 * gathered for it. A session's feed also keeps a screen, and answers its queries. This is the side
 * of whoever runs the job. Nothing here does I/O.
 */
#pragma once

#include "feed/backlog.h"
#include "proto/job.h"

struct feed;
struct terminal;

/* All but `changed` may be NULL. They may call feed_hold_ms and the feed_input functions only. */
struct feed_callbacks {
	/* What feed_hold_ms, feed_input or feed_is_owed say may have changed. */
	void (*changed)(void *context);
	/* The session has a new size, in cells or only in pixels. */
	void (*resized)(void *context, int cols, int rows);
	/* A subscriber asks for the stock protocol's `interrupt`, or its `terminate`. */
	void (*interrupt)(void *context);
	void (*terminate)(void *context);
	/* How many came by a shared link has changed. */
	void (*viewers)(void *context, size_t count);
};

struct frame_colors;

struct feed_options {
	enum job_kind kind;
	int cols, rows;
	int scrollback;
	size_t backlog_size; /* at least FEED_MIN_BACKLOG */
	uint64_t (*clock_ms)(void);
	/* It mirrors a session elsewhere. So it answers no query, and input is acknowledged only
	 * once it has been consumed. */
	bool relayed;
	const struct frame_colors *colors; /* of the terminal that will show it; may be NULL */
};

enum {
	/* No write may be longer, or a subscriber that holds the job back could still lose bytes.
	 */
	FEED_MAX_WRITE = 64 * 1024,
	FEED_MIN_BACKLOG = 4 * FEED_MAX_WRITE,
};

NEVER_NULL struct feed *feed_create(const struct feed_options *options,
                                    const struct feed_callbacks *callbacks, void *context);
/* No callback follows. Subscribers may read on, and the memory goes with the last of them. */
void feed_release(struct feed *feed);

/* `kind` is BACKLOG_OUTPUT, or for a process BACKLOG_STDERR. */
void feed_write(struct feed *feed, enum backlog_kind kind, struct span bytes);
/* Sizes are 1 to JOB_MAX_SIZE. */
void feed_resize(struct feed *feed, int cols, int rows);
/* `listener` is told when feed_examine has become due. It may call nothing on the feed. */
void feed_on_activity(struct feed *feed, void (*listener)(void *context), void *context);
/*
 * Sets `changed` if the activity or the size has. Returns whether it is due again, after
 * ACTIVITY_TICK_MS.
 */
bool feed_examine(struct feed *feed, bool *changed);
/* The caller finishes `asking`. */
struct job_activity feed_activity(const struct feed *feed);
/* Its screen, which lasts as long as it does; NULL for a process. */
const struct terminal *feed_terminal(const struct feed *feed);
void feed_end(struct feed *feed, struct exit_status exit);
/* The first process has ended, and the job goes on because `writer` still has its output open. */
void feed_name_writer(struct feed *feed, const char *writer);
/* Sends every subscriber away, as no longer welcome. */
void feed_evict(struct feed *feed);
/* Sends every subscriber away, to come back and resume. */
void feed_disconnect(struct feed *feed);
/* Of a relayed feed: the round trip to the session itself, which subscribers add to their own. */
void feed_set_relay_ms(struct feed *feed, unsigned round_trip_ms);
unsigned feed_relay_ms(const struct feed *feed);

/* These four are for a feed that has ended. */
/* Whether a client is still reading it, or lost its link before the end and may yet return. */
bool feed_is_owed(struct feed *feed);
/* Whether it is a process's, and the client that feed_expect named has confirmed all of it. */
bool feed_was_delivered(const struct feed *feed);
/* In bytes, roughly. */
size_t feed_memory(const struct feed *feed);
/* Keeps only the last `size` bytes of output, and a session's screen with a few lines of history.
 */
void feed_shrink(struct feed *feed, size_t size);

/* 0 if the job may write. Otherwise it waits for a subscriber, for at most this long. */
uint64_t feed_hold_ms(struct feed *feed);
/* Makes the client with this id hold the job back before it has subscribed. */
void feed_expect(struct feed *feed, const char *client);

/* What waits to be written to the job, borrowed until the next change. */
struct span feed_input(const struct feed *feed);
void feed_input_consume(struct feed *feed, size_t length);
/* Whether a subscriber has said that nothing follows what feed_input gives. */
bool feed_input_ended(const struct feed *feed);
