#include "cli/table.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "base/width.h"

enum {
	COLUMN_GAP = 2
};

struct table_cell {
	char *text;
	int width;
	enum emphasis emphasis;
};

void table_add(struct table *table, enum emphasis emphasis, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = xvasprintf(format, arguments);
	va_end(arguments);
	char *printable = text_printable(text);
	free(text);
	table->cells =
		xgrow(table->cells, &table->capacity, table->count + 1, sizeof(*table->cells));
	table->cells[table->count++] =
		(struct table_cell){printable, text_width(span_of(printable)), emphasis};
}

void table_add_time(struct table *table, uint64_t milliseconds)
{
	time_t seconds = (time_t)(milliseconds / 1000);
	struct tm local;
	char text[32] = "-";
	if (milliseconds > 0 && localtime_r(&seconds, &local))
		strftime(text, sizeof(text), "%Y-%m-%d %H:%M", &local);
	table_add(table, EMPHASIS_NONE, "%s", text);
}

void table_add_headings(struct table *table, const char *const *headings)
{
	if (!isatty(STDOUT_FILENO))
		return;
	for (size_t i = 0; i < table->columns; i++)
		table_add(table, EMPHASIS_FAINT, "%s", headings[i]);
}

static void print_row(const struct table_cell *cells, const int *widths, size_t columns)
{
	/* Padding waits for the next text, so that no line ends in spaces. */
	int padding = 0;
	for (size_t i = 0; i < columns; i++) {
		if (cells[i].width > 0) {
			printf("%*s", padding, "");
			output_text(stdout, cells[i].emphasis, cells[i].text);
			padding = 0;
		}
		padding += widths[i] - cells[i].width + COLUMN_GAP;
	}
	putchar('\n');
}

void table_print(struct table *table)
{
	int *widths = xcalloc(table->columns, sizeof(*widths));
	for (size_t i = 0; i < table->count; i++)
		if (table->cells[i].width > widths[i % table->columns])
			widths[i % table->columns] = table->cells[i].width;
	for (size_t i = 0; i + table->columns <= table->count; i += table->columns)
		print_row(table->cells + i, widths, table->columns);
	for (size_t i = 0; i < table->count; i++)
		free(table->cells[i].text);
	free(table->cells);
	free(widths);
	*table = (struct table){.columns = table->columns};
}
