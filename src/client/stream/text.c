/* What a stream has to tell the user. */
#include "client/stream/stream.h"

const char *stream_gap_text(enum stream_gap gap)
{
	if (gap == STREAM_GAP_RESTART)
		return "reconnected without resuming: output may be missing or repeated here";
	return "output is missing here: the sandbox no longer holds it";
}

const char *stream_notice_text(enum stream_notice notice)
{
	static const char *const texts[] = {
		[STREAM_INPUT_REFUSED] = "not connected: that input was not sent, and will not be",
		[STREAM_INPUT_OVERFLOW] = "too much input is waiting: that input was not sent",
		[STREAM_INPUT_MAYBE_LOST] = "the link dropped: your last input may have been lost",
		[STREAM_INPUT_UNDELIVERED] = "your last input could not be delivered",
	};
	return texts[notice];
}
