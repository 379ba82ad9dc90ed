#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "base/paths.h"
#include "harness.h"
#include "net/http.h"

#define OK "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"
#define CHUNKED "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"

struct call {
	struct harness *harness;
	struct http_stream *stream;
	bool done, cancels_on_data;
	int status, heads;
	uint64_t retry_after_ms, sent;
	struct buffer body;
	struct error error;
};

static void on_head(void *context, const struct http_reply *reply)
{
	((struct call *)context)->heads++;
}

static void on_data(void *context, struct span bytes)
{
	struct call *call = context;
	if (call->cancels_on_data)
		scope_destroy(call->harness->scope);
	buffer_append_span(&call->body, bytes);
}

static void on_done(void *context, const struct error *error, const struct http_reply *reply)
{
	struct call *call = context;
	assert_false(call->done);
	call->done = true;
	if (error) {
		call->error = *error;
		return;
	}
	call->status = reply->status;
	call->retry_after_ms = reply->retry_after_ms;
	buffer_append_span(&call->body, reply->body);
}

static void on_progress(void *context, uint64_t sent)
{
	struct call *call = context;
	assert_true(sent > call->sent);
	call->sent = sent;
}

static void release_call(void *context)
{
	buffer_finish(&((struct call *)context)->body);
}

static struct call *start(struct harness *harness, struct http_request request, bool streamed)
{
	static const struct http_stream_callbacks callbacks = {on_head, on_data, on_done};
	struct call *call = scope_alloc(loop_scope(harness->loop), sizeof(*call));
	scope_on_destroy(loop_scope(harness->loop), release_call, call);
	call->harness = harness;
	request.origin = request.origin ? request.origin : &harness->origin;
	if (streamed)
		call->stream = http_stream_open(harness->scope, &request, &callbacks, call);
	else
		http_fetch(harness->scope, &request, on_done, call);
	assert_false(call->done);
	return call;
}

#define FETCH(harness, ...) start(harness, (struct http_request){.path = __VA_ARGS__}, false)
#define STREAM(harness, ...) start(harness, (struct http_request){.path = __VA_ARGS__}, true)

static struct call *finished(struct call *call)
{
	AWAIT(call->harness->loop, call->done);
	return call;
}

static const char *answer(struct call *call, const char *reply)
{
	const char *head = peer_read_head(call->harness);
	peer_send(call->harness, span_of(reply));
	finished(call);
	return head;
}

TEST(a_request_has_the_key_the_headers_and_the_path_as_given)
{
	struct harness *harness = *state;
	harness->origin.key = "sesame";
	harness->origin.headers = (const char *[]){"CF-Access-Client-Id: me", NULL};
	struct call *call = FETCH(harness, "/a/../b%2F?c=d", .method = "DELETE",
	                          .headers = (const char *[]){"Range: bytes=1-", NULL});
	const char *head = answer(call, OK);
	assert_contains(head, "DELETE /a/../b%2F?c=d HTTP/1.1\r\n");
	assert_contains(head, "\r\nAuthorization: Bearer sesame\r\n");
	assert_contains(head, "\r\nCF-Access-Client-Id: me\r\n");
	assert_contains(head, "\r\nRange: bytes=1-\r\n");
	assert_int_equal(call->status, 200);
	assert_string_equal(buffer_text(&call->body), "ok");
}

TEST(a_path_goes_after_the_prefix_and_before_the_query)
{
	struct harness *harness = *state;
	char *url = xasprintf("%s/prefix/?token=t", harness->origin.url);
	struct origin origin = {.url = url};
	assert_contains(answer(FETCH(harness, "/v1?a=b", .origin = &origin), OK),
	                "GET /prefix/v1?a=b&token=t ");
	assert_contains(answer(FETCH(harness, "", .origin = &origin), OK), "GET /prefix/?token=t ");
	free(url);
}

TEST(an_upload_is_whole_and_reports_its_progress)
{
	struct harness *harness = *state;
	struct buffer body = {0};
	fill_with_noise(&body, 3 * 1000 * 1000);
	struct call *call = FETCH(harness, "/f", .method = "PUT", .body = buffer_span(&body),
	                          .progress = on_progress);
	const char *head = peer_read_head(harness);
	assert_null(strstr(head, "Expect"));
	assert_null(strstr(head, "Content-Type"));
	peer_receive(harness, body.length);
	assert_memory_equal(harness->received.data, body.data, body.length);
	peer_send(harness, span_of(OK));
	assert_int_equal(finished(call)->sent, body.length);
	buffer_finish(&body);
}

