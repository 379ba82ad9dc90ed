#include "backend/wire/translator.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "proto/packing.h"

enum {
	CHUNK_MAX_LENGTH = 16 * 1024 * 1024,
	SCREEN_MAX_LENGTH = 128 * 1024 * 1024,
	PAYLOAD_KEPT_CAPACITY = 256 * 1024,
};

void translator_finish(struct translator *translator)
{
	buffer_finish(&translator->payload);
	buffer_finish(&translator->message);
}

static bool emit(struct translator *translator, struct link_event event)
{
	return translator->sink(translator->context, &event);
}

static bool end(struct translator *translator, enum link_ending ending, const struct error *error)
{
	emit(translator,
	     (struct link_event){.kind = LINK_CLOSED, .ending = ending, .error = error});
	return false;
}

static bool violation(struct translator *translator, const char *what)
{
	struct error error;
	error_set(&error, ERROR_PROTOCOL, "the terminal's server sent %s", what);
	error_advise(&error, "attach again; --debug FILE records what it sends");
	return end(translator, LINK_FAILED, &error);
}

/* Moves on in the extended stream, and returns the new resume point. */
static const char *advance(struct translator *translator, uint64_t count)
{
	translator->position += count;
	snprintf(translator->resume, sizeof(translator->resume), "%" PRIu64, translator->position);
	return translator->resume;
}

/* `truncated` has no cursor: told before the next chunk is whole, a cut would tell it twice. */
static bool flush_gap(struct translator *translator)
{
	if (!translator->gap_pending)
		return true;
	translator->gap_pending = false;
	return emit(translator, (struct link_event){.kind = LINK_GAP});
}

static bool deliver_chunk(struct translator *translator, struct span bytes)
{
	memcpy(translator->resume, translator->header.cursor, sizeof(translator->resume));
	return flush_gap(translator) &&
	       emit(translator, (struct link_event){.kind = LINK_OUTPUT,
	                                            .bytes = bytes,
	                                            .resume = translator->resume});
}

static bool deliver_screen(struct translator *translator, struct span bytes)
{
	const struct frame *screen = &translator->header;
	translator->gap_pending = screen->gap;
	translator->position = screen->position;
	struct link_event reset = {.kind = LINK_SCREEN, .cols = screen->cols, .rows = screen->rows};
	struct link_event paint = {
		.kind = LINK_OUTPUT, .bytes = bytes, .resume = advance(translator, 0)};
	if (!flush_gap(translator) || !emit(translator, reset) || !emit(translator, paint))
		return false;
	/* The server says `live` once a connection, but a later screen is a replay too. */
	return !translator->live || emit(translator, (struct link_event){.kind = LINK_LIVE});
}

static bool collect(struct translator *translator, struct span piece)
{
	struct buffer *payload = &translator->payload;
	uint64_t wanted = translator->header.byte_length;
	if (piece.length > wanted - payload->length)
		return violation(translator, "more output than it announced");
	if (payload->length > 0 || piece.length < wanted) {
		buffer_append_span(payload, piece);
		if (payload->length < wanted)
			return true;
		piece = buffer_span(payload);
	}

	translator->collecting = false;
	/* The sink may finish the translator, and then goes on reading the bytes. */
	struct buffer held = *payload;
	*payload = (struct buffer){0};
	bool open = translator->exact ? deliver_screen(translator, piece)
	                              : deliver_chunk(translator, piece);
	if (open && held.capacity <= PAYLOAD_KEPT_CAPACITY) {
		buffer_truncate(&held, 0);
		*payload = held;
	} else {
		buffer_finish(&held);
	}
	return open;
}

static bool take_output(struct translator *translator, struct span piece)
{
	if (piece.length == 0)
		return true;
	if (translator->collecting)
		return collect(translator, piece);
	if (!translator->exact)
		return violation(translator, "output without a header");
	const char *resume = advance(translator, piece.length);
	return emit(translator, (struct link_event){.kind = LINK_OUTPUT,
	                                            .bytes = piece,
	                                            .is_stderr = translator->from_stderr,
	                                            .resume = resume});
}

bool translator_binary(struct translator *translator, struct span piece, bool last)
{
	if (!translator->packed)
		return take_output(translator, piece);
	struct buffer *message = &translator->message;
	if (message->length + piece.length > PACKED_MAX_LENGTH)
		return violation(translator, "too much output in one piece");
	if (!last || message->length > 0) {
		buffer_append_span(message, piece);
		piece = buffer_span(message);
	}
	if (!last)
		return true;
	char room[PACKING_MAX_LENGTH];
	struct span bytes;
	bool intact = packing_unpack(piece, room, &bytes);
	buffer_finish(message);
	return intact ? take_output(translator, bytes) : violation(translator, "damaged output");
}

