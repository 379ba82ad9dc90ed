/* What a terminal tells its owner and the program, and the filter that keeps queries from it. */
#include "base/version.h"
#include "term/queries.h"
#include "unit/term/helpers.h"

static void on_reply(void *log, struct span bytes)
{
	buffer_append_span(log, bytes);
}

static void on_bell(void *log)
{
	buffer_append_text(log, "<bell>");
}

static void on_clipboard(void *log, struct span bytes)
{
	buffer_printf(log, "<copy %.*s>", (int)bytes.length, bytes.data);
}

static void on_notify(void *log, const char *title, const char *body)
{
	buffer_printf(log, "<notify %s|%s>", title, body);
}

static void on_title(void *log, const char *title)
{
	buffer_printf(log, "<title %s>", title);
}

static void on_synchronizing(void *log)
{
	buffer_append_text(log, "<frame>");
}

static void assert_reaction(const char *output, const char *expected)
{
	static const struct terminal_callbacks callbacks = {
		on_reply, on_bell, on_clipboard, on_notify, on_title, on_synchronizing,
	};
	struct buffer log = {0};
	struct terminal *terminal = terminal_create(80, 24, 0, &callbacks, &log);
	struct terminal_colors colors = terminal_default_colors();
	colors.background = 0xfdf6e3;
	terminal_set_colors(terminal, &colors);
	feed(terminal, output);
	assert_buffer(&log, expected);
	terminal_destroy(terminal);
}

static const struct {
	const char *query, *reply;
} queries[] = {
	{"\033[c", "\033[?62;4;22;52c"},
	{"\033Z", "\033[?62;4;22;52c"},
	{"\033[>c", "\033[>0;100;0c"},
	{"\033[>q", "\033P>|dunemux " DUNEMUX_VERSION "\033\\"},
	{"\033[5n", "\033[0n"},
	{"\033[6n", "\033[1;1R"},
	{"\033[?996n", "\033[?997;2n"},
	{"\033[?2026$p", "\033[?2026;2$y"},
	{"\033[?7$p", "\033[?7;1$y"},
	{"\033[?999$p", "\033[?999;0$y"},
	{"\033[?u", "\033[?0u"},
	{"\033[?4m", "\033[>4;0m"},
	{"\033[18t", "\033[8;24;80t"},
	{"\033]11;?\a", "\033]11;rgb:fdfd/f6f6/e3e3\a"},
	{"\033]4;196;?\033\\", "\033]4;196;rgb:ffff/0000/0000\033\\"},
	{"\033P$qr\033\\", "\033P1$r1;24r\033\\"},
	{"\033P+q436f\033\\", "\033P1+r436F=323536\033\\"},
	{"\033P$qrm -rf\033\\", "\033P0$r\033\\"},
	{"\033P+qrm -rf\033\\", "\033P0+r\033\\"},
	{"\033[21t", ""},
	{"\033]52;c;?\a", ""},
	{"\033_Ga=q,i=1,f=24,s=1,v=1;AAAA\033\\", "\033_Gi=1;OK\033\\"},
};

TEST(each_query_gets_its_answer_and_no_secret)
{
	for (size_t i = 0; i < COUNT_OF(queries); i++)
		assert_reaction(queries[i].query, queries[i].reply);
}

TEST(answers_follow_the_state)
{
	assert_reaction("\033[5;9r\033[?6h\033[2;3H\033[6n", "\033[2;3R");
	assert_reaction("\033[4:3;91m\033P$qm\033\\", "\033P1$r0;4:3;91m\033\\");
	assert_reaction("\033[>5u\033[?u", "\033[?5u");
}

TEST(alerts_reach_the_owner_as_printable_text)
{
	assert_reaction("\a\033]52;c;aGk=\a\033]52;c;!!\a", "<bell><copy hi>");
	assert_reaction("\033]9;done\a\033]9;4;1;50\a", "<notify |done>");
	assert_reaction("\033]777;notify;a;b;c\a", "<notify a|b;c>");
	assert_reaction("\033]99;i=1:d=0;a\a\033]99;i=1:p=body:e=1;G2I=\a", "<notify a|\\x1bb>");
	assert_reaction("\033[?2026h\033[?2026h\033[?2026l\033[?2026h", "<frame><frame>");
}

TEST(a_title_can_be_pushed_and_popped)
{
	assert_reaction("\033]0;sh\a\033[22;0t\033]2;vim\033\\\033[23;0t",
	                "<title sh><title vim><title sh>");
}

TEST(the_directory_is_decoded)
{
	struct terminal *terminal = terminal_showing(4, 1, "\033]7;http://host/no\a");
	assert_null(terminal_directory(terminal));
	feed(terminal, "\033]7;file://host/a%20b\a");
	assert_string_equal(terminal_directory(terminal), "/a b");
	feed(terminal, "\033]7;file:///100%\a\033]7;file:///a%00b\a");
	assert_string_equal(terminal_directory(terminal), "/100%");
	terminal_destroy(terminal);
}

