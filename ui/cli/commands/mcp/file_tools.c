/* The tools that read and write a sandbox's files. No path here is ever one of this machine. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend/contents.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/commands/mcp/excerpt.h"
#include "cli/commands/mcp/tool_call.h"

enum {
	READ_LENGTH = 32 * 1024,
	/* A little more tells whether the file goes on, and where a character ends. */
	FETCH_LENGTH = READ_LENGTH + UTF8_MAX_LENGTH,
	NEW_FILE_MODE = 0644,
};

#define PATH_PARAMETER \
	{ \
		"path", PARAMETER_TEXT, "In the sandbox; a relative one starts at the workspace", \
			true \
	}

struct file_page {
	uint64_t offset, file_size;
	size_t length;
	char bytes[FETCH_LENGTH];
};

static void on_bytes(void *context, struct span bytes)
{
	struct file_page *page = ((struct tool_call *)context)->state;
	bytes = span_first(bytes, FETCH_LENGTH - page->length);
	memcpy(page->bytes + page->length, bytes.data, bytes.length);
	page->length += bytes.length;
}

static void on_read(void *context, const struct error *error)
{
	struct tool_call *call = context;
	struct file_page *page = call->state;
	if (tool_call_failed(call, error))
		return;
	struct span text = whole_characters((struct span){page->bytes, page->length}, READ_LENGTH);
	if (!append_readable(&call->text, text))
		buffer_append_text(&call->text,
		                   "\n[control characters and bytes that are not UTF-8 "
		                   "are spelled out above, so do not write it back]");
	if (text.length < page->length)
		buffer_printf(&call->text,
		              "\n[cut: the file has %" PRIu64 " bytes; read on from offset %" PRIu64
		              "]",
		              page->file_size, page->offset + text.length);
	else if (text.length == 0)
		buffer_printf(&call->text, "[nothing here: the file has %" PRIu64 " bytes]",
		              page->file_size);
	tool_call_end(call, NULL);
}

static void on_listed(void *context, const struct error *error, const struct entry *files,
                      size_t count)
{
	struct tool_call *call = context;
	if (tool_call_failed(call, error))
		return;
	struct buffer rows = {0};
	for (size_t i = 0; i < count; i++)
		buffer_printf(&rows, "%s%s\n", files[i].name,
		              files[i].type == ENTRY_DIRECTORY ? "/" : "");
	append_excerpt(&call->text, buffer_span(&rows));
	buffer_finish(&rows);
	tool_call_conclude(call, false, "entries in this folder: %zu", count);
}

static void read_found(void *context, const struct error *error, const struct entry *file)
{
	struct tool_call *call = context;
	const char *path = tool_call_text(call, "path");
	if (tool_call_failed(call, error))
		return;
	if (file->type == ENTRY_DIRECTORY) {
		backend_list_directory(call->backend, call->scope, call->sandbox.name, path,
		                       on_listed, call);
	} else if (file->type == ENTRY_FILE) {
		struct file_page *page = call->state = scope_alloc(call->scope, sizeof(*page));
		page->offset =
			(uint64_t)json_get_integer(call->arguments, "offset", 0, INT64_MAX, 0);
		page->file_size = file->size;
		struct file_range range = {call->sandbox.name, path, page->offset, FETCH_LENGTH};
		backend_read_file(call->backend, call->scope, &range, on_bytes, on_read, call);
	} else {
		tool_call_conclude(call, true,
		                   file->type == ENTRY_MISSING ? "there is no such file"
		                                               : "it is not a regular file");
	}
}

static void read_file(struct tool_call *call)
{
	backend_stat_file(call->backend, call->scope, call->sandbox.name,
	                  tool_call_text(call, "path"), read_found, call);
}

const struct tool tool_read_file = {
	.name = "read_file",
	.description = "Read up to 32 KiB of a text file in a sandbox, or list a folder.",
	.parameters = {SANDBOX_PARAMETER,
                       PATH_PARAMETER,
                       {"offset", PARAMETER_OFFSET, "The byte to start at"}},
	.only_looks = true,
	.wakes = true,
	.run = read_file,
};