TEST(a_redirect_is_a_reply_and_is_not_followed)
{
	struct call *call = FETCH(*state, "/");
	answer(call, "HTTP/1.1 307 Moved\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n");
	assert_int_equal(call->status, 307);
}

TEST(a_refused_stream_comes_whole_with_its_retry_after)
{
	struct call *call = STREAM(*state, "/");
	answer(call, "HTTP/1.1 429 Slow\r\nretry-after:  7\r\nContent-Length: 4\r\n\r\nwait");
	assert_int_equal(call->heads, 0);
	assert_int_equal(call->retry_after_ms, 7000);
	assert_string_equal(buffer_text(&call->body), "wait");

	char reply[128];
	strftime(reply, sizeof(reply),
	         "HTTP/1.1 503 No\r\nRetry-After: %a, %d %b %Y %T GMT\r\nContent-Length: 0\r\n\r\n",
	         gmtime(&(time_t){time(NULL) + 1000}));
	answer(call = FETCH(*state, "/"), reply);
	assert_in_range(call->retry_after_ms, 900 * 1000, 1000 * 1000);
}

TEST(a_reply_cut_at_any_byte_is_an_error)
{
	struct harness *harness = *state;
	struct span reply = span_of(CHUNKED "2\r\nok\r\n0\r\n");
	for (size_t length = 0; length <= reply.length; length++) {
		struct call *call = STREAM(harness, "/");
		peer_read_head(harness);
		peer_send(harness, span_first(reply, length));
		peer_hang_up(harness);
		if (finished(call)->error.kind != ERROR_NETWORK)
			fail_msg("a cut after %zu bytes passed", length);
	}
}

TEST(a_reply_with_a_length_is_whole_only_at_its_last_byte)
{
	struct harness *harness = *state;
	struct span reply = span_of(OK "surplus");
	for (size_t length = 0; length <= reply.length; length++) {
		struct call *call = FETCH(harness, "/");
		peer_read_head(harness);
		for (size_t i = 0; i < length && !call->done; i++) {
			peer_send(harness, (struct span){reply.data + i, 1});
			loop_settle(harness->loop);
		}
		peer_hang_up(harness);
		bool whole = length >= strlen(OK);
		assert_int_equal(finished(call)->error.kind, whole ? ERROR_NONE : ERROR_NETWORK);
		assert_string_equal(buffer_text(&call->body), whole ? "ok" : "");
	}
}

TEST(a_reply_with_no_length_ends_with_the_connection)
{
	struct harness *harness = *state;
	struct call *call = STREAM(harness, "/");
	peer_read_head(harness);
	peer_send(harness, span_of("HTTP/1.0 200 OK\r\n\r\nall of it"));
	peer_hang_up(harness);
	assert_int_equal(finished(call)->status, 200);
	assert_string_equal(buffer_text(&call->body), "all of it");
}

TEST(a_damaged_reply_ends_the_request_and_yields_no_more_than_was_sent)
{
	struct harness *harness = *state;
	uint64_t seed = 1;
	for (int round = 0; round < 200; round++) {
		char reply[] = OK;
		for (int i = 0; i < 2; i++)
			reply[rng_next(&seed) % strlen(OK)] = "\0\n\r: -9\xff"[rng_next(&seed) % 8];
		struct call *call = FETCH(harness, "/");
		peer_read_head(harness);
		peer_send(harness, (struct span){reply, strlen(OK)});
		peer_hang_up(harness);
		assert_true(finished(call)->error.kind != ERROR_NONE || call->status >= 200);
		assert_true(call->body.length < strlen(OK));
	}
}

