/*
 * One reader of a feed, who may also type. It pulls items at its own pace, and costs no memory for
 * being behind: what falls out of the backlog meanwhile becomes a gap.
 */
#pragma once

#include "feed/feed.h"
#include "proto/frame.h"

enum {
	CLIENT_ID_MAX_LENGTH = 64,
};

enum feed_view {
	FEED_VIEW_SCREEN, /* starts with a screen, and gets another after a gap */
	FEED_VIEW_RAW,    /* starts with the backlog, and gets a screen after a gap */
	FEED_VIEW_BYTES,  /* never gets a screen; on a process, every view is this one */
};

struct subscription {
	/* May be NULL. A subscriber that returns under the same id carries on with its input. */
	const char *client;
	enum feed_view view;
	bool resumes;
	uint64_t position; /* if it resumes; not past feed_head */
	int history;       /* the most lines in a screen */
	uint64_t start;    /* from feed_start_link: it gets nothing from before that. 0 for all. */
	bool read_only;
	bool viewer; /* came by a shared link: it may type unless read-only, and has no other say */
	bool answers;      /* its own terminal answers any query that reaches it */
	bool acknowledges; /* otherwise, output counts as dealt with once it is pulled */
};

enum feed_item_kind {
	FEED_READY,        /* always first: `position`, `cols`, `rows` */
	FEED_OUTPUT,       /* `bytes`, `from_stderr`, `time_ms` */
	FEED_SIZE,         /* `cols`, `rows` */
	FEED_SKIP,         /* `length` bytes of a query that is not this subscriber's to answer */
	FEED_SCREEN,       /* `cols`, `rows`, `gap`, and the `length` of the pieces that follow */
	FEED_SCREEN_PIECE, /* `bytes` */
	FEED_TRUNCATED,    /* a gap, for FEED_VIEW_BYTES */
	FEED_LIVE,         /* the replay is over */
	FEED_VIEWERS,      /* `viewers`, whenever that changes; not for viewers themselves */
	FEED_WRITER,       /* `bytes` is the text of feed_name_writer; once a connection */
	FEED_EXIT,         /* always last: `exit`, `time_ms` */
};

struct feed_item {
	enum feed_item_kind kind;
	uint64_t position; /* where to resume after this item */
	struct span bytes; /* at most 64 KiB; borrowed until the next call on the feed */
	uint64_t length;
	size_t viewers;
	int cols, rows;
	bool gap;
	bool from_stderr;
	uint64_t time_ms;
	struct exit_status exit;
};

struct subscriber;

struct subscriber_callbacks {
	/* There may be items to pull, or room for input. This may detach its own subscriber. */
	void (*wake)(void *context);
	/*
	 * It is detached, and must not be used: evicted, or else replaced by its client's return.
	 * May be NULL if it has no client id, and its feed never evicts.
	 */
	void (*dismissed)(void *context, bool evicted);
};

NEVER_NULL struct subscriber *subscriber_attach(struct feed *feed,
                                                const struct subscription *subscription,
                                                const struct subscriber_callbacks *callbacks,
                                                void *context);
/* One that has a client id holds the job back a while longer, unless it has left. */
void subscriber_detach(struct subscriber *subscriber);
/* From now on it holds nothing back, answers nothing and is owed nothing. */
void subscriber_leave(struct subscriber *subscriber);
/* Whether the job is kept for it, should it detach without leaving. */
bool subscriber_may_return(const struct subscriber *subscriber);

/* False if there is nothing until the next `wake`. */
bool subscriber_next(struct subscriber *subscriber, struct feed_item *item);
/* Output up to `position` is dealt with, and the job may run `window` ahead of that. */
void subscriber_acknowledge(struct subscriber *subscriber, uint64_t position, uint64_t window);

/* These do nothing for one that is read-only, or once the job has ended. A viewer only types. */
void subscriber_type(struct subscriber *subscriber, struct span bytes);
void subscriber_end_input(struct subscriber *subscriber);
void subscriber_resize(struct subscriber *subscriber, int cols, int rows);
void subscriber_set_colors(struct subscriber *subscriber, const struct frame_colors *colors);
void subscriber_interrupt(struct subscriber *subscriber);
void subscriber_terminate(struct subscriber *subscriber);

/* It is a relay, with this many viewers of its own. Ignored from a viewer. */
void subscriber_report_viewers(struct subscriber *subscriber, uint64_t count);

/* All that its client has typed, over every connection. */
uint64_t subscriber_input_count(const struct subscriber *subscriber);

enum input_pressure {
	INPUT_FLOWING,
	INPUT_BACKED_UP, /* acknowledge none */
	INPUT_FULL,      /* take none */
};

/* How much input the job has left unread. A `wake` follows whenever this eases. */
enum input_pressure feed_input_pressure(const struct feed *feed);
uint64_t feed_head(const struct feed *feed);
/*
 * Gives the `start` of a shared link that shows a session from its present screen on. After
 * `lifetime_ms`, or several newer links, a screen for the link is blank.
 */
uint64_t feed_start_link(struct feed *feed, uint64_t lifetime_ms);

/* A position as the stock protocol names it: opaque, and of no use on another feed. */
void feed_cursor_format(const struct feed *feed, uint64_t position,
                        char cursor[CURSOR_MAX_LENGTH + 1]);
/* The exit has a cursor too: one past the head. A failure's cause has the word "cursor". */
bool feed_cursor_parse(const struct feed *feed, const char *cursor, uint64_t *position,
                       struct error *error);
