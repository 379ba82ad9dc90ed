#include <string.h>

#include "proto/proc_text.h"
#include "support/mutate.h"

static const char stat_line[] =
	"214 (a) R 9 (b) S 7 214 200 34816 -1 4194304 90 0 0 0 30 12 5 1 20 0 1 0 8001 5 250 1\n";
static const char listening_line[] = "   0: 0100007F:0BB8 00000000:0000 0A 00000000:00000000 "
				     "00:00000000 00000000  1000        0 4242 1 0 100 0 0 10 0";
static const char process_list_text[] =
	"{\"clock\":9,\"ports\":[{\"port\":90,\"pid\":3},{\"port\":0},{\"port\":80},{\"port\":80}],"
	"\"processes\":[{\"pid\":3,\"parent\":2,\"state\":\"\\u001b\",\"command\":\"a "
	"b\",\"cpu\":5},"
	"{\"pid\":2,\"state\":\"S\",\"name\":\"sh\"},{\"pid\":2},{\"pid\":-1},7]}";

TEST(a_name_cannot_pass_for_the_fields_of_a_stat_line)
{
	struct process_info process;
	assert_true(proc_text_parse_stat(stat_line, 4096, &process));
	assert_string_equal(process.name, "a) R 9 (b");
	assert_int_equal(process.pid, 214);
	assert_int_equal(process.state, 'S');
	assert_int_equal(process.parent, 7);
	assert_int_equal(process.session, 200);
	assert_int_equal(process.cpu_ms, 420);
	assert_int_equal(process.children_cpu_ms, 60);
	assert_int_equal(process.started_ms, 80010);
	assert_int_equal(process.memory, 250 * 4096);
	assert_false(proc_text_parse_stat("214 (cut) S 7", 4096, &process));
	assert_int_equal(proc_text_parse_uptime("81.25 160.00\n"), 81250);
}

TEST(only_listening_sockets_count_and_a_link_claims_one)
{
	struct listening_sockets sockets = {0};
	listening_sockets_add_line(&sockets, "  sl  local_address rem_address   st tx_queue");
	listening_sockets_add_line(&sockets, "1: 0100007F:0050 0100007F:9000 01 0:0 0:0 0 0 0 77");
	listening_sockets_add_line(&sockets, "2: 00000000:0016 00000000:0000 0A 0:0 0:0 0 0 0 78");
	listening_sockets_add_line(&sockets, listening_line);
	assert_int_equal(listening_sockets_claim(&sockets, "socket:[77]"), 0);
	assert_int_equal(listening_sockets_claim(&sockets, "pipe:[4242]"), 0);
	assert_int_equal(listening_sockets_claim(&sockets, "socket:[4242]"), 3000);

	struct process_list list = {0};
	listening_sockets_add_unclaimed(&sockets, &list);
	assert_int_equal(list.port_count, 1);
	assert_int_equal(list.ports[0].port, 22);
	process_list_finish(&list);
	listening_sockets_finish(&sockets);
}

static bool parse(struct span text, struct process_list *list)
{
	json_t *object = json_parse(text);
	bool parsed = process_list_from_json(object, list);
	json_decref(object);
	return parsed;
}

TEST(a_process_list_is_sorted_and_rid_of_nonsense)
{
	struct process_list list = {0};
	assert_true(parse(span_of(process_list_text), &list));
	assert_int_equal(list.process_count, 2);
	assert_int_equal(process_list_find(&list, 3)->state, '?');
	assert_string_equal(process_list_find(&list, 3)->command, "a b");
	assert_null(process_list_find(&list, 4));
	assert_int_equal(list.port_count, 2);
	assert_int_equal(list.ports[0].port, 80);
	process_list_finish(&list);
}

TEST(damaged_text_gives_nothing_out_of_range)
{
	uint64_t seed = 1;
	struct buffer text = {0};
	for (int round = 0; round < 2000; round++) {
		struct process_info process;
		mutate(&text, stat_line, &seed);
		if (proc_text_parse_stat(buffer_text(&text), 4096, &process))
			assert_true(process.pid > 0 && process.parent >= 0);

		struct listening_sockets sockets = {0};
		mutate(&text, listening_line, &seed);
		listening_sockets_add_line(&sockets, buffer_text(&text));
		if (sockets.count > 0)
			assert_in_range(sockets.items[0].port, 1, UINT16_MAX);
		listening_sockets_finish(&sockets);

		struct process_list list = {0};
		mutate(&text, process_list_text, &seed);
		parse(buffer_span(&text), &list);
		for (size_t i = 1; i < list.process_count; i++)
			assert_true(list.processes[i - 1].pid < list.processes[i].pid);
		process_list_finish(&list);
	}
	buffer_finish(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_cannot_pass_for_the_fields_of_a_stat_line),
		cmocka_unit_test(only_listening_sockets_count_and_a_link_claims_one),
		cmocka_unit_test(a_process_list_is_sorted_and_rid_of_nonsense),
		cmocka_unit_test(damaged_text_gives_nothing_out_of_range),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