TEST(colours_are_parsed_as_terminals_report_them)
{
	uint32_t rgb = 0;
	assert_true(color_parse(span_of("rgb:fdfd/0/E3"), &rgb));
	assert_int_equal(rgb, 0xfd00e3);
	assert_true(color_parse(span_of("#102030"), &rgb));
	assert_int_equal(rgb, 0x102030);
	assert_false(color_parse(span_of("rgb:1/2"), &rgb));
	assert_false(color_parse(span_of("rgb:1/2/33333"), &rgb));
}

static void assert_filtered(const char *input, unsigned cut, const char *expected)
{
	for (size_t split = 0; split <= strlen(input); split++) {
		struct query_filter *filter = query_filter_create();
		struct buffer out = {0};
		query_filter_write(filter, span_first(span_of(input), split), cut, &out);
		query_filter_write(filter, span_after(span_of(input), split), cut, &out);
		query_filter_flush(filter, &out);
		assert_buffer(&out, expected);
		query_filter_destroy(filter);
	}
}

TEST(every_query_is_found_and_cut)
{
	for (size_t i = 0; i < COUNT_OF(queries); i++) {
		struct buffer input = {0};
		buffer_printf(&input, "a\033[1m%s\377b", queries[i].query);
		assert_true(span_equals(query_find(buffer_span(&input)), queries[i].query));
		assert_filtered(input.data, CUT_QUERIES, "a\033[1m\377b");
		assert_filtered(input.data, CUT_NOTHING, input.data);
		buffer_finish(&input);
	}
}

TEST(alerts_are_cut_only_when_asked)
{
	const char *input = "a\a\033]52;c;aGk=\a\033]9;hi\a\033]0;title\a\033[3";
	assert_filtered(input, CUT_QUERIES, input);
	assert_filtered(input, CUT_ALERTS, "a\033]0;title\a\033[3");
}

TEST(a_query_is_cut_where_it_interrupts_another_sequence)
{
	assert_filtered("\033]11;?\033[1mx", CUT_QUERIES, "\033[1mx");
	assert_filtered("\033[3\033[6nx", CUT_QUERIES, "\033[3\030x");
	assert_filtered("\033]0;t\033[6nx", CUT_QUERIES, "\033]0;t\033\\x");
}

TEST(the_search_for_a_query_stops_at_an_unfinished_sequence)
{
	struct span bytes = span_of("ab\033[1m\033]11;");
	assert_ptr_equal(query_find(bytes).data, bytes.data + 6);
	assert_int_equal(query_find(bytes).length, 0);
	assert_ptr_equal(query_find(span_first(bytes, 6)).data, bytes.data + 6);
}

TEST(colours_are_set_read_and_reset)
{
	assert_reaction("\033]4;1;#123;2;rgb:1/22/333\a\033]4;1;?;2;?\a",
	                "\033]4;1;rgb:1010/2020/3030\a\033]4;2;rgb:1111/2222/3333\a");
	assert_reaction("\033]4;1;red\a\033]104\a\033]4;1;?\a", "\033]4;1;rgb:cdcd/0000/0000\a");
	assert_reaction("\033]10;Red;white\a\033[?996n\033]111\a\033]10;?;?\a",
	                "\033[?997;2n\033]10;rgb:ffff/0000/0000\a\033]11;rgb:fdfd/f6f6/e3e3\a");
	assert_reaction("\033]11;blue\a\033c\033]11;nonsense\a\033]4;256;red\a\033]11;?\a",
	                "\033]11;rgb:fdfd/f6f6/e3e3\a");
}

TEST(a_mode_that_cannot_change_says_so)
{
	assert_reaction("\033[1$p\033[?8$p\033[?1016$p\033[?999$p",
	                "\033[1;4$y\033[?8;3$y\033[?1016;4$y\033[?999;0$y");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_query_gets_its_answer_and_no_secret),
		cmocka_unit_test(answers_follow_the_state),
		cmocka_unit_test(alerts_reach_the_owner_as_printable_text),
		cmocka_unit_test(a_title_can_be_pushed_and_popped),
		cmocka_unit_test(the_directory_is_decoded),
		cmocka_unit_test(colours_are_parsed_as_terminals_report_them),
		cmocka_unit_test(every_query_is_found_and_cut),
		cmocka_unit_test(alerts_are_cut_only_when_asked),
		cmocka_unit_test(a_query_is_cut_where_it_interrupts_another_sequence),
		cmocka_unit_test(the_search_for_a_query_stops_at_an_unfinished_sequence),
		cmocka_unit_test(colours_are_set_read_and_reset),
		cmocka_unit_test(a_mode_that_cannot_change_says_so),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
