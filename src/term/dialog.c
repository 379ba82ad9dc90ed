#include "term/dialog.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "term/screen_text.h"

enum {
	MOST_FOOTER_LINES = 4,
	POINTER_COLS = 2,
	BUTTON_MAX_LENGTH = 24,
};

/* Indexes into the lines, which count upwards from the bottom of the screen. */
struct choices {
	int lowest, highest;
	bool has_pointer;
};

static bool starts_with_any(const char *text, const char *const *starts)
{
	while (*starts && !span_starts_with(span_of(text), *starts))
		starts++;
	return *starts != NULL;
}

/* "1. Yes", "b) No", "[a] Always" or "○ No", selected or not. */
static bool is_option(const char *text)
{
	const char *label = text_after_pointer(text);
	if (!label)
		label = span_starts_with(span_of(text), "● ") ? text + strlen("● ") : text;
	bool bracketed = label[0] == '[' || label[0] == '(';
	const char *key = label + bracketed;
	size_t digits = strspn(key, "0123456789");
	size_t length = digits ? digits : key[0] != '\0';
	if (length <= 2 && key[length] && strchr(digits ? ".)]" : ")]", key[length]))
		return key[length + 1] == ' ';
	return starts_with_any(label, (const char *const[]){"○ ", "◯ ", "◉ ", NULL});
}

static bool is_selected(const char *text)
{
	return text_after_pointer(text) ||
	       starts_with_any(text, (const char *const[]){"● ", "◉ ", NULL});
}

/* Lines that are indented further belong to the option above them. */
static bool find_options(const struct screen_text *screen, int anchor, struct choices *found)
{
	const struct text_line *lines = screen->lines;
	int indent = lines[anchor].indent + (is_selected(lines[anchor].text) ? POINTER_COLS : 0);
	int count = 0;
	*found = (struct choices){anchor, anchor};
	for (int i = anchor; i < screen->count; i++) {
		if (is_option(lines[i].text) ||
		    (i == found->highest + 1 && is_selected(lines[i].text) &&
		     lines[i].row + 1 == lines[i - 1].row)) {
			count++;
			found->highest = i;
			found->has_pointer |= is_selected(lines[i].text);
		} else if (lines[i].indent <= indent) {
			break;
		}
	}
	while (found->lowest > 0 && lines[found->lowest - 1].indent > indent &&
	       !lines[found->lowest - 1].rule)
		found->lowest--;
	return count >= 2;
}

static bool is_sibling(const struct screen_text *screen, int anchor, int other)
{
	const struct text_line *lines = screen->lines;
	return other >= 0 && other < screen->count && !lines[other].rule &&
	       lines[other].indent == lines[anchor].indent + POINTER_COLS &&
	       lines[other].row - lines[anchor].row == anchor - other;
}

/* Choices with no numbers: the lines that are aligned with the text behind the pointer. */
static bool find_siblings(const struct screen_text *screen, int anchor, struct choices *found)
{
	*found = (struct choices){anchor, anchor, true};
	while (is_sibling(screen, anchor, found->lowest - 1))
		found->lowest--;
	while (is_sibling(screen, anchor, found->highest + 1) &&
	       !strchr(screen->lines[found->highest + 1].text, '?'))
		found->highest++;
	return found->lowest < found->highest;
}

/* Whether some short label on the line, set off by two spaces, starts with one of `words`. */
static bool has_button(const char *text, const char *const *words)
{
	for (const char *end; *text; text = end) {
		text += strspn(text, " <[(");
		end = strstr(text, "  ");
		end = end ? end : text + strlen(text);
		for (const char *const *word = words; *word && end - text <= BUTTON_MAX_LENGTH;
		     word++) {
			size_t length = strlen(*word);
			if (strncasecmp(text, *word, length) == 0 &&
			    !isalnum((unsigned char)text[length]))
				return true;
		}
	}
	return false;
}

static bool is_button_row(const char *text)
{
	static const char *const yes[] = {"yes",    "allow",   "ok", "approve",
	                                  "accept", "confirm", NULL};
	static const char *const no[] = {"no", "reject", "deny", "cancel", "decline", "skip", NULL};
	return has_button(text, yes) && has_button(text, no);
}

static bool explains_keys(const char *text)
{
	return strcasestr(text, "enter") &&
	       (strcasestr(text, "confirm") || strcasestr(text, "select") ||
	        strcasestr(text, "submit") || strcasestr(text, "continue") || strstr(text, "↓"));
}

/* As in "Choice:", or the "#?" of a shell's `select`. */
static bool invites_answer(const char *text)
{
	return text[0] && strchr(":?", text[strlen(text) - 1]);
}

/*
 * A visible cursor shows where typing goes. Unless that is the menu or its "Choice:" line, the
 * choices are only text that was printed.
 */
static bool takes_answer(const struct terminal *terminal, const struct screen_text *screen,
                         struct choices choices)
{
	struct terminal_cursor cursor = terminal_cursor(terminal);
	const struct text_line *last = &screen->lines[0];
	if (!cursor.visible)
		return true;
	if (choices.lowest > 0 && last->row == cursor.row && invites_answer(last->text))
		return true;
	if (choices.lowest == 0)
		return choices.has_pointer && (cursor.row > last->row || is_option(last->text));
	return explains_keys(last->text);
}

