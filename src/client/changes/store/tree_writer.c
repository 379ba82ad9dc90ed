#include "client/changes/store/tree_writer.h"

#include <inttypes.h>
#include <string.h>

enum {
	SENT_AT_ONCE = 64 * 1024
};

void tree_writer_start(struct tree_writer *writer, const struct git *git)
{
	*writer = (struct tree_writer){0};
	git_start(&writer->process, git,
	          GIT_ARGUMENTS("fast-import", "--quiet", "--done", "--depth=0"));
}

static void end_with_path(struct buffer *out, const char *path)
{
	buffer_append_byte(out, '"');
	for (; *path; path++) {
		size_t plain = strcspn(path, "\"\\\n");
		buffer_append(out, path, plain);
		if (!*(path += plain))
			break;
		buffer_printf(out, "\\%03o", *path);
	}
	buffer_append_text(out, "\"\n");
}

void tree_writer_remove(struct tree_writer *writer, const char *path)
{
	buffer_append_text(&writer->removals, "D ");
	end_with_path(&writer->removals, path);
}

void tree_writer_put(struct tree_writer *writer, const char *path, unsigned mode,
                     const struct object_id *id)
{
	buffer_printf(&writer->additions, "M %o %s ", mode, id->hex);
	end_with_path(&writer->additions, path);
}

void tree_writer_begin_blob(struct tree_writer *writer, uint64_t size)
{
	buffer_printf(&writer->unsent, "blob\nmark :%zu\ndata %" PRIu64 "\n", ++writer->blobs,
	              size);
}

static bool flush(struct tree_writer *writer)
{
	bool sent = git_send(&writer->process, buffer_span(&writer->unsent));
	buffer_truncate(&writer->unsent, 0);
	return sent;
}

bool tree_writer_add_bytes(struct tree_writer *writer, struct span bytes)
{
	buffer_append_span(&writer->unsent, bytes);
	return writer->unsent.length < SENT_AT_ONCE || flush(writer);
}

void tree_writer_put_blob(struct tree_writer *writer, const char *path, unsigned mode)
{
	buffer_printf(&writer->additions, "M %o :%zu ", mode, writer->blobs);
	end_with_path(&writer->additions, path);
}

bool tree_writer_put_bytes(struct tree_writer *writer, const char *path, unsigned mode,
                           struct span contents)
{
	tree_writer_begin_blob(writer, contents.length);
	tree_writer_put_blob(writer, path, mode);
	return tree_writer_add_bytes(writer, contents);
}

/* Only a commit can hold the edits. Its branch is reset, so that nothing refers to it. */
static void send_edits(struct tree_writer *writer, const struct object_id *start)
{
	buffer_append_text(&writer->unsent, "commit refs/unused\ncommitter <> 0 +0000\ndata 0\n");
	if (start->hex[0])
		buffer_printf(&writer->unsent, "M 040000 %s \"\"\n", start->hex);
	buffer_append_span(&writer->unsent, buffer_span(&writer->removals));
	buffer_append_text(&writer->additions, "ls \"\"\n\nreset refs/unused\n\ndone\n");
	if (flush(writer))
		git_send(&writer->process, buffer_span(&writer->additions));
}

bool tree_writer_finish(struct tree_writer *writer, struct object_id *tree, struct error *error)
{
	if (tree)
		send_edits(writer, tree);
	else
		writer->process.error.kind = ERROR_CANCELLED;
	struct buffer output = {0};
	bool written = git_finish(&writer->process, &output, tree ? error : &(struct error){0});
	if (written && tree) {
		*tree = object_id_at(span_after(buffer_span(&output), strlen("040000 tree ")).data);
		written = tree->hex[0] || error_set(error, ERROR_SYSTEM, "git made no tree");
	}
	buffer_finish(&output);
	buffer_finish(&writer->unsent);
	buffer_finish(&writer->removals);
	buffer_finish(&writer->additions);
	return written;
}

bool tree_edit(const struct git *git, struct object_id *tree, const struct file_changes *changes,
               bool undoes, struct error *error)
{
	if (changes->count == 0)
		return true;
	struct tree_writer writer;
	tree_writer_start(&writer, git);
	for (size_t i = 0; i < changes->count; i++) {
		const struct file_change *change = &changes->items[i];
		if (undoes ? change->new_mode : change->old_mode)
			tree_writer_remove(&writer, undoes ? change->path : change->old_path);
		if (undoes && change->old_mode)
			tree_writer_put(&writer, change->old_path, change->old_mode,
			                &change->old_id);
		else if (!undoes && change->new_mode)
			tree_writer_put(&writer, change->path, change->new_mode, &change->new_id);
	}
	return tree_writer_finish(&writer, tree, error);
}
