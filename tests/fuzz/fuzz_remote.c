/*
 * What comes over a command such as ssh. An input with <MARK>, which stands for the mark of the
 * bootstrap script, is what that script prints. In any other, a part that starts with a capital is
 * a request on a new channel, and the others are frames as they are.
 */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "harness.h"
#include "loop/loop.h"
#include "remote/far/local_calls.h"
#include "remote/far/stopped_sandbox.h"
#include "remote/mux.h"
#include "remote/near/bootstrap.h"

#define RECORDS SCRATCH "/records"
#define NOT_A_RECORD SCRATCH "/a.json"

enum {
	FRAME_OPEN = 1,
	FRAME_DATA = 2,
	LONG_ENOUGH_TO_PART_MS = 2500,
};

static void on_bootstrapped(void *scope, const struct error *error, struct span rest)
{
	check_outcome(NULL, error);
	scope_destroy(scope);
}

static void run_bootstrap(struct scope *scope, const int ends[2], struct span input)
{
	char script[8192] = "", mark[32];
	struct buffer printed = {0};
	bootstrap_start(scope, &(struct bootstrap_request){ends[0], ends[0], true}, on_bootstrapped,
	                scope);
	CHECK(read(ends[1], script, sizeof(script) - 1) > 0);
	CHECK(sscanf(strstr(script, "dmx_mark="), "dmx_mark=%31s", mark) == 1);
	append_substituted(&printed, input, "<MARK>", mark);
	CHECK(write_all(ends[1], buffer_span(&printed)));
	buffer_finish(&printed);
}

/* As the far end does where every sandbox is stopped. */
static void on_received(void *scope, struct mux_channel *channel)
{
	void **state = mux_channel_state(channel);
	struct span body;
	if (*state || !(*state = routed_request_parse(channel, &body)))
		return;
	struct routed_request *request = *state;
	if (!request->sandbox)
		local_call_start(request, body);
	else if (!stopped_sandbox_answer(request, RECORDS))
		routed_request_fail(request, &(struct error){ERROR_STOPPED, "a@local is stopped"});
}

static void on_ended(void *scope, const struct error *error)
{
	check_error(error);
	scope_destroy(scope);
}

static void add_header(struct buffer *frames, char type, size_t value, char channel)
{
	const char header[] = {type, 0, (char)(value >> 8), (char)value, 0, 0, 0, channel};
	buffer_append(frames, header, sizeof(header));
}

static void run_mux(struct scope *scope, const int ends[2], struct span input)
{
	write_scratch_file(RECORDS "/a.json", span_of("{\"version\":1,\"job\":{\"id\":\"a\"}}"));
	mux_create(scope, ends[0], ends[0], &(struct mux_callbacks){on_received, on_ended}, scope);
	struct buffer frames = {0};
	struct span part;
	for (char channel = 1; channel < 9 && take_part(&input, &part); channel++) {
		if (part.length > 0 && isupper((unsigned char)part.data[0])) {
			add_header(&frames, FRAME_OPEN, 0, channel);
			add_header(&frames, FRAME_DATA, part.length, channel);
		}
		buffer_append_span(&frames, part);
	}
	/* In two reads, with answers to the first under way. */
	struct span half = span_first(buffer_span(&frames), frames.length / 2);
	CHECK(write_all(ends[1], half));
	loop_settle(scope_loop(scope));
	CHECK(write_all(ends[1], span_after(buffer_span(&frames), half.length)));
	buffer_finish(&frames);
}

void fuzz_remote(struct span input)
{
	struct loop *loop = loop_create_manual();
	struct scope *scope = scope_create(loop_scope(loop));
	int ends[2];
	CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	write_scratch_file(NOT_A_RECORD, span_of("{}"));
	if (memmem(input.data, input.length, "<MARK>", strlen("<MARK>")))
		run_bootstrap(scope, ends, input);
	else
		run_mux(scope, ends, input);
	loop_advance(loop, LONG_ENOUGH_TO_PART_MS);
	close(ends[1]);
	loop_settle(loop);
	loop_destroy(loop);
	close(ends[0]);
	CHECK(access(NOT_A_RECORD, F_OK) == 0);
}
