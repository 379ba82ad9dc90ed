#include "remote/mux.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/list.h"
#include "loop/descriptor.h"
#include "loop/fd_io.h"
#include "loop/loop.h"
#include "remote/link_window.h"

enum {
	HEADER_SIZE = 8,
	DATA_LIMIT = 64 * 1024,
	/* A read that is shorter than this is sent even when the link is full. */
	SMALL_MESSAGE = 2048,
	ACKNOWLEDGE_EVERY = 8 * 1024,
	CREDIT_EVERY = MUX_WINDOW / 16,
	UNSENT_LIMIT = 32 * 1024 * 1024,
	PARTING_MS = 1000,
	TICK_MS = 2000,
	SILENT_TICKS_LIMIT = 8,
};

enum mux_frame_type {
	MUX_OPEN = 1,
	MUX_DATA,   /* its value is the length of what follows */
	MUX_CREDIT, /* so many more bytes may be sent on the channel */
	MUX_CLOSE,
	MUX_ACK, /* so many more bytes of data have arrived, on any channels */
	MUX_PING,
	MUX_PONG,
};

struct mux {
	struct scope *scope;
	struct mux_callbacks callbacks;
	void *context;
	struct fd_writer *writer;
	struct buffer incoming;
	void *channels; /* a tsearch tree of their ids */
	size_t channel_count;
	uint32_t last_id;
	struct list held; /* channels that wait for room on the link */
	struct link_window window;
	uint32_t unacknowledged;
	struct loop_timer *tick;
	unsigned silent_ticks;
};

struct mux_channel {
	uint32_t id;
	struct mux *mux;
	struct scope *scope;
	void *state;
	int fd;
	struct loop_watch *watch; /* NULL until it is joined */
	struct buffer unwritten;
	uint64_t credit;
	uint32_t uncredited; /* written since the last MUX_CREDIT */
	bool closed_by_peer;
	bool is_parting;
	bool is_held;
	struct list held;
};

static void write_header(char *header, enum mux_frame_type type, uint32_t id, size_t value)
{
	uint64_t packed = (uint64_t)type << 56 | (uint64_t)value << 32 | id;
	for (size_t i = 0; i < HEADER_SIZE; i++)
		header[i] = (char)(packed >> (8 * (HEADER_SIZE - 1 - i)));
}

static uint32_t read_number(const char *bytes, size_t length)
{
	uint32_t number = 0;
	for (size_t i = 0; i < length; i++)
		number = number << 8 | (unsigned char)bytes[i];
	return number;
}

static void send_frame(struct mux *mux, enum mux_frame_type type, uint32_t id, size_t value)
{
	char header[HEADER_SIZE];
	write_header(header, type, id, value);
	fd_writer_write(mux->writer, (struct span){header, sizeof(header)});
}

static void measure(struct mux *mux)
{
	if (link_window_start_measuring(&mux->window, loop_now(scope_loop(mux->scope))))
		send_frame(mux, MUX_PING, 0, 0);
}

static int compare_ids(const void *left, const void *right)
{
	uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
	return (first > second) - (first < second);
}

static struct mux_channel *find_channel(const struct mux *mux, uint32_t id)
{
	void *const *found = tfind(&id, &mux->channels, compare_ids);
	return found ? CONTAINER_OF(*found, struct mux_channel, id) : NULL;
}

static void release_channel(void *context)
{
	struct mux_channel *channel = context;
	tdelete(&channel->id, &channel->mux->channels, compare_ids);
	channel->mux->channel_count--;
	list_remove(&channel->held);
	buffer_finish(&channel->unwritten);
}

static struct mux_channel *create_channel(struct mux *mux, uint32_t id)
{
	struct scope *scope = scope_create(mux->scope);
	struct mux_channel *channel = scope_alloc(scope, sizeof(*channel));
	*channel = (struct mux_channel){.id = id, .mux = mux, .scope = scope, .credit = MUX_WINDOW};
	tsearch(&channel->id, &mux->channels, compare_ids);
	mux->channel_count++;
	scope_on_destroy(scope, release_channel, channel);
	return channel;
}

void mux_channel_close(struct mux_channel *channel)
{
	if (!channel->closed_by_peer)
		send_frame(channel->mux, MUX_CLOSE, channel->id, 0);
	scope_destroy(channel->scope);
}

static void on_parted(void *channel)
{
	mux_channel_close(channel);
}

/*
 * The socket stays open until its other end has seen that all has come. If a reply to the last
 * messages failed, libwebsockets would drop those that it had read and not yet handled.
 */
