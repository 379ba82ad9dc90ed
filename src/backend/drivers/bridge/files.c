/*
 * A bridge's own file routes mangle names, alter text and refuse 12 MiB. So they carry only small
 * pieces and gzip files under plain temporary names, and scripts do the rest.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/listing.h"
#include "backend/drivers/bridge/script.h"
#include "backend/wire/api_error.h"
#include "backend/wire/request.h"
#include "base/units.h"
#include "loop/work.h"
#include "tree/replacement.h"

enum {
	/* Each needs a script, and about twice its size on the sandbox's disk. */
	SEGMENT_LENGTH = 64 * 1024 * 1024,
};

const char *bridge_path(struct call *call, const char *path)
{
	return path[0] == '/' ? path : route_format(call, "./%s", path);
}

static const char *number(struct call *call, uint64_t value)
{
	return route_format(call, "%" PRIu64, value);
}

static void run_on_path(struct call *call, const char *path, struct script_request request,
                        script_handler *next)
{
	const char *arguments[] = {bridge_path(call, path), NULL};
	request.arguments = arguments;
	script_run(call, &request, next);
}

static void on_stat(struct call *call, struct span output)
{
	struct entry entry = {.type = ENTRY_MISSING};
	if (output.length == 0 || listing_parse_status(&output, &entry))
		call_return_file(call, &entry);
	else
		call_fail_bad_reply(call, "a file's description");
}

static void stat_file(struct call *call, const char *path)
{
	static const char script[] = "need stat; [ ! -e \"$1\" ] || stat -L -c '%f %s %Y ' \"$1\"";
	run_on_path(call, path, (struct script_request){.script = script}, on_stat);
}

struct listing_job {
	struct buffer text;
	bool nested;
	struct manifest entries;
	struct error error;
};

static void parse_listing(void *context, const struct work *work)
{
	struct listing_job *job = context;
	listing_parse(buffer_span(&job->text), &job->entries, &job->error);
}

static void on_listing_parsed(void *call, void *context)
{
	struct listing_job *job = context;
	if (job->error.kind == ERROR_NONE)
		call_return_listing(call, &job->entries, job->nested);
	else
		call_end(call, &job->error);
}

static void release_listing(void *context)
{
	struct listing_job *job = context;
	buffer_finish(&job->text);
	manifest_finish(&job->entries);
	free(job);
}

void bridge_return_listing(struct call *call, struct span output, bool nested)
{
	static const struct work_type type = {parse_listing, on_listing_parsed, release_listing};
	struct listing_job *job = xmalloc(sizeof(*job));
	*job = (struct listing_job){.nested = nested};
	buffer_append_span(&job->text, output);
	work_start(call->scope, &type, job, call);
}

static void on_listed(struct call *call, struct span output)
{
	bridge_return_listing(call, output, false);
}

static void list(struct call *call, const char *path)
{
	static const char script[] = LISTING_FUNCTION "depth='-maxdepth 1'; list; true";
	run_on_path(call, path,
	            (struct script_request){.script = script, .bulk_limit = LISTING_MAX_LENGTH},
	            on_listed);
}

static void on_home(struct call *call, struct span output)
{
	call_return_home(call, route_format(call, "%.*s", (int)output.length, output.data));
}

static void find_home(struct call *call)
{
	script_run(call, &(struct script_request){.script = "printf %s \"$HOME\""}, on_home);
}

static void make_directory(struct call *call, const char *path)
{
	static const char script[] =
		"[ ! -e \"$1\" ] && [ ! -L \"$1\" ] || fail $CONFLICT \"$1: File exists\"\n"
		"mkdir \"$1\"";
	run_on_path(call, path, (struct script_request){.script = script}, script_ends_call);
}

static void rename_file(struct call *call, const char *path, const char *new_path)
{
	static const char script[] =
		"[ ! -e \"$2\" ] && [ ! -L \"$2\" ] || fail $CONFLICT \"$2: File exists\"\n"
		"mv \"$1\" \"$2\"";
	const char *arguments[] = {bridge_path(call, path), bridge_path(call, new_path), NULL};
	script_run(call, &(struct script_request){script, arguments, .may_be_silent = true},
	           script_ends_call);
}

