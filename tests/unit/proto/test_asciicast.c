#include <string.h>

#include "proto/asciicast.h"
#include "support/unit.h"

static void log_header(void *log, const struct cast_header *header)
{
	buffer_printf(log, "%dx%d", header->cols, header->rows);
	if (header->title)
		buffer_printf(log, " '%s' at %llu, idle %llu", header->title,
		              (unsigned long long)header->started_ms,
		              (unsigned long long)header->idle_limit_ms);
}

static void log_event(void *log, const struct cast_event *event)
{
	buffer_printf(log, "|%llu %c ", (unsigned long long)event->time_ms, (char)event->kind);
	if (event->kind == CAST_RESIZE)
		buffer_printf(log, "%dx%d", event->cols, event->rows);
	else
		text_append_printable(log, event->text);
}

/* `expected` is the header and the events, or how the error starts. */
static void assert_reads(const char *file, const char *expected)
{
	static const struct cast_callbacks callbacks = {log_header, log_event};
	for (size_t split = 0; split <= strlen(file); split++) {
		struct buffer log = {0};
		struct cast_reader reader = {&callbacks, &log};
		struct error error;
		if (cast_read(&reader, span_first(span_of(file), split), &error) &&
		    cast_read(&reader, span_after(span_of(file), split), &error) &&
		    cast_read_end(&reader, &error))
			assert_string_equal(buffer_text(&log), expected);
		else if (!span_starts_with(span_of(error.cause), expected))
			fail_msg("%s", error.cause);
		cast_reader_finish(&reader);
		buffer_finish(&log);
	}
}

#define HEADER "{\"version\": 2, \"width\": 80, \"height\": 24}\n"

TEST(every_version_is_read)
{
	assert_reads("{\"version\":1,\"width\":9,\"height\":2,\"stdout\":[[0.5,\"a\"],[1,\"b\"]]}",
	             "9x2|500 o a|1500 o b");
	assert_reads("{\n \"version\": 1,\n \"width\": 9, \"height\": 2,\n \"stdout\": [[1, "
	             "\"a\"]]\n}\n",
	             "9x2|1000 o a");
	assert_reads(HEADER "[0.5, \"o\", \"a\\u0000\"]\n[2, \"r\", \"9x2\"]\n[1, \"m\", \"\"]\n",
	             "80x24|500 o a\\x00|2000 r 9x2|2000 m ");
	assert_reads(
		"{\"version\":3,\"term\":{\"cols\":9,\"rows\":2},\"title\":\"t\",\"timestamp\":7,"
		"\"idle_time_limit\":1.5}\n# "
		"note\n[1,\"o\",\"a\"]\n[1,\"x\",\"0\"]\n[1,\"i\",\"b\"]\n",
		"9x2 't' at 7000, idle 1500|1000 o a|3000 i b");
}

TEST(a_file_as_people_keep_it_is_read)
{
	assert_reads("\ufeff{\"version\":2,\"width\":0,\"height\":9999}\r\n\r\n[1,\"o\",\"a\"]",
	             "80x1000|1000 o a");
	assert_reads(HEADER "[1, \"o\", \"a\"]\n[2, \"o\", \"cut sh", "80x24|1000 o a");
}

TEST(damage_is_reported_with_its_line)
{
	assert_reads("", "line 1: this is not an asciicast");
	assert_reads("hello\n", "line 1: this is not an asciicast");
	assert_reads("{\"version\": 2}\n", "line 1: the header gives no size");
	assert_reads("{\"version\": 4}\n", "line 1: asciicast version 4 is newer");
	assert_reads("{\"version\": 2, \"wid\n[1,\"o\",\"a\"]\n", "line 1: ");
	assert_reads(HEADER "[1,\"o\",\"a\"]\n[2,\"o\n[3,\"o\",\"c\"]\n", "line 3: ");
	assert_reads(HEADER "[\"o\"]\n", "line 2: an event must be");
	assert_reads(HEADER "[-1,\"o\",\"\"]\n", "line 2: its time is out of range");
	assert_reads(HEADER "[1e300,\"o\",\"\"]\n", "line 2: its time is out of range");
	assert_reads(HEADER "[1,\"r\",\"wide\"]\n", "line 2: a size must be");
	assert_reads("{\n\"version\": 1,\n\"stdout\": [[1, oops]]\n}\n", "line 3: ");
}

static void write_output(struct cast_writer *writer, struct buffer *out, const char *text)
{
	cast_write_event(writer, out, &(struct cast_event){CAST_OUTPUT, 1005, span_of(text)});
}

TEST(split_and_invalid_characters_are_written_as_valid_text)
{
	struct cast_writer writer = {0};
	struct buffer out = {0};
	cast_write_header(&out, &(struct cast_header){80, 24, 7000, .title = "\"t\""});
	write_output(&writer, &out, "\033\"\\\n\346");
	write_output(&writer, &out, "\227");
	cast_write_event(&writer, &out,
	                 &(struct cast_event){CAST_RESIZE, 1005, .cols = 9, .rows = 2});
	write_output(&writer, &out, "\245\377\346\227!");
	assert_reads(out.data, "80x24 '\"t\"' at 7000, idle 0|1005 o \\x1b\"\\\\n|1005 r 9x2"
	                       "|1005 o 日\ufffd\ufffd!");
	buffer_finish(&out);
}

static void ignore_header(void *context, const struct cast_header *header)
{
	assert_in_range(header->cols, 1, 1000);
}

static void check_order(void *last_ms, const struct cast_event *event)
{
	assert_true(event->time_ms >= *(uint64_t *)last_ms);
	*(uint64_t *)last_ms = event->time_ms;
}

TEST(any_bytes_can_be_written_and_any_damage_read)
{
	static const struct cast_callbacks callbacks = {ignore_header, check_order};
	for (uint64_t number = 0; number < 500; number++) {
		uint64_t seed = number;
		uint64_t last_ms = 0;
		struct cast_writer writer = {0};
		struct buffer file = {0};
		cast_write_header(&file, &(struct cast_header){80, 24});
		for (uint64_t time_ms = 0; time_ms < 5; time_ms++) {
			uint64_t noise = rng_next(&seed);
			cast_write_event(
				&writer, &file,
				&(struct cast_event){CAST_OUTPUT, time_ms, {(char *)&noise, 8}});
		}
		bool damaged = number % 2;
		if (damaged)
			file.data[rng_below(&seed, file.length)] = (char)rng_next(&seed);
		struct cast_reader reader = {&callbacks, &last_ms};
		struct error error;
		bool read = cast_read(&reader, buffer_span(&file), &error) &&
		            cast_read_end(&reader, &error);
		assert_true(read || (damaged && span_starts_with(span_of(error.cause), "line ")));
		cast_reader_finish(&reader);
		buffer_finish(&file);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_version_is_read),
		cmocka_unit_test(a_file_as_people_keep_it_is_read),
		cmocka_unit_test(damage_is_reported_with_its_line),
		cmocka_unit_test(split_and_invalid_characters_are_written_as_valid_text),
		cmocka_unit_test(any_bytes_can_be_written_and_any_damage_read),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