TEST(a_post_is_not_sent_again_when_a_kept_connection_dies)
{
	struct harness *harness = *state;
	answer(FETCH(harness, "/"), OK);
	struct call *call = FETCH(harness, "/create", .method = "POST");
	assert_contains(peer_read_head(harness), "Content-Length: 0");
	peer_hang_up(harness);
	assert_int_equal(finished(call)->error.kind, ERROR_NETWORK);
	if (peer_has_caller(harness)) {
		peer_accept(harness);
		peer_await_end(harness);
	}
	assert_int_equal(harness->received.length, 0);
}

TEST(a_reply_over_its_limit_is_refused)
{
	struct call *call = FETCH(*state, "/", .reply_limit = 2);
	answer(call, OK);
	assert_int_equal(call->status, 200);
	answer(call = FETCH(*state, "/", .reply_limit = 1), OK);
	assert_int_equal(call->error.kind, ERROR_LIMIT);
}

TEST(a_paused_stream_holds_the_server_back_and_loses_nothing)
{
	struct harness *harness = *state;
	struct buffer body = {0};
	fill_with_noise(&body, 24 * 1000 * 1000);
	struct call *call = STREAM(harness, "/");
	peer_read_head(harness);
	http_stream_pause(call->stream);
	peer_send(harness, span_of("HTTP/1.1 200 OK\r\nContent-Length: 24000000\r\n\r\n"));
	size_t taken = peer_send_until_blocked(harness, buffer_span(&body));
	loop_advance(harness->loop, 10 * 60 * 1000);
	assert_true(taken < body.length);
	assert_int_equal(call->heads + call->body.length + call->done, 0);

	http_stream_resume(call->stream);
	peer_send(harness, span_after(buffer_span(&body), taken));
	assert_int_equal(finished(call)->body.length, body.length);
	assert_int_equal(memcmp(call->body.data, body.data, body.length), 0);
	buffer_finish(&body);
}

static void trickle(struct call *call, uint64_t pause_ms)
{
	size_t before = call->body.length;
	loop_advance(call->harness->loop, pause_ms);
	peer_send(call->harness, span_of("1\r\nx\r\n"));
	AWAIT(call->harness->loop, call->body.length > before || call->done);
}

TEST(silence_ends_a_stream_and_slowness_does_not)
{
	struct harness *harness = *state;
	struct call *call = STREAM(harness, "/", .stall_ms = 1000);
	peer_read_head(harness);
	peer_send(harness, span_of(CHUNKED));
	for (int i = 0; i < 5; i++)
		trickle(call, 999);
	assert_false(call->done);
	loop_advance(harness->loop, 1000);
	assert_int_equal(call->error.kind, ERROR_TIMEOUT);
}

TEST(a_timeout_ends_even_a_lively_stream)
{
	struct harness *harness = *state;
	struct call *call = STREAM(harness, "/", .timeout_ms = 1000, .stall_ms = HTTP_NEVER);
	peer_read_head(harness);
	peer_send(harness, span_of(CHUNKED));
	trickle(call, 999);
	assert_false(call->done);
	loop_advance(harness->loop, 1);
	assert_int_equal(call->error.kind, ERROR_TIMEOUT);
}

TEST(cancelling_from_a_callback_closes_the_connection)
{
	struct harness *harness = *state;
	struct call *call = STREAM(harness, "/");
	call->cancels_on_data = true;
	peer_read_head(harness);
	peer_send(harness, span_of(CHUNKED "2\r\nok\r\n"));
	peer_await_end(harness);
	assert_string_equal(buffer_text(&call->body), "ok");
	assert_false(call->done);
}

TEST(a_server_that_is_not_there_or_not_http_is_named)
{
	struct harness *harness = *state;
	struct call *call = FETCH(harness, "/");
	answer(call, "SSH-2.0-OpenSSH_9.2\r\n");
	assert_int_equal(call->error.kind, ERROR_PROTOCOL);

	peer_stop_listening(harness);
	call = finished(FETCH(harness, "/"));
	assert_int_equal(call->error.kind, ERROR_NETWORK);
	assert_contains(call->error.cause, "Connection refused");
	assert_null(strstr(call->error.cause, "proxy"));
}

