#include "backend/drivers/bridge/staged.h"

#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

#include "backend/wire/request.h"
#include "loop/loop.h"

enum {
	GZIP_ONLY = 16,
	INFLATED_AT_ONCE = 256 * 1024,
};

struct staged {
	struct call *call;
	const struct staged_callbacks *callbacks;
	void *context;
	struct exchange *exchange; /* NULL once all has arrived */
	struct loop_timer *next_turn;
	z_stream inflater;
	struct buffer compressed;
	bool more_to_inflate;
	bool whole;
	bool paused;
	char inflated[INFLATED_AT_ONCE];
};

static void release(void *context)
{
	struct staged *staged = context;
	inflateEnd(&staged->inflater);
	buffer_finish(&staged->compressed);
}

/* A few bytes can inflate to many, so the download waits while any are left, a turn at a time. */
static void schedule(struct staged *staged)
{
	if (staged->exchange)
		exchange_pause(staged->exchange, staged->paused || staged->more_to_inflate);
	if (!staged->paused && (staged->more_to_inflate || !staged->exchange))
		loop_timer_start(staged->next_turn, 0);
	else
		loop_timer_stop(staged->next_turn);
}

static void inflate_some(struct staged *staged)
{
	z_stream *inflater = &staged->inflater;
	inflater->next_in = (const Bytef *)staged->compressed.data;
	inflater->avail_in = (uInt)staged->compressed.length;
	inflater->next_out = (Bytef *)staged->inflated;
	inflater->avail_out = sizeof(staged->inflated);
	int result = inflate(inflater, Z_NO_FLUSH);
	buffer_consume(&staged->compressed, staged->compressed.length - inflater->avail_in);
	staged->whole = result == Z_STREAM_END;
	if ((result != Z_OK && result != Z_BUF_ERROR && !staged->whole) ||
	    (staged->whole && inflater->avail_in > 0)) {
		call_fail(staged->call, ERROR_CORRUPT, "the download was damaged on its way");
		return;
	}
	staged->more_to_inflate = !staged->whole && inflater->avail_out == 0;
	schedule(staged);
	size_t length = sizeof(staged->inflated) - inflater->avail_out;
	if (length > 0)
		staged->callbacks->data(staged->context, (struct span){staged->inflated, length});
}

static void on_next_turn(void *context)
{
	struct staged *staged = context;
	if (staged->more_to_inflate)
		inflate_some(staged);
	else if (staged->whole)
		call_end(staged->call, NULL);
	else
		call_fail(staged->call, ERROR_NETWORK, "the download broke off");
}

static void on_data(struct call *call, struct span bytes)
{
	struct staged *staged = call->state;
	buffer_append_span(&staged->compressed, bytes);
	inflate_some(staged);
}

static void on_arrived(struct call *call, const struct reply *reply)
{
	struct staged *staged = call->state;
	staged->exchange = NULL;
	schedule(staged);
}

struct staged *staged_fetch(struct backend *backend, struct scope *scope, const char *sandbox,
                            const char *name, const struct staged_callbacks *callbacks,
                            void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, callbacks->done, context);
	struct staged *staged = scope_alloc(call->scope, sizeof(*staged));
	call->state = staged;
	staged->call = call;
	staged->callbacks = callbacks;
	staged->context = context;
	staged->next_turn = loop_timer_create(call->scope, on_next_turn, staged);
	if (inflateInit2(&staged->inflater, MAX_WBITS + GZIP_ONLY) != Z_OK)
		abort();
	scope_on_destroy(call->scope, release, staged);

	struct request request = {.route = route_format(call, "/file/workspace/%s", name),
	                          .data = on_data};
	staged->exchange = request_send(call, &request, on_arrived);
	return staged;
}

void staged_pause(struct staged *staged, bool paused)
{
	staged->paused = paused;
	schedule(staged);
}