static void start_parting(struct mux_channel *channel)
{
	channel->is_parting = true;
	shutdown(channel->fd, SHUT_WR);
	loop_watch_set(channel->watch, LOOP_READABLE);
	loop_timer_start(loop_timer_create(channel->scope, on_parted, channel), PARTING_MS);
}

/* May destroy the channel. */
static void update(struct mux_channel *channel)
{
	bool has_output = channel->unwritten.length > 0;
	bool may_read = !channel->closed_by_peer && !channel->is_held && channel->credit > 0;
	if (channel->is_parting)
		return;
	if (channel->closed_by_peer && !channel->watch)
		mux_channel_close(channel);
	else if (channel->closed_by_peer && !has_output)
		start_parting(channel);
	else if (channel->watch)
		loop_watch_set(channel->watch,
		               (may_read ? LOOP_READABLE : 0) | (has_output ? LOOP_WRITABLE : 0));
}

/* What a socket refuses is dropped, and it is still read: it may have answered early. */
static void write_out(struct mux_channel *channel)
{
	struct buffer *unwritten = &channel->unwritten;
	if (unwritten->length == 0)
		return;
	ssize_t count = write(channel->fd, unwritten->data, unwritten->length);
	if (count < 0)
		count = errno == EAGAIN || errno == EINTR ? 0 : (ssize_t)unwritten->length;
	buffer_consume(unwritten, (size_t)count);
	channel->uncredited += (uint32_t)count;
	if (channel->uncredited >= CREDIT_EVERY) {
		send_frame(channel->mux, MUX_CREDIT, channel->id, channel->uncredited);
		channel->uncredited = 0;
	}
}

/* Returns false at the end of the socket. */
static bool read_in(struct mux_channel *channel)
{
	struct mux *mux = channel->mux;
	char frame[HEADER_SIZE + DATA_LIMIT];
	uint64_t room = MAX(link_window_room(&mux->window), SMALL_MESSAGE);
	size_t wanted =
		channel->is_parting ? DATA_LIMIT : MIN(MIN(room, channel->credit), DATA_LIMIT);
	ssize_t count = read(channel->fd, frame + HEADER_SIZE, wanted);
	if (count <= 0)
		return count < 0 && (errno == EAGAIN || errno == EINTR);
	if (channel->is_parting)
		return true;

	write_header(frame, MUX_DATA, channel->id, (size_t)count);
	fd_writer_write(mux->writer, (struct span){frame, HEADER_SIZE + (size_t)count});
	channel->credit -= (size_t)count;
	mux->window.in_flight += (size_t)count;
	if (count >= SMALL_MESSAGE && link_window_room(&mux->window) == 0) {
		channel->is_held = mux->window.was_full = true;
		list_append(&mux->held, &channel->held);
		measure(mux);
	}
	return true;
}

static void on_channel_ready(void *context, unsigned events)
{
	struct mux_channel *channel = context;
	if (events & LOOP_WRITABLE)
		write_out(channel);
	bool may_read = channel->is_parting || (!channel->is_held && channel->credit > 0);
	if ((events & LOOP_READABLE) && may_read && !read_in(channel))
		mux_channel_close(channel);
	else
		update(channel);
}

void mux_channel_join(struct mux_channel *channel, int fd)
{
	fcntl(fd, F_SETFL, O_NONBLOCK);
	channel->fd = descriptor_own(channel->scope, fd);
	channel->watch = loop_watch_create(channel->scope, fd, on_channel_ready, channel);
	write_out(channel);
	update(channel);
}

struct scope *mux_channel_scope(const struct mux_channel *channel)
{
	return channel->scope;
}

void **mux_channel_state(struct mux_channel *channel)
{
	return &channel->state;
}

struct span mux_channel_received(const struct mux_channel *channel)
{
	return buffer_span(&channel->unwritten);
}

void mux_open(struct mux *mux, int fd)
{
	if (mux->channel_count == MUX_CHANNEL_LIMIT) {
		close(fd);
		return;
	}
	while (find_channel(mux, ++mux->last_id))
		continue;
	send_frame(mux, MUX_OPEN, mux->last_id, 0);
	mux_channel_join(create_channel(mux, mux->last_id), fd);
}

static void acknowledge(struct mux *mux)
{
	if (mux->unacknowledged > 0)
		send_frame(mux, MUX_ACK, 0, mux->unacknowledged);
	mux->unacknowledged = 0;
}

