/*
 * What makes a process the installation's one monitor, and how others reach it: a lock, which holds
 * its pid, and a datagram socket, both in the runtime folder. These calls block, briefly.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

enum {
	MAILBOX_MESSAGE_LIMIT = 128 * 1024
};

struct mailbox {
	char *folder, *socket_path;
	int lock, socket; /* the socket is -1 unless this process is the monitor */
};

/*
 * Makes this process the monitor or, if there is one, sends it `message`. With an empty message
 * that is ERROR_CONFLICT. Finish the mailbox whatever the result.
 */
bool mailbox_open(struct mailbox *mailbox, struct span message, struct error *error);
void mailbox_finish(struct mailbox *mailbox);

/* Writes the monitor's pid into the lock. */
void mailbox_sign(const struct mailbox *mailbox, int pid);
/* Adds the next message to `out`. False if there is none. */
bool mailbox_receive(const struct mailbox *mailbox, struct buffer *out);
/* Stops taking messages, so that later senders become the next monitor. Those sent can be read. */
void mailbox_seal(const struct mailbox *mailbox);
/* After that, goes on as the monitor after all, with a new socket in place of the old one. */
bool mailbox_unseal(struct mailbox *mailbox, struct error *error);
