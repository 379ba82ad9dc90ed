#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "harness.h"
#include "net/websocket.h"

/* The first byte of a frame. */
enum {
	FINAL = 0x80,
	MORE = 0x00,
	TEXT = 0x01,
	BINARY = 0x02,
	CLOSE = FINAL | 0x08,
	PING = FINAL | 0x09,
	PONG = FINAL | 0x0a,
};

struct client {
	struct harness *harness;
	struct websocket *websocket;
	bool opened, closed, destroys_on_text, pauses_on_text;
	struct buffer texts, bytes; /* a bar follows each text */
	struct buffer frame;        /* the payload that the peer read last */
	int messages, drains, heartbeats;
	struct websocket_end end;
	struct error error;
	char reason[64];
};

static void on_opened(void *context)
{
	((struct client *)context)->opened = true;
}

static void on_text(void *context, struct span message)
{
	struct client *client = context;
	if (client->destroys_on_text)
		websocket_destroy(client->websocket);
	if (client->pauses_on_text)
		websocket_pause(client->websocket);
	buffer_printf(&client->texts, "%s|", message.data);
}

static void on_binary(void *context, struct span piece, bool last)
{
	struct client *client = context;
	buffer_append_span(&client->bytes, piece);
	client->messages += last;
}

static void on_drained(void *context)
{
	((struct client *)context)->drains++;
}

static void on_heartbeat(void *context)
{
	((struct client *)context)->heartbeats++;
}

static void on_closed(void *context, const struct websocket_end *end)
{
	struct client *client = context;
	assert_false(client->closed);
	client->closed = true;
	client->end = *end;
	snprintf(client->reason, sizeof(client->reason), "%s", end->reason);
	if (end->error)
		client->error = *end->error;
}

static void release_client(void *context)
{
	struct client *client = context;
	buffer_finish(&client->texts);
	buffer_finish(&client->bytes);
	buffer_finish(&client->frame);
}

static struct client *dial(struct harness *harness)
{
	static const struct websocket_callbacks callbacks = {on_opened, on_text, on_binary,
	                                                     on_drained, on_closed};
	struct client *client = scope_alloc(loop_scope(harness->loop), sizeof(*client));
	scope_on_destroy(loop_scope(harness->loop), release_client, client);
	struct websocket_request request = {&harness->origin, "/t?a=%2F", .text_limit = 16};
	client->harness = harness;
	client->websocket = websocket_open(harness->scope, &request, &callbacks, client);
	assert_false(client->closed);
	return client;
}

static void append_frame(struct buffer *out, int first, struct span payload)
{
	int size_bytes = payload.length < 126 ? 0 : payload.length <= UINT16_MAX ? 2 : 8;
	buffer_append_byte(out, (char)first);
	buffer_append_byte(out, (char)(size_bytes == 0   ? payload.length
	                               : size_bytes == 2 ? 126
	                                                 : 127));
	while (size_bytes-- > 0)
		buffer_append_byte(out, (char)((uint64_t)payload.length >> (8 * size_bytes)));
	buffer_append_span(out, payload);
}

static void send_frame(struct client *client, int first, const char *payload)
{
	struct buffer frame = {0};
	append_frame(&frame, first, span_of(payload));
	peer_send(client->harness, buffer_span(&frame));
	buffer_finish(&frame);
}

static int read_frame(struct client *client)
{
	struct buffer *received = &client->harness->received;
	peer_receive(client->harness, 2);
	assert_true(received->data[1] & 0x80);
	size_t length = received->data[1] & 0x7f, mask_at = length < 126    ? 2
	                                                    : length == 126 ? 4
	                                                                    : 10;
	peer_receive(client->harness, mask_at);
	for (size_t at = 2; at < mask_at; at++)
		length = (at == 2 ? 0 : length << 8) | (unsigned char)received->data[at];
	peer_receive(client->harness, mask_at + 4 + length);

	const char *mask = received->data + mask_at;
	buffer_truncate(&client->frame, 0);
	buffer_append(&client->frame, mask + 4, length);
	for (size_t i = 0; i < length; i++)
		client->frame.data[i] ^= mask[i % 4];
	int first = (unsigned char)received->data[0];
	buffer_consume(received, mask_at + 4 + length);
	return first;
}

