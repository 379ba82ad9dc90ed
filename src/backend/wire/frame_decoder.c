#include "backend/wire/frame_decoder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "proto/lz4_message.h"

enum {
	CHUNK_MAX_LENGTH = 16 * 1024 * 1024,
	SCREEN_MAX_LENGTH = 128 * 1024 * 1024,
	PAYLOAD_KEPT_CAPACITY = 256 * 1024,
};

void frame_decoder_finish(struct frame_decoder *decoder)
{
	buffer_finish(&decoder->payload);
	buffer_finish(&decoder->message);
}

static bool emit(struct frame_decoder *decoder, struct link_event event)
{
	return decoder->sink(decoder->context, &event);
}

static bool end(struct frame_decoder *decoder, enum link_ending ending, const struct error *error)
{
	emit(decoder, (struct link_event){.kind = LINK_CLOSED, .ending = ending, .error = error});
	return false;
}

static bool violation(struct frame_decoder *decoder, const char *what)
{
	struct error error;
	error_set(&error, ERROR_PROTOCOL, "the terminal's server sent %s", what);
	error_advise(&error, "attach again; --debug FILE records what it sends");
	return end(decoder, LINK_FAILED, &error);
}

/* Moves on in the extended stream, and returns the new resume point. */
static const char *advance(struct frame_decoder *decoder, uint64_t count)
{
	decoder->position += count;
	snprintf(decoder->resume, sizeof(decoder->resume), "%" PRIu64, decoder->position);
	return decoder->resume;
}

/* `truncated` has no cursor: told before the next chunk is whole, a cut would tell it twice. */
static bool flush_gap(struct frame_decoder *decoder)
{
	if (!decoder->gap_pending)
		return true;
	decoder->gap_pending = false;
	return emit(decoder, (struct link_event){.kind = LINK_GAP});
}

static bool deliver_chunk(struct frame_decoder *decoder, struct span bytes)
{
	memcpy(decoder->resume, decoder->header.cursor, sizeof(decoder->resume));
	return flush_gap(decoder) && emit(decoder, (struct link_event){.kind = LINK_OUTPUT,
	                                                               .bytes = bytes,
	                                                               .resume = decoder->resume});
}

static bool deliver_screen(struct frame_decoder *decoder, struct span bytes)
{
	const struct frame *screen = &decoder->header;
	decoder->gap_pending = screen->gap;
	decoder->position = screen->position;
	struct link_event reset = {.kind = LINK_SCREEN, .cols = screen->cols, .rows = screen->rows};
	struct link_event paint = {
		.kind = LINK_OUTPUT, .bytes = bytes, .resume = advance(decoder, 0)};
	if (!flush_gap(decoder) || !emit(decoder, reset) || !emit(decoder, paint))
		return false;
	/* The server says `live` once a connection, but a later screen is a replay too. */
	return !decoder->live || emit(decoder, (struct link_event){.kind = LINK_LIVE});
}

static bool collect(struct frame_decoder *decoder, struct span piece)
{
	struct buffer *payload = &decoder->payload;
	uint64_t wanted = decoder->header.byte_length;
	if (piece.length > wanted - payload->length)
		return violation(decoder, "more output than it announced");
	if (payload->length > 0 || piece.length < wanted) {
		buffer_append_span(payload, piece);
		if (payload->length < wanted)
			return true;
		piece = buffer_span(payload);
	}

	decoder->collecting = false;
	/* The sink may finish the decoder, and then goes on reading the bytes. */
	struct buffer held = *payload;
	*payload = (struct buffer){0};
	bool open =
		decoder->extended ? deliver_screen(decoder, piece) : deliver_chunk(decoder, piece);
	if (open && held.capacity <= PAYLOAD_KEPT_CAPACITY) {
		buffer_truncate(&held, 0);
		*payload = held;
	} else {
		buffer_finish(&held);
	}
	return open;
}

static bool take_output(struct frame_decoder *decoder, struct span piece)
{
	if (piece.length == 0)
		return true;
	if (decoder->collecting)
		return collect(decoder, piece);
	if (!decoder->extended)
		return violation(decoder, "output without a header");
	const char *resume = advance(decoder, piece.length);
	return emit(decoder, (struct link_event){.kind = LINK_OUTPUT,
	                                         .bytes = piece,
	                                         .is_stderr = decoder->from_stderr,
	                                         .resume = resume});
}

bool frame_decoder_binary(struct frame_decoder *decoder, struct span piece, bool last)
{
	if (!decoder->packed)
		return take_output(decoder, piece);
	struct buffer *message = &decoder->message;
	if (message->length + piece.length > LZ4_MESSAGE_MAX_LENGTH)
		return violation(decoder, "too much output in one piece");
	if (!last || message->length > 0) {
		buffer_append_span(message, piece);
		piece = buffer_span(message);
	}
	if (!last)
		return true;
	char room[LZ4_PLAIN_MAX_LENGTH];
	struct span bytes;
	bool intact = lz4_decode(piece, room, &bytes);
	buffer_finish(message);
	return intact ? take_output(decoder, bytes) : violation(decoder, "damaged output");
}

static bool expect_payload(struct frame_decoder *decoder, const struct frame *header, size_t limit)
{
	if (decoder->collecting)
		return violation(decoder, "less output than it announced");
	if (header->byte_length > limit)
		return violation(decoder, "too much output in one piece");
	decoder->header = *header;
	decoder->collecting = true;
	return header->byte_length > 0 || collect(decoder, span_of(""));
}