struct file_writing {
	struct upload upload;
	struct entry whole;
	const char *last_slash; /* in the path: the folders up to there have been made */
	struct error failure;
};

static void on_discarded(void *context, const struct error *ignored)
{
	struct tool_call *call = context;
	tool_call_end(call, &((struct file_writing *)call->state)->failure);
}

static void on_committed(void *context, const struct error *error)
{
	struct tool_call *call = context;
	struct file_writing *writing = call->state;
	if (error) {
		writing->failure = *error;
		backend_discard_upload(call->backend, call->scope, &writing->upload, on_discarded,
		                       call);
	} else {
		tool_call_conclude(call, false, "wrote %" PRIu64 " bytes", writing->whole.size);
	}
}

static void on_uploaded(void *context, const struct error *error)
{
	struct tool_call *call = context;
	struct file_writing *writing = call->state;
	if (error)
		on_committed(call, error);
	else
		backend_commit_upload(call->backend, call->scope, &writing->upload, &writing->whole,
		                      on_committed, call);
}

static void ignore_progress(void *context, uint64_t sent)
{
}

static void upload(struct tool_call *call)
{
	struct file_writing *writing = call->state;
	backend_upload_piece(call->backend, call->scope, &writing->upload, 0,
	                     tool_call_bytes(call, "content"), ignore_progress, on_uploaded, call);
}

/* Most of them exist. If one cannot be made, the upload says so. */
static void make_next_folder(void *context, const struct error *ignored)
{
	struct tool_call *call = context;
	struct file_writing *writing = call->state;
	const char *path = writing->upload.path;
	writing->last_slash = strchr(writing->last_slash + 1, '/');
	if (!writing->last_slash) {
		upload(call);
		return;
	}
	char *folder = xstrndup(path, (size_t)(writing->last_slash - path));
	backend_make_directory(call->backend, call->scope, call->sandbox.name, folder,
	                       make_next_folder, call);
	free(folder);
}

static void write_found(void *context, const struct error *error, const struct entry *file)
{
	struct tool_call *call = context;
	if (tool_call_failed(call, error))
		return;
	const char *path = tool_call_text(call, "path");
	bool is_new = file->type == ENTRY_MISSING;
	if (!path[0] || (!is_new && file->type != ENTRY_FILE)) {
		tool_call_conclude(call, true, "it is not a regular file, and was left alone");
		return;
	}
	struct span content = tool_call_bytes(call, "content");
	struct file_writing *writing = call->state = scope_alloc(call->scope, sizeof(*writing));
	*writing = (struct file_writing){
		.upload = {call->sandbox.name, path, .durable = true},
		.whole = {.type = ENTRY_FILE,
	                  .size = content.length,
	                  .mode = is_new ? NEW_FILE_MODE : file->mode,
	                  .modified_ms = (int64_t)clock_wall_ms()},
		.last_slash = path,
	};
	random_hex(writing->upload.token, sizeof(writing->upload.token));
	digest_of(content, writing->whole.checksum);
	if (is_new)
		make_next_folder(call, NULL);
	else
		upload(call);
}

static void write_file(struct tool_call *call)
{
	if (tool_call_bytes(call, "content").length > PIECE_MAX_LENGTH)
		tool_call_conclude(call, true, "nothing was written: the content is over 4 MiB");
	else
		backend_stat_file(call->backend, call->scope, call->sandbox.name,
		                  tool_call_text(call, "path"), write_found, call);
}

const struct tool tool_write_file = {
	.name = "write_file",
	.description = "Create or replace a file in a sandbox, and make the folders above it.",
	.parameters = {SANDBOX_PARAMETER,
                       PATH_PARAMETER,
                       {"content", PARAMETER_BYTES, "All of the file", true}},
	.wakes = true,
	.run = write_file,
};
