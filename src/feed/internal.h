/* What the files of this folder share. */
#pragma once

#include "base/list.h"
#include "feed/subscriber.h"
#include "term/activity.h"

enum {
	MIN_WINDOW = 64 * 1024,
	ANSWERED_BY_FEED = 0,
};

struct feed {
	struct feed_options options;
	const struct feed_callbacks *callbacks; /* NULL once released */
	void *context;

	struct backlog *backlog;
	struct terminal *terminal; /* NULL for a process */
	struct span unparsed;      /* in the backlog, and not yet on the screen */
	int cols, rows;            /* likewise, until the screen has caught up */
	uint32_t answerer;         /* of what is being parsed */

	struct list checkpoints; /* screens to begin the past with, the oldest first */
	uint64_t checkpoint_position;
	struct list link_screens; /* of shared links, the oldest first */

	struct buffer input;
	bool input_ended;
	unsigned relay_ms;

	struct list attached;
	struct list absent; /* clients that may return, the longest gone first */
	size_t viewers;
	uint32_t last_serial;
	uint64_t last_turn;

	struct activity *activity;
	void (*activity_listener)(void *context);
	void *activity_context;
	bool was_resized;    /* since the last feed_examine */
	bool told_unfocused; /* by us, since no client shows the screen */
	bool is_followed;    /* the client that started it waits for its end */

	char writer[WRITER_TEXT_SIZE]; /* see feed_name_writer; empty until then */
	bool delivered;
	uint64_t ended_ms;
	struct exit_status exit;
	bool ended;
	char id[17]; /* what makes its cursors its own */
};

/* The part of a subscriber that begins afresh with each connection. */
struct read_state {
	struct subscription subscription; /* without its client */
	uint64_t position;
	uint64_t live_from;
	bool sent_ready, sent_live, sent_writer, sent_exit;
	size_t viewers_told;
	size_t viewers_behind; /* on a relay that this subscriber feeds */
	bool needs_screen;
	struct buffer screen;
	size_t screen_sent;
};

struct subscriber {
	struct list link;
	struct feed *feed;
	const struct subscriber_callbacks *callbacks; /* NULL while absent */
	void *context;
	char client[CLIENT_ID_MAX_LENGTH + 1];
	uint32_t serial;
	struct read_state reading;

	uint64_t input_count;
	uint64_t typing_turn; /* higher for whoever typed later; 0 if it never did */
	int cols, rows;       /* 0 until it has said */

	bool expected; /* it started the job */
	bool left;
	uint64_t acknowledged;
	uint64_t window;
	bool behind;
	uint64_t waited_since_ms; /* while it is behind, or absent */
};

void feed_notify(struct feed *feed);
/* Brings the screen up to the backlog's head. */
void feed_catch_up(struct feed *feed);
void feed_note_activity(struct feed *feed);
void feed_note_typing(struct subscriber *subscriber, struct span bytes);
/* After the modes, or those who are attached, may have changed. It may add to the input. */
void feed_update_focus(struct feed *feed);
void feed_free_if_unused(struct feed *feed);

/* Once the screen has caught up with the backlog. */
void checkpoints_update(struct feed *feed);
void checkpoints_clear(struct feed *feed);

/* Gives them what the feed's own screen has just been given: `output`, and then the size. */
void link_screens_catch_up(struct feed *feed, struct span output);
/* Adds the screen for a subscription that has a `start`. The feed has caught up. */
void link_screens_snapshot(const struct feed *feed, const struct subscription *subscription,
                           struct buffer *out);
size_t link_screens_memory(const struct feed *feed);
void link_screens_clear(struct feed *feed);

void subscriber_free(struct subscriber *subscriber);
/* For how much longer it holds the job back; 0 if it does not. */
uint64_t subscriber_hold_ms(struct subscriber *subscriber);
bool subscriber_can_answer(struct subscriber *subscriber);
/* Notes a sign of life, and that output up to `position` is dealt with. */
void subscriber_progress(struct subscriber *subscriber, uint64_t position);
