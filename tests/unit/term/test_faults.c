/* Inputs that crash, hang or overrun libvterm 0.1.4 or 0.3.3 when it gets them unguarded. */
#include "unit/term/helpers.h"

static const struct fault {
	const char *name;
	int cols, rows;
	const char *bytes;
	size_t letters; /* how many times "a" comes before the bytes */
	size_t chunk;   /* the size of each write; 0 for all at once */
	int new_cols, new_rows;
	const char *after;
} faults[] = {
	{"csi-17-params", 80, 24, "\033[1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1;1m"},
	{"string-terminator-split-across-writes", 80, 24, "\033]\033\\", .chunk = 1},
	{"title-terminator-split-across-writes", 80, 24, "\033]0;hi\033\\", .chunk = 7},
	{"string-ending-in-esc-then-control", 80, 24, "\033]2;\033\n"},
	{"rep-before-any-text", 80, 24, "\033[b"},
	{"rep-after-zero-width", 80, 24, "\314\201\033[b"},
	{"rep-wide-char-at-margin", 80, 24, "a\346\227\245\033[99b"},
	{"c1-as-utf8-then-erase", 80, 24, "\302\200\033[K"},
	{"c1-as-utf8-then-insert", 80, 24, "\033[4h\302\200x"},
	{"c1-as-utf8-then-tabstop", 80, 24, "\302\200\033H"},
	{"c1-as-utf8-then-rep", 80, 24, "\302\200\033[b"},
	{"ech-count-overflow", 80, 24, "AA\033[2147483646X"},
	{"decrqss-unknown-request", 80, 24, "\033P$qA\033\\"},
	{"truncated-utf8-short-write", 80, 24, "L\317Z", .chunk = 2},
	{"truncated-utf8-at-1024", 80, 24, "\351b", .letters = 1023},
	{"single-write-over-2MB", 80, 24, "", .letters = 3000000},
	{"scroll-region-below-shrunk-screen", 80, 24, "\033[14;20r", .new_cols = 80, .new_rows = 12,
         .after = "\033[T"},
	{"scroll-region-below-shrunk-screen-linefeed", 80, 24, "\033[14;20r", .new_cols = 80,
         .new_rows = 12, .after = "\n\n\n\n\n\n\n\n\n\n\n\n"},
	{"left-margin-beyond-shrunk-screen", 80, 24, "\033[?69h\033[60;70s", .new_cols = 40,
         .new_rows = 24, .after = "\033[S"},
	{"restore-cursor-after-shrink", 80, 24, "\033[24H\0337", .new_cols = 80, .new_rows = 12,
         .after = "\0338x"},
	{"wide-char-in-one-column", 1, 1, "\346\227\245"},
	{"wide-char-after-resize-to-1x1", 80, 24, "", .new_cols = 1, .new_rows = 1,
         .after = "\360\237\232\200"},
	{"reflow-line-taller-than-screen", 80, 24, "", .letters = 482, .new_cols = 40,
         .new_rows = 12},
	{"reflow-top-row-is-continuation", 80, 24, "", .letters = 1921, .new_cols = 100,
         .new_rows = 24},
};

static void survive(const struct fault *fault, bool fast_path)
{
	struct terminal *terminal = terminal_create(fault->cols, fault->rows, 100, NULL, NULL);
	terminal_set_fast_path(terminal, fast_path);
	struct buffer input = {0};
	memset(buffer_reserve(&input, fault->letters), 'a', fault->letters);
	buffer_commit(&input, fault->letters);
	buffer_append_text(&input, fault->bytes);
	size_t chunk = fault->chunk ? fault->chunk : input.length;
	for (size_t at = 0; at < input.length; at += chunk)
		terminal_write(terminal, span_first(span_after(buffer_span(&input), at), chunk));
	if (fault->new_cols)
		terminal_resize(terminal, fault->new_cols, fault->new_rows);
	feed(terminal, fault->after ? fault->after : "");
	assert_sound(terminal);

	feed(terminal, "\030\033[H\033[2J!");
	assert_screen(terminal, "!");
	buffer_finish(&input);
	terminal_destroy(terminal);
}

TEST(leaves_a_working_terminal)
{
	survive(*state, true);
	survive(*state, false);
}

int main(void)
{
	struct CMUnitTest tests[COUNT_OF(faults)];
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		tests[i] = (struct CMUnitTest){faults[i].name, leaves_a_working_terminal,
		                               .initial_state = (void *)&faults[i]};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