/* The lowest line with a pointer or an option decides: it may be the box that the user types in. */
static bool find_choices(const struct terminal *terminal, const struct screen_text *screen,
                         struct choices *found)
{
	for (int i = 0; i < screen->count && i < MOST_ASKING_LINES; i++) {
		const char *text = screen->lines[i].text;
		if (i < MOST_FOOTER_LINES && is_button_row(text)) {
			*found = (struct choices){i, i};
			return !terminal_cursor(terminal).visible ||
			       terminal_cursor(terminal).row == screen->lines[i].row;
		}
		if (is_option(text) || text_after_pointer(text))
			return (is_option(text) ? find_options : find_siblings)(screen, i, found) &&
			       found->lowest <= MOST_FOOTER_LINES &&
			       takes_answer(terminal, screen, *found);
	}
	return false;
}

/* The dialog reaches up to a rule, the end of its box, or an entry of the conversation. */
static int find_top(const struct screen_text *screen, int highest)
{
	static const char *const bullets[] = {"•", "●", "❯", "›", NULL};
	int top = highest;
	for (; top + 1 < screen->count; top++) {
		const struct text_line *above = &screen->lines[top + 1];
		if (above->rule == RULE_SOLID ||
		    (screen->lines[highest].boxed && !above->boxed && top > highest) ||
		    (above->indent == 0 && starts_with_any(above->text, bullets) &&
		     !strchr(above->text, '?')))
			break;
	}
	return top;
}

/* Up to the question mark that ends a sentence. Commands and numbered source lines ask nothing. */
static struct span question_in(const char *text)
{
	if (span_starts_with(span_of(text), "? "))
		return span_of(text + strlen("? "));
	const char *mark = strchr(text, '?');
	if (!mark || (mark[1] && mark[1] != ' ') || text[0] == '$' ||
	    isdigit((unsigned char)text[0]))
		return (struct span){"", 0};
	return (struct span){text, (size_t)(mark - text) + 1};
}

static const char *without_symbol(const char *text)
{
	const char *space = strchr(text, ' ');
	uint32_t first = 0;
	size_t length = space ? utf8_decode(span_of(text), &first) : 0;
	bool is_symbol = first == '#' || (first >= 0x2190 && first <= 0x2bff);
	return is_symbol && text + length == space ? space + 1 : text;
}

/* What the question is about: a command, or for a vague question the text between dashed rules. */
static const char *find_subject(const struct screen_text *screen, int from, int top, bool is_vague)
{
	const struct text_line *lines = screen->lines;
	for (int i = top; i >= from; i--) {
		if (span_starts_with(span_of(lines[i].text), "$ "))
			return lines[i].text + strlen("$ ");
		if (is_vague && i > from && lines[i].rule == RULE_DASHED)
			return lines[i - 1].text;
	}
	return "";
}

/* Without a question, something else must show that the choices are on offer. */
static bool is_on_offer(const struct screen_text *screen, struct choices choices)
{
	const struct text_line *lines = screen->lines;
	int above = choices.highest + 1;
	for (int i = 0; i < choices.lowest; i++) {
		if (explains_keys(lines[i].text) || invites_answer(lines[i].text))
			return true;
	}
	return is_button_row(lines[choices.lowest].text) ||
	       (choices.has_pointer && above < screen->count && invites_answer(lines[above].text));
}

/* Returns a string to free, or NULL. */
static char *describe(const struct screen_text *screen, struct choices choices)
{
	const struct text_line *lines = screen->lines;
	int from = choices.highest + 1, top = find_top(screen, choices.highest);
	for (int i = from; i <= top; i++) {
		struct span asked = question_in(lines[i].text);
		if (asked.length == 0)
			continue;
		const char *subject =
			find_subject(screen, from, top, strstr(lines[i].text, "proceed?"));
		return xasprintf("%.*s%s%s", (int)asked.length, asked.data, *subject ? " " : "",
		                 subject);
	}
	if (!is_on_offer(screen, choices))
		return NULL;
	if (top < from || lines[from].rule)
		return xstrdup("offers a choice");
	/* With no frame, nothing shows where the dialog starts. */
	bool is_framed = top + 1 < screen->count || lines[top].boxed;
	if (!is_framed || top == from)
		return xstrdup(without_symbol(lines[from].text));
	const char *subject = find_subject(screen, from, top, true);
	return xasprintf("%s: %s", without_symbol(lines[top].text),
	                 *subject ? subject : without_symbol(lines[top - 1].text));
}

bool dialog_find(const struct terminal *terminal, char question[JOB_ALERT_SIZE])
{
	struct screen_text screen;
	struct choices choices;
	screen_text_read(&screen, terminal);
	char *text = find_choices(terminal, &screen, &choices) ? describe(&screen, choices) : NULL;
	text_copy_printable(question, JOB_ALERT_SIZE, span_of(text ? text : ""));
	free(text);
	screen_text_finish(&screen);
	return question[0] != '\0';
}