static bool expect_payload(struct translator *translator, const struct frame *header, size_t limit)
{
	if (translator->collecting)
		return violation(translator, "less output than it announced");
	if (header->byte_length > limit)
		return violation(translator, "too much output in one piece");
	translator->header = *header;
	translator->collecting = true;
	return header->byte_length > 0 || collect(translator, span_of(""));
}

static bool on_ready(struct translator *translator, const struct frame *frame)
{
	translator->ready = true;
	translator->exact = frame->stream;
	translator->read_only = frame->read_only;
	translator->packed = frame->packed;
	translator->position = frame->position;
	struct link_event ready = {
		.kind = LINK_READY, .exact = frame->stream, .input_offset = frame->input};
	struct link_event size = {.kind = LINK_SIZE, .cols = frame->cols, .rows = frame->rows};
	return emit(translator, ready) && (!frame->stream || emit(translator, size));
}

static bool on_error(struct translator *translator, const struct frame *frame)
{
	/* After `ready`, one without a code only answers a control frame, such as a resize that
	 * crossed with the exit. */
	if (translator->ready && !frame->code[0]) {
		log_debug("terminal: %s", frame->message);
		return true;
	}
	struct error error;
	error_set(&error, ERROR_REMOTE, "the terminal failed: %s", frame->message);
	bool blames_resume =
		strcasestr(frame->message, "cursor") || strcasestr(frame->message, "position");
	bool refused = !translator->ready && translator->resuming && blames_resume;
	return end(translator, refused ? LINK_RESUME_REFUSED : LINK_FAILED, &error);
}

/* The cursor of `exit` is no resume point: a connection that asks for it gets no `exit`. */
static bool on_exit_frame(struct translator *translator, const struct frame *frame)
{
	if (translator->collecting)
		return violation(translator, "less output than it announced");
	return flush_gap(translator) &&
	       emit(translator, (struct link_event){.kind = LINK_EXIT, .exit = frame->exit}) &&
	       end(translator, LINK_FINISHED, NULL);
}

static bool on_stock_frame(struct translator *translator, const struct frame *frame)
{
	if (frame->type == FRAME_CHUNK)
		return expect_payload(translator, frame, CHUNK_MAX_LENGTH);
	if (frame->type == FRAME_TRUNCATED)
		translator->gap_pending = true;
	return true;
}

static bool on_extended_frame(struct translator *translator, const struct frame *frame)
{
	if (frame->type == FRAME_VIEWERS)
		return emit(translator,
		            (struct link_event){.kind = LINK_VIEWERS, .viewers = frame->viewers});
	if (frame->type == FRAME_ACK)
		return emit(translator, (struct link_event){.kind = LINK_INPUT_TAKEN,
		                                            .input_offset = frame->input});
	if (translator->collecting && frame->type != FRAME_UNKNOWN && frame->type != FRAME_SCREEN)
		return violation(translator, "less output than it announced");

	struct link_event event = {.kind = LINK_OUTPUT, .bytes = span_of("")};
	switch (frame->type) {
	case FRAME_SCREEN:
		/* A screen that is overtaken by a newer one was never shown. */
		buffer_truncate(&translator->payload, 0);
		translator->collecting = false;
		return expect_payload(translator, frame, SCREEN_MAX_LENGTH);
	case FRAME_SIZE:
		event = (struct link_event){
			.kind = LINK_SIZE, .cols = frame->cols, .rows = frame->rows};
		event.resume = advance(translator, 1);
		break;
	case FRAME_SKIP:
		event.resume = advance(translator, frame->byte_length);
		break;
	case FRAME_SOURCE:
		translator->from_stderr = frame->from_stderr;
		return true;
	case FRAME_TRUNCATED:
		translator->position = frame->position;
		event = (struct link_event){.kind = LINK_GAP, .resume = advance(translator, 0)};
		break;
	case FRAME_LIVE:
		translator->live = true;
		event = (struct link_event){.kind = LINK_LIVE, .resume = advance(translator, 0)};
		break;
	default:
		return true;
	}
	return emit(translator, event);
}

bool translator_text(struct translator *translator, struct span message)
{
	struct frame frame;
	if (!frame_parse(message, &frame))
		return violation(translator, "a frame that makes no sense");
	if (frame.type == FRAME_ERROR)
		return on_error(translator, &frame);
	if (frame.type == FRAME_UNKNOWN)
		return true;
	if (translator->ready == (frame.type == FRAME_READY))
		return violation(translator, "frames out of order");
	if (frame.type == FRAME_READY)
		return on_ready(translator, &frame);
	if (frame.type == FRAME_EXIT)
		return on_exit_frame(translator, &frame);
	return translator->exact ? on_extended_frame(translator, &frame)
	                         : on_stock_frame(translator, &frame);
}