static void expect_frame(struct client *client, int first, const char *payload)
{
	assert_int_equal(read_frame(client), first);
	assert_string_equal(buffer_text(&client->frame), payload);
}

/* `early` goes in the same write as the handshake. Returns the request. */
static const char *upgrade(struct client *client, const char *early)
{
	const char *head = peer_read_head(client->harness);
	const char *key = strstr(head, "Sec-WebSocket-Key: ") + strlen("Sec-WebSocket-Key: ");
	char *salted = xasprintf("%.24s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
	unsigned char hash[SHA_DIGEST_LENGTH];
	SHA1((unsigned char *)salted, strlen(salted), hash);
	free(salted);

	struct buffer reply = {0};
	buffer_append_text(&reply, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
	                           "Connection: Upgrade\r\nSec-WebSocket-Accept: ");
	base64_encode(&reply, (struct span){(char *)hash, sizeof(hash)});
	buffer_printf(&reply, "\r\n\r\n%s", early);
	peer_send(client->harness, buffer_span(&reply));
	buffer_finish(&reply);
	AWAIT(client->harness->loop, client->opened);
	return head;
}

static struct client *connected(struct harness *harness)
{
	struct client *client = dial(harness);
	upgrade(client, "");
	return client;
}

static struct client *closed(struct client *client)
{
	AWAIT(client->harness->loop, client->closed);
	return client;
}

TEST(the_handshake_has_the_key_and_what_was_queued_follows_it)
{
	struct harness *harness = *state;
	harness->origin.key = "sesame";
	harness->origin.headers = (const char *[]){"X-Extra: 1", NULL};
	struct client *client = dial(harness);
	websocket_send_text(client->websocket, span_of("one"));
	websocket_send_binary(client->websocket, span_of("two"));
	assert_int_equal(websocket_queued(client->websocket), 6);

	const char *head = upgrade(client, "\x81\x05ready");
	assert_contains(head, "GET /t?a=%2F HTTP/1.1\r\n");
	assert_contains(head, "\r\nAuthorization: Bearer sesame\r\nX-Extra: 1\r\n");
	assert_null(strstr(head, "Sec-WebSocket-Protocol"));
	expect_frame(client, FINAL | TEXT, "one");
	expect_frame(client, FINAL | BINARY, "two");
	AWAIT(harness->loop, client->texts.length > 0);
	assert_string_equal(client->texts.data, "ready|");
	assert_int_equal(client->drains, 1);
}

TEST(fragments_join_up_around_a_ping)
{
	struct client *client = connected(*state);
	send_frame(client, TEXT, "he");
	send_frame(client, PING, "p");
	send_frame(client, FINAL | MORE, "llo");
	send_frame(client, FINAL | TEXT, "");
	send_frame(client, BINARY, "a");
	send_frame(client, MORE, "b");
	send_frame(client, FINAL | MORE, "");
	expect_frame(client, PONG, "p");
	AWAIT(client->harness->loop, client->messages == 1);
	assert_string_equal(buffer_text(&client->texts), "hello||");
	assert_string_equal(buffer_text(&client->bytes), "ab");
}

TEST(a_text_over_the_limit_ends_the_connection)
{
	struct client *client = connected(*state);
	send_frame(client, FINAL | TEXT, "sixteen letters.");
	send_frame(client, FINAL | TEXT, "seventeen letters");
	assert_int_equal(closed(client)->error.kind, ERROR_LIMIT);
	assert_string_equal(buffer_text(&client->texts), "sixteen letters.|");
}

TEST(a_refusal_gives_its_status_and_no_redirect_is_followed)
{
	struct harness *harness = *state;
	const int statuses[] = {401, 404, 503, 302, 200};
	for (size_t i = 0; i < COUNT_OF(statuses); i++) {
		struct client *client = dial(harness);
		char reply[128];
		snprintf(reply, sizeof(reply),
		         "HTTP/1.%zu %d No\r\nRetry-After: 3\r\nLocation: /x\r\nContent-Length: "
		         "2\r\n\r\nno",
		         i % 2, statuses[i]);
		peer_read_head(harness);
		peer_send(harness, span_of(reply));
		assert_int_equal(closed(client)->end.status, statuses[i]);
		assert_int_equal(client->end.retry_after_ms, 3000);
		assert_int_equal(client->error.kind, ERROR_REMOTE);
		assert_false(peer_has_caller(harness));
		peer_hang_up(harness);
	}
}

TEST(a_server_that_is_silent_rude_or_absent_is_an_error)
{
	struct harness *harness = *state;
	struct client *client = dial(harness);
	peer_read_head(harness);
	loop_advance(harness->loop, 30 * 1000);
	assert_int_equal(client->error.kind, ERROR_TIMEOUT);
	peer_await_end(harness);

	client = dial(harness);
	peer_read_head(harness);
	peer_hang_up(harness);
	assert_int_equal(closed(client)->error.kind, ERROR_NETWORK);

	peer_stop_listening(harness);
	assert_contains(closed(dial(harness))->error.cause, "Connection refused");
}

TEST(a_close_frame_is_answered_and_reported_after_what_came_before_it)
{
	struct client *client = connected(*state);
	peer_send(client->harness, span_of("\x81\x04"
	                                   "exit"
	                                   "\x88\x06\x0f\xa1"
	                                   "by\x1b"
	                                   "e"));
	expect_frame(client, CLOSE,
	             "\x0f\xa1"
	             "by\x1b"
	             "e");
	assert_null(closed(client)->end.error);
	assert_int_equal(client->end.code, 4001);
	assert_string_equal(client->reason, "by\\x1be");
	assert_string_equal(buffer_text(&client->texts), "exit|");
}

TEST(sending_to_a_server_that_has_left_loses_none_of_its_last_words)
{
	struct client *client = connected(*state);
	websocket_pause(client->websocket);
	loop_settle(client->harness->loop);
	send_frame(client, FINAL | TEXT, "exit");
	send_frame(client, CLOSE, "\x03\xe8");
	peer_hang_up(client->harness);
	for (int i = 0; i < 5; i++) {
		websocket_send_text(client->websocket, span_of("ack"));
		turn_loop(client->harness->loop);
	}
	websocket_resume(client->websocket);
	assert_int_equal(closed(client)->end.code, WEBSOCKET_CLOSE_NORMAL);
	assert_string_equal(buffer_text(&client->texts), "exit|");
}

TEST(a_cut_inside_a_message_is_an_error_and_never_its_end)
{
	struct client *client = connected(*state);
	peer_send(client->harness, span_of("\x82\x02ok\x82\x09part"));
	peer_hang_up(client->harness);
	assert_int_equal(closed(client)->error.kind, ERROR_NETWORK);
	assert_int_equal(client->messages, 1);
}

TEST(a_long_queue_is_sent_whole_and_then_reported_drained)
{
	struct client *client = connected(*state);
	struct buffer large = {0};
	fill_with_noise(&large, 1000 * 1000);
	for (int i = 0; i < 8; i++)
		websocket_send_binary(client->websocket, buffer_span(&large));
	assert_true(websocket_queued(client->websocket) > large.length);
	for (int i = 0; i < 8; i++) {
		assert_int_equal(read_frame(client), FINAL | BINARY);
		assert_int_equal(client->frame.length, large.length);
		assert_int_equal(memcmp(client->frame.data, large.data, large.length), 0);
	}
	AWAIT(client->harness->loop, client->drains == 1);
	buffer_finish(&large);
}

TEST(a_pause_holds_the_server_back_and_loses_nothing)
{
	struct harness *harness = *state;
	struct client *client = connected(harness);
	struct buffer payload = {0}, wire = {0};
	fill_with_noise(&payload, 12 * 1000 * 1000);
	for (size_t at = 0; at < payload.length; at += 100 * 1000)
		append_frame(&wire, FINAL | BINARY, (struct span){payload.data + at, 100 * 1000});

	websocket_pause(client->websocket);
	size_t taken = peer_send_until_blocked(harness, buffer_span(&wire));
	loop_advance(harness->loop, 10 * 60 * 1000);
	assert_true(taken < wire.length);
	assert_int_equal(client->bytes.length + client->closed, 0);

	websocket_resume(client->websocket);
	peer_send(harness, span_after(buffer_span(&wire), taken));
	AWAIT(harness->loop, client->messages == 120);
	assert_int_equal(memcmp(client->bytes.data, payload.data, payload.length), 0);
	buffer_finish(&payload);
	buffer_finish(&wire);
}

/* Pings come on the clock's beat, which all connections share. */
static void await_beat(struct loop *loop)
{
	loop_advance(loop, 6000 - loop_now(loop) % 6000);
}

static void expect_death_within_20_seconds(struct client *client)
{
	loop_advance(client->harness->loop, 10 * 1000);
	assert_false(client->closed);
	loop_advance(client->harness->loop, 10 * 1000);
	assert_int_equal(client->error.kind, ERROR_NETWORK);
}

TEST(pings_find_a_dead_link_within_20_seconds)
{
	struct client *client = connected(*state);
	for (int i = 0; i < 5; i++) {
		await_beat(client->harness->loop);
		assert_int_equal(read_frame(client), PING);
		/* Our own ping's answer shows that the pong before it has been read. */
		send_frame(client, PONG, "");
		send_frame(client, PING, "");
		assert_int_equal(read_frame(client), PONG);
	}
	expect_death_within_20_seconds(client);
}

TEST(a_heartbeat_takes_the_place_of_pings)
{
	struct client *client = connected(*state);
	websocket_replace_pings(client->websocket, on_heartbeat);
	for (int beats = 1; beats <= 5; beats++) {
		await_beat(client->harness->loop);
		assert_int_equal(client->heartbeats, beats);
		send_frame(client, FINAL | BINARY, "answer");
		AWAIT(client->harness->loop, client->messages == beats);
	}
	websocket_send_text(client->websocket, span_of("no ping came first"));
	assert_int_equal(read_frame(client), FINAL | TEXT);
	expect_death_within_20_seconds(client);
}

TEST(an_idle_link_nearby_is_probed_once_a_minute_until_something_goes_unanswered)
{
	struct client *client = connected(*state);
	struct loop *loop = client->harness->loop;
	websocket_replace_pings(client->websocket, on_heartbeat);
	websocket_ping_seldom(client->websocket);
	await_beat(loop);
	for (int beats = 1; beats <= 3; beats++) {
		loop_advance(loop, 60000 - loop_now(loop) % 60000);
		assert_int_equal(client->heartbeats, beats);
		send_frame(client, FINAL | BINARY, "answer");
		AWAIT(loop, client->messages == beats);
	}
	await_beat(loop);
	websocket_send_binary(client->websocket, span_of("key"));
	expect_death_within_20_seconds(client);
}

TEST(destroying_from_a_callback_delivers_no_more_and_hangs_up)
{
	struct client *client = connected(*state);
	client->destroys_on_text = true;
	peer_send(client->harness, span_of("\x81\x01x\x81\x01y"));
	peer_await_end(client->harness);
	assert_string_equal(buffer_text(&client->texts), "x|");
	assert_false(client->closed);
}

TEST(the_loop_can_end_with_sockets_in_every_state)
{
	struct client *paused = connected(*state);
	websocket_pause(paused->websocket);
	dial(*state);
	loop_settle(paused->harness->loop);
	dial(*state);
	assert_false(paused->closed);
}

#define ON_BOTH(name) ON_TCP(name), ON_UNIX(name)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(the_handshake_has_the_key_and_what_was_queued_follows_it),
		ON_BOTH(fragments_join_up_around_a_ping),
		ON_BOTH(a_text_over_the_limit_ends_the_connection),
		ON_BOTH(a_refusal_gives_its_status_and_no_redirect_is_followed),
		ON_BOTH(a_server_that_is_silent_rude_or_absent_is_an_error),
		ON_BOTH(a_close_frame_is_answered_and_reported_after_what_came_before_it),
		ON_TCP(sending_to_a_server_that_has_left_loses_none_of_its_last_words),
		ON_BOTH(a_cut_inside_a_message_is_an_error_and_never_its_end),
		ON_BOTH(a_long_queue_is_sent_whole_and_then_reported_drained),
		ON_BOTH(a_pause_holds_the_server_back_and_loses_nothing),
		ON_BOTH(pings_find_a_dead_link_within_20_seconds),
		ON_BOTH(a_heartbeat_takes_the_place_of_pings),
		ON_BOTH(an_idle_link_nearby_is_probed_once_a_minute_until_something_goes_unanswered),
		ON_BOTH(destroying_from_a_callback_delivers_no_more_and_hangs_up),
		ON_BOTH(the_loop_can_end_with_sockets_in_every_state),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