TEST(what_cannot_be_sent_safely_is_refused_before_connecting)
{
	struct harness *harness = *state;
	const char *url = harness->origin.url;
	const struct origin origins[] = {
		{.url = "file:///etc/passwd"},
		{.url = "not a url"},
		{.url = "http://user:secret@127.0.0.1:1"},
		{.url = url, .key = "secret\r\nX: y"},
		{.url = url, .headers = (const char *[]){"A: secret\nB: c", NULL}},
		{.url = url, .headers = (const char *[]){"secret", NULL}},
	};
	for (size_t i = 0; i < COUNT_OF(origins); i++) {
		struct call *call = finished(FETCH(harness, "/", .origin = &origins[i]));
		assert_int_equal(call->error.kind, ERROR_USAGE);
		assert_null(strstr(call->error.cause, "secret"));
	}
	assert_int_equal(finished(FETCH(harness, "/a b"))->error.kind, ERROR_USAGE);
	assert_false(peer_has_caller(harness));
}

TEST(a_proxy_is_not_used_for_this_machine)
{
	setenv("http_proxy", "http://127.0.0.1:1", 1);
	unsetenv("no_proxy");
	unsetenv("NO_PROXY");
	struct call *call = FETCH(*state, "/");
	answer(call, OK);
	unsetenv("http_proxy");
	assert_int_equal(call->status, 200);
}

TEST(the_log_has_the_traffic_and_no_secret)
{
	struct harness *harness = *state;
	char *path = path_join(harness->folder, "log");
	struct error error;
	assert_true(log_open(path, &error));
	harness->origin.key = "sesame";
	harness->origin.headers = (const char *[]){"X-Secret: hunter2", NULL};
	answer(FETCH(harness, "/v1/thing"),
	       "HTTP/1.1 401 No\r\nContent-Length: 18\r\n\r\nbad sesame hunter2");
	log_close();

	struct buffer log = {0};
	assert_true(file_read(path, 4096, &log, &error));
	assert_contains(log.data, "/v1/thing: 401");
	assert_contains(log.data, "bad ****** *******");
	unlink(path);
	free(path);
	buffer_finish(&log);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_TCP(a_request_has_the_key_the_headers_and_the_path_as_given),
		ON_TCP(a_path_goes_after_the_prefix_and_before_the_query),
		ON_TCP(an_upload_is_whole_and_reports_its_progress),
		ON_TCP(a_redirect_is_a_reply_and_is_not_followed),
		ON_TCP(a_refused_stream_comes_whole_with_its_retry_after),
		ON_TCP(a_reply_cut_at_any_byte_is_an_error),
		ON_TCP(a_post_is_not_sent_again_when_a_kept_connection_dies),
		ON_TCP(a_reply_over_its_limit_is_refused),
		ON_TCP(a_paused_stream_holds_the_server_back_and_loses_nothing),
		ON_TCP(silence_ends_a_stream_and_slowness_does_not),
		ON_TCP(a_timeout_ends_even_a_lively_stream),
		ON_TCP(cancelling_from_a_callback_closes_the_connection),
		ON_TCP(a_server_that_is_not_there_or_not_http_is_named),
		ON_TCP(what_cannot_be_sent_safely_is_refused_before_connecting),
		ON_TCP(a_proxy_is_not_used_for_this_machine),
		ON_TCP(the_log_has_the_traffic_and_no_secret),
		ON_UNIX(a_request_has_the_key_the_headers_and_the_path_as_given),
		ON_UNIX(an_upload_is_whole_and_reports_its_progress),
		ON_UNIX(a_refused_stream_comes_whole_with_its_retry_after),
		ON_UNIX(a_reply_over_its_limit_is_refused),
		ON_UNIX(a_paused_stream_holds_the_server_back_and_loses_nothing),
		ON_UNIX(a_reply_with_a_length_is_whole_only_at_its_last_byte),
		ON_UNIX(a_reply_with_no_length_ends_with_the_connection),
		ON_UNIX(a_damaged_reply_ends_the_request_and_yields_no_more_than_was_sent),
		ON_UNIX(a_reply_cut_at_any_byte_is_an_error),
		ON_UNIX(silence_ends_a_stream_and_slowness_does_not),
		ON_UNIX(a_timeout_ends_even_a_lively_stream),
		ON_UNIX(cancelling_from_a_callback_closes_the_connection),
		ON_UNIX(a_server_that_is_not_there_or_not_http_is_named),
		ON_UNIX(a_proxy_is_not_used_for_this_machine),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