static bool take_data(struct mux *mux, struct mux_channel *channel, struct span bytes)
{
	mux->unacknowledged += (uint32_t)bytes.length;
	if (mux->unacknowledged >= ACKNOWLEDGE_EVERY)
		acknowledge(mux);
	if (!channel || channel->closed_by_peer)
		return true;
	if (channel->unwritten.length + bytes.length > MUX_WINDOW)
		return false;
	buffer_append_span(&channel->unwritten, bytes);
	if (channel->watch) {
		write_out(channel);
		update(channel);
	} else {
		mux->callbacks.received(mux->context, channel);
	}
	return true;
}

static void release_held(struct mux *mux)
{
	for (struct list *link;
	     link_window_room(&mux->window) > 0 && (link = list_pop(&mux->held));) {
		struct mux_channel *channel = CONTAINER_OF(link, struct mux_channel, held);
		channel->is_held = false;
		update(channel);
	}
}

/* Returns false if it breaks the rules. A channel that we have closed may still be named. */
static bool take_frame(struct mux *mux, int type, uint32_t id, uint32_t value, const char *data)
{
	struct mux_channel *channel = find_channel(mux, id);
	switch (type) {
	case MUX_OPEN:
		if (channel || !mux->callbacks.received)
			return false;
		if (mux->channel_count < MUX_CHANNEL_LIMIT)
			create_channel(mux, id);
		else
			send_frame(mux, MUX_CLOSE, id, 0);
		return true;
	case MUX_DATA:
		return take_data(mux, channel, (struct span){data, value});
	case MUX_CREDIT:
	case MUX_CLOSE:
		if (channel) {
			channel->credit = MIN(channel->credit + value, MUX_WINDOW);
			channel->closed_by_peer |= type == MUX_CLOSE;
			update(channel);
		}
		return true;
	case MUX_ACK:
		mux->window.in_flight -= MIN(value, mux->window.in_flight);
		release_held(mux);
		return true;
	case MUX_PING:
		acknowledge(mux);
		send_frame(mux, MUX_PONG, 0, 0);
		return true;
	case MUX_PONG:
		link_window_measured(&mux->window, loop_now(scope_loop(mux->scope)));
		release_held(mux);
		return true;
	default:
		return false;
	}
}

static void end(struct mux *mux, enum error_kind kind, const char *cause)
{
	struct error error;
	error_set(&error, kind, "%s", cause);
	mux->callbacks.ended(mux->context, &error);
}

void mux_feed(struct mux *mux, struct span bytes)
{
	struct buffer *incoming = &mux->incoming;
	mux->silent_ticks = 0;
	buffer_append_span(incoming, bytes);
	while (incoming->length >= HEADER_SIZE) {
		int type = (int)read_number(incoming->data, 1);
		uint32_t value = read_number(incoming->data + 1, 3);
		size_t length = HEADER_SIZE + (type == MUX_DATA ? value : 0);
		bool fits = length <= HEADER_SIZE + DATA_LIMIT;
		if (fits && incoming->length < length)
			return;
		if (!fits || fd_writer_queued(mux->writer) > UNSENT_LIMIT ||
		    !take_frame(mux, type, read_number(incoming->data + 4, 4), value,
		                incoming->data + HEADER_SIZE)) {
			end(mux, ERROR_PROTOCOL, "what came over the connection makes no sense");
			return;
		}
		buffer_consume(incoming, length);
	}
}

static void on_input(void *context, struct span bytes)
{
	mux_feed(context, bytes);
}

static void on_link_closed(void *context, const struct error *error)
{
	end(context, ERROR_NETWORK, "the connection was closed");
}

/* Ticks are counted, not time, so that a machine that wakes from sleep gives the link a chance. */
static void on_tick(void *context)
{
	struct mux *mux = context;
	if (++mux->silent_ticks > SILENT_TICKS_LIMIT) {
		end(mux, ERROR_NETWORK, "the connection has gone silent");
		return;
	}
	measure(mux);
	loop_timer_start(mux->tick, TICK_MS);
}

static void release_mux(void *context)
{
	buffer_finish(&((struct mux *)context)->incoming);
}

struct mux *mux_create(struct scope *scope, int input, int output,
                       const struct mux_callbacks *callbacks, void *context)
{
	struct mux *mux = scope_alloc(scope, sizeof(*mux));
	*mux = (struct mux){.scope = scope, .callbacks = *callbacks, .context = context};
	scope_on_destroy(scope, release_mux, mux);
	list_init(&mux->held);
	link_window_init(&mux->window);
	fd_reader_create(scope, input, &(struct fd_reader_callbacks){on_input, on_link_closed},
	                 mux);
	mux->writer = fd_writer_create(
		scope, output, &(struct fd_writer_callbacks){.failed = on_link_closed}, mux);
	mux->tick = loop_timer_create(scope, on_tick, mux);
	on_tick(mux);
	return mux;
}
