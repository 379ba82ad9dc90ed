#include "backend/drivers/bridge/gzip_download.h"

#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

#include "backend/wire/request.h"
#include "loop/loop.h"

enum {
	GZIP_ONLY = 16,
	INFLATED_AT_ONCE = 256 * 1024,
};

struct gzip_download {
	struct call *call;
	const struct gzip_download_callbacks *callbacks;
	void *context;
	struct pending_request *request; /* NULL once all has arrived */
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
	struct gzip_download *download = context;
	inflateEnd(&download->inflater);
	buffer_finish(&download->compressed);
}

/* A few bytes can inflate to many, so the download waits while any are left, a turn at a time. */
static void schedule(struct gzip_download *download)
{
	if (download->request)
		request_pause(download->request, download->paused || download->more_to_inflate);
	if (!download->paused && (download->more_to_inflate || !download->request))
		loop_timer_start(download->next_turn, 0);
	else
		loop_timer_stop(download->next_turn);
}

static void inflate_some(struct gzip_download *download)
{
	z_stream *inflater = &download->inflater;
	inflater->next_in = (const Bytef *)download->compressed.data;
	inflater->avail_in = (uInt)download->compressed.length;
	inflater->next_out = (Bytef *)download->inflated;
	inflater->avail_out = sizeof(download->inflated);
	int result = inflate(inflater, Z_NO_FLUSH);
	buffer_consume(&download->compressed, download->compressed.length - inflater->avail_in);
	download->whole = result == Z_STREAM_END;
	if ((result != Z_OK && result != Z_BUF_ERROR && !download->whole) ||
	    (download->whole && inflater->avail_in > 0)) {
		call_fail(download->call, ERROR_CORRUPT, "the download was damaged on its way");
		return;
	}
	download->more_to_inflate = !download->whole && inflater->avail_out == 0;
	schedule(download);
	size_t length = sizeof(download->inflated) - inflater->avail_out;
	if (length > 0)
		download->callbacks->data(download->context,
		                          (struct span){download->inflated, length});
}

static void on_next_turn(void *context)
{
	struct gzip_download *download = context;
	if (download->more_to_inflate)
		inflate_some(download);
	else if (download->whole)
		call_end(download->call, NULL);
	else
		call_fail(download->call, ERROR_NETWORK, "the download broke off");
}

static void on_data(struct call *call, struct span bytes)
{
	struct gzip_download *download = call->state;
	buffer_append_span(&download->compressed, bytes);
	inflate_some(download);
}

static void on_arrived(struct call *call, const struct reply *reply)
{
	struct gzip_download *download = call->state;
	download->request = NULL;
	schedule(download);
}

struct gzip_download *gzip_download_fetch(struct backend *backend, struct scope *scope,
                                          const char *sandbox, const char *name,
                                          const struct gzip_download_callbacks *callbacks,
                                          void *context)
{
	struct call *call = call_begin(backend, scope, sandbox, callbacks->done, context);
	struct gzip_download *download = scope_alloc(call->scope, sizeof(*download));
	call->state = download;
	download->call = call;
	download->callbacks = callbacks;
	download->context = context;
	download->next_turn = loop_timer_create(call->scope, on_next_turn, download);
	if (inflateInit2(&download->inflater, MAX_WBITS + GZIP_ONLY) != Z_OK)
		abort();
	scope_on_destroy(call->scope, release, download);

	struct request request = {.route = route_format(call, "/file/workspace/%s", name),
	                          .data = on_data};
	download->request = request_send(call, &request, on_arrived);
	return download;
}

void gzip_download_pause(struct gzip_download *download, bool paused)
{
	download->paused = paused;
	schedule(download);
}
