#include "store/env_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"
#include "store/plain_text.h"

enum {
	ENV_FILE_LIMIT = 256 * 1024
};

struct env_parser {
	const char *at; /* in text that ends with a NUL */
	int line;
	struct error *error;
};

static bool refuse(const struct env_parser *parser, const char *cause, const char *next_step)
{
	error_set(parser->error, ERROR_USAGE, "line %d %s", parser->line, cause);
	return error_advise(parser->error, "%s", next_step);
}

static void skip_blanks(struct env_parser *parser)
{
	parser->at += strspn(parser->at, " \t");
}

/* Skips a comment. False if anything else is left on the line. */
static bool finish_line(struct env_parser *parser)
{
	skip_blanks(parser);
	if (*parser->at == '#')
		parser->at += strcspn(parser->at, "\n");
	return !*parser->at || *parser->at == '\n';
}

/* It may span lines. Only double quotes know escapes. */
static bool take_quoted(struct env_parser *parser, struct buffer *entry)
{
	static const char escapes[] = "nrt\"\\$", meanings[] = "\n\r\t\"\\$";
	const char *at = parser->at;
	char quote = *at++;
	int lines = 0;
	for (; *at && *at != quote; at++) {
		const char *escape =
			quote == '"' && *at == '\\' && at[1] ? strchr(escapes, at[1]) : NULL;
		lines += *at == '\n';
		buffer_append(entry, escape ? &meanings[escape - escapes] : at, 1);
		at += escape != NULL;
	}
	if (!*at)
		return refuse(parser, "opens a quote that is never closed", "close it");
	parser->at = at + 1;
	parser->line += lines;
	return finish_line(parser) ||
	       refuse(parser, "goes on after the closing quote", "put all of the value in quotes");
}

static void take_bare(struct env_parser *parser, struct buffer *entry)
{
	const char *start = parser->at, *end = start;
	while (*end && *end != '\n' && !(*end == '#' && isblank((unsigned char)end[-1])))
		end++;
	struct span value = span_trim((struct span){start, (size_t)(end - start)}), inside, rest;
	bool has_curly_quotes = plain_text_split_quoted(value, &inside, &rest) && rest.length == 0;
	buffer_append_span(entry, has_curly_quotes ? inside : value);
	parser->at = end;
	finish_line(parser);
}

static bool take_entry(struct env_parser *parser, struct buffer *entry)
{
	if (strncmp(parser->at, "export", 6) == 0 && isblank((unsigned char)parser->at[6]))
		parser->at += 6;
	skip_blanks(parser);
	while (isalnum((unsigned char)*parser->at) || (*parser->at && strchr("_.-", *parser->at)))
		buffer_append_byte(entry, *parser->at++);
	/* A sandbox may have written the file, so it must not choose among the user's variables. */
	if (finish_line(parser))
		return refuse(parser, "has no \"=\"",
		              "write NAME=VALUE; to pass your own, use --env NAME");
	if (entry->length == 0 || *parser->at != '=')
		return refuse(parser, "is not NAME=VALUE", "mend it, or start it with #");
	buffer_append_byte(entry, *parser->at++);
	skip_blanks(parser);
	if (*parser->at != '"' && *parser->at != '\'')
		take_bare(parser, entry);
	else if (!take_quoted(parser, entry))
		return false;
	return utf8_valid(buffer_span(entry)) ||
	       refuse(parser, "is not UTF-8", "save the file as UTF-8");
}

bool env_file_parse(struct span contents, struct sandbox_settings *settings, struct error *error)
{
	struct buffer text = {0}, entry = {0};
	bool valid = plain_text_decode(&text, contents, error);
	for (struct env_parser parser = {buffer_text(&text), 1, error}; valid && *parser.at;
	     parser.line++) {
		buffer_truncate(&entry, 0);
		valid = finish_line(&parser) ||
		        (take_entry(&parser, &entry) &&
		         setting_parse(setting_named("env"), buffer_text(&entry), settings, error));
		parser.at += *parser.at == '\n';
	}
	buffer_finish(&text);
	buffer_finish(&entry);
	return valid;
}

bool env_file_read(const char *path, struct sandbox_settings *settings, struct error *error)
{
	char *expanded = path_expand_home(path);
	struct buffer contents = {0};
	bool read = file_read(expanded, ENV_FILE_LIMIT, &contents, error) &&
	            (env_file_parse(buffer_span(&contents), settings, error) ||
	             error_wrap(error, "%s", path));
	buffer_finish(&contents);
	free(expanded);
	return read;
}
