#include "store/project_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "proto/settings_edit.h"
#include "store/plain_text.h"
#include "store/profiles.h"

enum project_section {
	IN_NO_SECTION,
	IN_SANDBOX,
	IN_LAYOUT,
};

/* A link could show us any file of the user's, and a pipe would never end. */
static bool read_plain_file(const char *path, struct buffer *out, struct error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0 && errno != ELOOP)
		return error_set_errno(error, errno, "cannot open %s", path);
	struct stat status;
	bool is_plain = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
	bool whole = is_plain ? file_read_open(fd, path, PROJECT_FILE_LIMIT, out, error)
	                      : error_set(error, ERROR_DENIED,
	                                  "%s is a link or some other thing, not a file", path);
	if (fd >= 0)
		close(fd);
	return whole;
}

static bool check_limit(const char *name, uint64_t asked, uint64_t usual, uint64_t otherwise,
                        struct error *error)
{
	if (asked <= (usual ? usual : otherwise))
		return true;
	error_set(error, ERROR_USAGE, "a project may lower the limit on %s, but not raise it",
	          name);
	return error_advise(error, "remove the line, and give the sandbox more with --%s", name);
}

static bool check_settings(const struct sandbox_settings *asked,
                           const struct sandbox_settings *usual, struct error *error)
{
	for (size_t i = 0; i < asked->environment.count; i++) {
		const char *variable = asked->environment.items[i];
		if (strchr(variable, '='))
			continue;
		error_set(error, ERROR_USAGE, "a project may not ask for your own value of %s",
		          variable);
		return error_advise(error, "write env = %s=VALUE", variable);
	}
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	return check_limit("memory", asked->memory, usual->memory, memory / 2, error) &&
	       check_limit("cpus", asked->millicpus, usual->millicpus, SETTING_NO_LIMIT - 1,
	                   error) &&
	       check_limit("pids", asked->tasks, usual->tasks, DEFAULT_TASKS, error);
}

static bool read_setting(struct project_file *file, const struct config_line *line,
                         const struct sandbox_settings *usual, struct error *error)
{
	static const char *const allowed[] = {"include", "allow-host", "env", "memory",
	                                      "cpus",    "pids",       NULL};
	if (line->kind != LINE_SETTING || line->words.count == 0)
		return error_set(error, ERROR_USAGE, "cannot read this line; write NAME = VALUE");
	for (const char *const *name = allowed; *name; name++)
		if (text_equals(*name, line->name))
			return settings_read_line(&file->settings, line, error) &&
			       check_settings(&file->settings, usual, error);
	const char *likely = setting_named(line->name) ? NULL : text_suggest(line->name, allowed);
	error_set(error, ERROR_USAGE, "a project may not set %s", line->name);
	if (likely)
		return error_advise(error, "did you mean %s?", likely);
	return error_advise(error, "it may set include, allow-host, env, memory, cpus and pids");
}

static bool enter_section(const char *name, enum project_section *section, struct error *error)
{
	*section = text_equals(name, "layout") ? IN_LAYOUT : IN_SANDBOX;
	if (*section == IN_LAYOUT || text_equals(name, "sandbox"))
		return true;
	error_set(error, ERROR_USAGE, "unknown section [%s]", name);
	return error_advise(error, "use [sandbox] or [layout]");
}

/* `usual` is NULL for a layout's file, whose [sandbox] is passed over. */
static bool parse(struct project_file *file, const char *path, struct span contents,
                  const struct sandbox_settings *usual, struct error *error)
{
	digest_of(contents, file->checksum);
	struct buffer text = {0};
	bool valid = plain_text_decode(&text, contents, error) || error_wrap(error, "%s", path);
	enum project_section section = usual ? IN_NO_SECTION : IN_LAYOUT;
	struct span rest = buffer_span(&text), written;
	for (int number = 1; valid && plain_text_next_line(&rest, &written); number++) {
		struct config_line line;
		config_line_parse(&line, written);
		written = span_trim(written);
		if (line.kind == LINE_BLANK) {
			continue;
		} else if (line.kind == LINE_SECTION) {
			valid = enter_section(line.name, &section, error);
		} else if (!utf8_valid(written)) {
			valid = error_set(error, ERROR_USAGE,
			                  "this is not UTF-8; save it as UTF-8");
		} else if (section == IN_LAYOUT) {
			strv_pushf(&file->layout, "%.*s", (int)written.length, written.data);
			strv_pushf(&file->places, "%s:%d", path, number);
		} else if (section == IN_NO_SECTION) {
			valid = error_set(error, ERROR_USAGE,
			                  "put this under [sandbox] or [layout]");
		} else if (usual) {
			valid = read_setting(file, &line, usual, error);
		}
		if (!valid)
			error_wrap(error, "%s:%d", path, number);
		strv_finish(&line.words);
	}
	buffer_finish(&text);
	return valid;
}

bool project_file_read(struct project_file *file, const char *path,
                       const struct sandbox_settings *usual, struct error *error)
{
	static const struct sandbox_settings none;
	struct buffer contents = {0};
	bool valid = read_plain_file(path, &contents, error) &&
	             parse(file, path, buffer_span(&contents), usual ? usual : &none, error);
	buffer_finish(&contents);
	return valid;
}

bool layout_file_read(struct project_file *file, const char *path, struct error *error)
{
	struct buffer contents = {0};
	bool valid = file_read(path, PROJECT_FILE_LIMIT, &contents, error) &&
	             parse(file, path, buffer_span(&contents), NULL, error);
	buffer_finish(&contents);
	return valid;
}

void project_file_finish(struct project_file *file)
{
	sandbox_settings_finish(&file->settings);
	strv_finish(&file->layout);
	strv_finish(&file->places);
}

/* Keeps other sections, and the comments before the first. */
static void drop_layout(struct span text, struct buffer *kept)
{
	enum project_section section = IN_NO_SECTION;
	for (struct span written; plain_text_next_line(&text, &written);) {
		struct config_line line;
		config_line_parse(&line, written);
		if (line.kind == LINE_SECTION)
			section = text_equals(line.name, "layout") ? IN_LAYOUT : IN_SANDBOX;
		if (section == IN_SANDBOX || (section == IN_NO_SECTION && line.kind == LINE_BLANK))
			buffer_printf(kept, "%.*s\n", (int)written.length, written.data);
		strv_finish(&line.words);
	}
}

bool project_file_write_layout(const char *path, struct span lines, struct error *error)
{
	struct buffer contents = {0}, old = {0}, text = {0};
	bool written =
		(read_plain_file(path, &contents, error) || error->kind == ERROR_NOT_FOUND) &&
		plain_text_decode(&old, buffer_span(&contents), error);
	drop_layout(buffer_span(&old), &text);
	buffer_append_text(&text, "[layout]\n");
	buffer_append_span(&text, lines);
	written = written && file_replace_entry(path, buffer_span(&text), 0644, error);
	buffer_finish(&contents);
	buffer_finish(&old);
	buffer_finish(&text);
	return written;
}