static void remove_file(struct call *call, const char *path)
{
	static const char script[] = "[ -e \"$1\" ] || [ -L \"$1\" ] || fail $NOT_FOUND \"$1: No "
				     "such file or directory\"\n"
				     "rm -rf \"$1\"";
	run_on_path(call, path, (struct script_request){.script = script, .may_be_silent = true},
	            script_ends_call);
}

/*
 * Pieces are named by their offset. Each is added to the file "joined" and removed, so that a file
 * needs room for itself only once. The bridge never writes to "joined", so a request that stalled
 * cannot change what was committed. Only GNU's dd can leave holes.
 */
#define JOIN_PIECES \
	"need stat cat\n" \
	"target=$1 pieces=$PWD/" TEMPORARY_PREFIX "$2\n" \
	"joined=$pieces/joined size=0\n" \
	"lost() { [ -d \"$pieces\" ] || fail $CORRUPT 'another copy took its pieces'; exit 1; }\n" \
	"if [ -L \"$target\" ]; then\n" \
	"  target=$(readlink -f \"$target\" && echo x) || fail 1 \"$1: a broken link\"\n" \
	"  target=${target%?x}\n" \
	"fi\n" \
	"folder=${target%/*}/\n" \
	"[ -d \"$folder\" ] || fail $NOT_FOUND \"cannot write ${1#./}: No such file or directory\"\n" \
	"[ -w \"$folder\" ] || fail 1 \"cannot write ${1#./}: Permission denied\"\n" \
	"sparse='dd bs=64k conv=sparse,notrunc oflag=seek_bytes status=none'\n" \
	"$sparse </dev/null >/dev/null 2>&1 || sparse=\n" \
	"append() {\n" \
	"  if [ \"$sparse\" ]; then $sparse of=\"$joined\" seek=\"$size\"; else cat >>\"$joined\"; fi\n" \
	"}\n" \
	"while [ ! -f \"$joined\" ] || size=$(stat -c %s \"$joined\"); [ -f \"$pieces/$size\" ]; do\n" \
	"  append <\"$pieces/$size\" && rm \"$pieces/$size\" || lost\n" \
	"done\n"

static void on_measured(struct call *call, struct span output)
{
	struct entry part = {0};
	if (parse_number(span_trim(output), INT64_MAX, &part.size))
		call_return_file(call, &part);
	else
		call_fail_bad_reply(call, "a file's size");
}

static void measure_upload(struct call *call, const struct upload *upload)
{
	/* What the other attempt had joined is copied, since it may still have that file open. */
	static const char script[] =
		"for other in \"" TEMPORARY_PREFIX "$3\"*; do\n"
		"  [ -d \"" TEMPORARY_PREFIX "$2\" ] || ! mv \"$other\" \"" TEMPORARY_PREFIX
		"$2\" ||\n"
		"    mv \"" TEMPORARY_PREFIX "$2/joined\" \"" TEMPORARY_PREFIX "$2/0\"\n"
		"done 2>/dev/null\n" JOIN_PIECES "echo \"$size\"";
	const char *arguments[] = {
		bridge_path(call, upload->path), upload->token,
		route_format(call, "%.*s", UPLOAD_TOKEN_SHARED_LENGTH, upload->token), NULL};
	script_run(call, &(struct script_request){script, arguments, .may_be_silent = true},
	           on_measured);
}

static void upload_piece(struct call *call, const struct upload *upload, struct upload_piece piece)
{
	struct request request = {
		.method = "PUT",
		.route = route_format(call, "/file/workspace/" TEMPORARY_PREFIX "%s/%" PRIu64,
	                              upload->token, piece.offset),
		.bytes = piece.bytes,
		.progress = call_report_progress,
	};
	request_send(call, &request, reply_ends_call);
}