static bool on_ready(struct frame_decoder *decoder, const struct frame *frame)
{
	decoder->ready = true;
	decoder->extended = frame->stream;
	decoder->read_only = frame->read_only;
	decoder->packed = frame->packed;
	decoder->position = frame->position;
	struct link_event ready = {.kind = LINK_READY, .input_offset = frame->input};
	if (frame->stream)
		ready.can = (struct link_abilities){.restore_screen = true,
		                                    .report_size = true,
		                                    .keep_size = true,
		                                    .count_input = true,
		                                    .answer_queries = true};
	struct link_event size = {.kind = LINK_SIZE, .cols = frame->cols, .rows = frame->rows};
	return emit(decoder, ready) && (!frame->stream || emit(decoder, size));
}

/* A bridge queues its whole replay before it reads a message, so the first answer is behind it. */
static bool on_answer(struct frame_decoder *decoder, const struct frame *frame)
{
	if (!decoder->answered(decoder->context, frame))
		return false;
	if (decoder->extended || decoder->live)
		return true;
	decoder->live = true;
	return emit(decoder, (struct link_event){.kind = LINK_LIVE});
}

static bool on_error(struct frame_decoder *decoder, const struct frame *frame)
{
	/* After `ready`, one without a code only refuses a control frame. That is a probe, or else
	 * a resize that crossed with the exit, after which nothing depends on probes. */
	if (decoder->ready && !frame->code[0])
		return on_answer(decoder, frame);
	struct error error;
	error_set(&error, ERROR_REMOTE, "the terminal failed: %s", frame->message);
	bool blames_resume =
		strcasestr(frame->message, "cursor") || strcasestr(frame->message, "position");
	bool refused = !decoder->ready && decoder->resuming && blames_resume;
	return end(decoder, refused ? LINK_RESUME_REFUSED : LINK_FAILED, &error);
}

/* The cursor of `exit` is no resume point: a connection that asks for it gets no `exit`. */
static bool on_exit_frame(struct frame_decoder *decoder, const struct frame *frame)
{
	if (decoder->collecting)
		return violation(decoder, "less output than it announced");
	return flush_gap(decoder) &&
	       emit(decoder, (struct link_event){.kind = LINK_EXIT, .exit = frame->exit}) &&
	       end(decoder, LINK_FINISHED, NULL);
}

static bool on_bridge_frame(struct frame_decoder *decoder, const struct frame *frame)
{
	if (frame->type == FRAME_CHUNK)
		return expect_payload(decoder, frame, CHUNK_MAX_LENGTH);
	if (frame->type == FRAME_TRUNCATED)
		decoder->gap_pending = true;
	return true;
}

static bool on_extended_frame(struct frame_decoder *decoder, const struct frame *frame)
{
	if (frame->type == FRAME_VIEWERS)
		return emit(decoder,
		            (struct link_event){.kind = LINK_VIEWERS, .viewers = frame->viewers});
	if (frame->type == FRAME_WRITER)
		return emit(decoder, (struct link_event){.kind = LINK_WRITER,
		                                         .bytes = span_of(frame->message)});
	if (frame->type == FRAME_ACK)
		return emit(decoder, (struct link_event){.kind = LINK_INPUT_TAKEN,
		                                         .input_offset = frame->input});
	if (decoder->collecting && frame->type != FRAME_UNKNOWN && frame->type != FRAME_SCREEN)
		return violation(decoder, "less output than it announced");

	struct link_event event = {.kind = LINK_OUTPUT, .bytes = span_of("")};
	switch (frame->type) {
	case FRAME_SCREEN:
		/* A screen that is overtaken by a newer one was never shown. */
		buffer_truncate(&decoder->payload, 0);
		decoder->collecting = false;
		return expect_payload(decoder, frame, SCREEN_MAX_LENGTH);
	case FRAME_SIZE:
		event = (struct link_event){
			.kind = LINK_SIZE, .cols = frame->cols, .rows = frame->rows};
		event.resume = advance(decoder, 1);
		break;
	case FRAME_SKIP:
		event.resume = advance(decoder, frame->byte_length);
		break;
	case FRAME_SOURCE:
		decoder->from_stderr = frame->from_stderr;
		return true;
	case FRAME_TRUNCATED:
		decoder->position = frame->position;
		event = (struct link_event){.kind = LINK_GAP, .resume = advance(decoder, 0)};
		break;
	case FRAME_LIVE:
		decoder->live = true;
		event = (struct link_event){.kind = LINK_LIVE, .resume = advance(decoder, 0)};
		break;
	default:
		return true;
	}
	return emit(decoder, event);
}

bool frame_decoder_text(struct frame_decoder *decoder, struct span message)
{
	struct frame frame;
	if (!frame_parse(message, &frame))
		return violation(decoder, "a frame that makes no sense");
	if (frame.type == FRAME_ERROR)
		return on_error(decoder, &frame);
	if (frame.type == FRAME_UNKNOWN)
		return true;
	if (decoder->ready == (frame.type == FRAME_READY))
		return violation(decoder, "frames out of order");
	if (frame.type == FRAME_READY)
		return on_ready(decoder, &frame);
	if (frame.type == FRAME_EXIT)
		return on_exit_frame(decoder, &frame);
	return decoder->extended ? on_extended_frame(decoder, &frame)
	                         : on_bridge_frame(decoder, &frame);
}