static void commit_upload(struct call *call, const struct upload *upload, const struct entry *whole)
{
	static const char script[] = JOIN_PIECES FINGERPRINT_FUNCTION
		"need chmod touch mv $6\n"
		"[ -f \"$joined\" ] && sum=$(sha256sum <\"$joined\") && [ \"${sum%% *}\" = \"$3\" ] ||\n"
		"  fail $CORRUPT 'the checksum of what arrived differs'\n"
		"[ ! -d \"$target\" ] || fail $CONFLICT \"cannot write ${1#./}: Is a directory\"\n"
		"litter=$folder" TEMPORARY_PREFIX "$id\n"
		"mv \"$joined\" \"$litter\" || lost\n"
		"touch -d \"@$5\" \"$litter\" 2>/dev/null\n"
		"$6 \"$litter\" && chmod \"$4\" \"$litter\" || exit\n"
		"[ -z \"$7\" ] || { fingerprint \"$target\"; [ \"$now\" = \"$7\" ]; } ||\n"
		"  fail $CONFLICT \"${1#./} " FINGERPRINT_DIFFERS "\"\n"
		"mv -f \"$litter\" \"$target\" || exit\n"
		"rm -rf \"$pieces\"; [ ! -r \"$folder\" ] || $6 \"$folder\"\n";
	const char *arguments[] = {
		bridge_path(call, upload->path),
		upload->token,
		whole->checksum,
		route_format(call, "%o", whole->mode),
		route_format(call, "%" PRId64, whole->modified_ms / 1000),
		upload->durable ? "sync" : "true",
		upload->replaces ? upload->replaces : "",
		NULL,
	};
	script_run(call, &(struct script_request){script, arguments, .may_be_silent = true},
	           script_ends_call);
}

static void discard_upload(struct call *call, const struct upload *upload)
{
	static const char script[] = "rm -rf \"" TEMPORARY_PREFIX "$1\"";
	const char *arguments[] = {upload->token, NULL};
	script_run(call, &(struct script_request){script, arguments}, script_ends_call);
}

#define REQUIRE_READABLE \
	"[ -e \"$1\" ] || fail $NOT_FOUND \"cannot read ${1#./}: No such file or directory\"\n" \
	"[ -r \"$1\" ] || fail 1 \"cannot read ${1#./}: Permission denied\"\n"

static void apply_pause(struct file_reading *reading)
{
	script_pause(reading->source, reading->paused);
}

static void read_next_segment(struct call *call, struct span output)
{
	static const char script[] = "need tail head\n" REQUIRE_READABLE
				     "tail -c \"+$2\" \"$1\" 2>/dev/null | head -c \"$3\"";
	struct file_reading *reading = call->state;
	struct file_range *range = &reading->range;
	if (range->length == 0) {
		call_end(call, NULL);
		return;
	}
	uint64_t length = range->length < SEGMENT_LENGTH ? range->length : SEGMENT_LENGTH;
	const char *arguments[] = {bridge_path(call, range->path), number(call, range->offset + 1),
	                           number(call, length), NULL};
	struct script_request request = {script, arguments, .may_be_silent = true,
	                                 .bulk_limit = length, .data = call_deliver_data};
	range->offset += length;
	range->length -= length;
	reading->source = script_run(call, &request, read_next_segment);
	reading->apply_pause = apply_pause;
	apply_pause(reading);
}

static void read_file(struct call *call, struct file_reading *reading)
{
	call->state = reading;
	read_next_segment(call, span_of(""));
}

static void on_checksum(struct call *call, struct span output)
{
	struct entry entry = {0};
	if (output.length < CHECKSUM_SIZE) {
		call_fail_bad_reply(call, "a checksum");
		return;
	}
	memcpy(entry.checksum, output.data, CHECKSUM_SIZE - 1);
	call_return_file(call, &entry);
}

static void checksum_file(struct call *call, const char *path, uint64_t length)
{
	static const char script[] =
		"need head sha256sum\n" REQUIRE_READABLE "head -c \"$2\" \"$1\" | sha256sum";
	const char *arguments[] = {bridge_path(call, path), number(call, length), NULL};
	script_run(call, &(struct script_request){script, arguments, .may_be_silent = true},
	           on_checksum);
}

static void sync_folder(struct call *call, const char *path)
{
	static const char script[] =
		"need sync; if [ -r \"$1\" ]; then sync -f \"$1\"; else sync; fi";
	run_on_path(call, path, (struct script_request){.script = script, .may_be_silent = true},
	            script_ends_call);
}

const struct file_operations bridge_file_operations = {
	.stat = stat_file,
	.list = list,
	.find_home = find_home,
	.make_directory = make_directory,
	.rename = rename_file,
	.remove = remove_file,
	.measure_upload = measure_upload,
	.upload_piece = upload_piece,
	.commit_upload = commit_upload,
	.discard_upload = discard_upload,
	.read = read_file,
	.checksum = checksum_file,
	.list_tree = bridge_list_tree,
	.checksum_files = bridge_checksum_files,
	.pack = bridge_pack_files,
	.unpack = bridge_unpack_files,
	.replace = bridge_replace_files,
	.sync_folder = sync_folder,
};
