/* Many files at once on a bridge. A list of names goes up as a file, since it may be long. */
#include <stdlib.h>
#include <string.h>

#include "backend/drivers/bridge/driver.h"
#include "backend/drivers/bridge/listing.h"
#include "backend/drivers/bridge/script.h"
#include "backend/drivers/bridge/tar_layout.h"
#include "backend/wire/request.h"
#include "loop/work.h"
#include "tree/replacement.h"

static void run_on_names(struct call *call, const struct selection *files, const char *script,
                         uint64_t limit, script_handler *next)
{
	struct buffer names = {0};
	for (const char *const *name = files->names; *name; name++) {
		buffer_printf(&names, "%s%s", strcmp(*name, ".") == 0 ? "" : "./", *name);
		buffer_append_byte(&names, '\0');
	}
	const char *arguments[] = {bridge_path(call, files->path), NULL};
	struct script_request request = {script,
	                                 arguments,
	                                 {names.data, names.length},
	                                 .may_be_silent = true,
	                                 .bulk_limit = limit};
	script_run(call, &request, next);
	buffer_finish(&names);
}

static void on_listed(struct call *call, struct span output)
{
	bridge_return_listing(call, output, true);
}

void bridge_list_tree(struct call *call, const struct selection *folders)
{
	static const char whole[] = LISTING_FUNCTION "depth=; list || list_unreadable";
	static const char some[] =
		LISTING_FUNCTION "need xargs; depth='-maxdepth 1'; list; list_unreadable";
	run_on_names(call, folders, *folders->names ? some : whole, LISTING_MAX_LENGTH, on_listed);
}

static void on_checksums(struct call *call, struct span output)
{
	const struct selection *asked = call->state;
	struct manifest files = {0};
	listing_parse_checksums(output, asked->names, &files);
	call_return_listing(call, &files, true);
	manifest_finish(&files);
}

void bridge_checksum_files(struct call *call, const struct selection *files)
{
	call->state = call_keep(call, files, sizeof(*files));
	run_on_names(call, files,
	             "need xargs; cd -P \"$1\" || exit\n"
	             "xargs -r -0 sha256sum <\"$input\" 2>/dev/null; true",
	             BUNDLE_MAX_LENGTH, on_checksums);
}

struct conversion {
	bool (*convert)(struct span input, struct buffer *output, struct error *error);
	void (*next)(struct call *call, struct conversion *conversion);
	struct buffer input;
	struct buffer output;
	char checksum[CHECKSUM_SIZE];
	struct error error;
};

static void convert_on_thread(void *job, const struct work *work)
{
	struct conversion *conversion = job;
	conversion->convert(buffer_span(&conversion->input), &conversion->output,
	                    &conversion->error);
	digest_of(buffer_span(&conversion->output), conversion->checksum);
}

static void on_converted(void *context, void *job)
{
	struct conversion *conversion = job;
	if (conversion->error.kind == ERROR_NONE)
		conversion->next(context, conversion);
	else
		call_end(context, &conversion->error);
}

static void release_conversion(void *job)
{
	struct conversion *conversion = job;
	buffer_finish(&conversion->input);
	buffer_finish(&conversion->output);
	free(conversion);
}

static void start_conversion(struct call *call, struct span input, struct conversion settings)
{
	static const struct work_type type = {convert_on_thread, on_converted, release_conversion};
	struct conversion *conversion = xmalloc(sizeof(*conversion));
	*conversion = settings;
	buffer_append_span(&conversion->input, input);
	work_start(call->scope, &type, conversion, call);
}

static void return_bundle(struct call *call, struct conversion *conversion)
{
	call_return_data(call, buffer_span(&conversion->output));
}

static void on_packed(struct call *call, struct span tar)
{
	start_conversion(call, tar, (struct conversion){tar_layout_to_bundle, return_bundle});
}

void bridge_pack_files(struct call *call, const struct selection *files)
{
	/* GNU tar reads backslashes in names as escapes unless told not to; BusyBox has no such
	 * flag. A file that cannot be read is left out, and the caller notices. */
	run_on_names(
		call, files,
		"need xargs tar; cd -P \"$1\" || exit\n"
		/* tar believes a file's size, which /proc and /sys misstate. They have no blocks.
	         */
		"if [ \"$(stat -f -c %b . 2>/dev/null)\" = 0 ]; then\n"
		"  litter=$scratch.copies; mkdir \"$litter\" || exit\n"
		"  xargs -0 sh -c 'for file; do mkdir -p \"$0/${file%/*}\" &&\n"
		"    cp -pP \"$file\" \"$0/$file\" || rm -f \"$0/$file\"; done' \"$litter\" <\"$input\" 2>/dev/null\n"
		"  trap 'rm -rf \"$litter\"' EXIT; cd \"$litter\" || exit\n"
		"fi\n"
		"TAR_OPTIONS=--no-unquote xargs -0 tar -cf - <\"$input\" 2>\"$scratch\"\n"
		"while read -r line; do case $line in *'No space'*|*'rote only'*)\n"
		"  fail 1 'No space left on device in /tmp';; esac; done <\"$scratch\"",
		BUNDLE_MAX_LENGTH, on_packed);
}

/* Unpacks the input, whose checksum is $2, into $litter: a folder in $1, where it then is. */
#define UNPACK_INPUT \
	"need sha256sum gzip tar mv xargs\n" \
	"sum=$(sha256sum <\"$input\") && [ \"${sum%% *}\" = \"$2\" ] ||\n" \
	"  fail $CORRUPT 'the files were damaged on their way'\n" \
	"[ -d \"$1\" ] || mkdir \"$1\" || exit\n" \
	"cd -P \"$1\" || exit\n" \
	"[ -w . ] || chmod u+w . || exit\n" \
	"litter=$PWD/" TEMPORARY_PREFIX "$id\n" \
	"mkdir \"$litter\" || exit\n" /* tar's first message is the one that tells why. */ \
	"untar() {\n" \
	"  (umask 0; tar -xopf -) 2>\"$scratch\" && return\n" \
	"  read -r line <\"$scratch\"\n" \
	"  case $line in ''|*'rote only'*|*'short write'*) line='No space left on device';; esac\n" \
	"  fail 1 \"$line\"\n" \
	"}\n" \
	"gzip -dc <\"$input\" | (cd \"$litter\" && untar) || exit\n" \
	"rm \"$input\"\n"

static const char unpack_script[] = UNPACK_INPUT
	/* BusyBox's tar changes the mode of a folder only for root. */
	"each_folder() {\n"
	"  case $(tar --version 2>&1) in *GNU*) return; esac\n"
	"  xargs -0 sh -c 'for word; do mode=${word%%./*} folder=./${word#*./}\n"
	"    [ ! -d \"$folder\" ] || [ -L \"$folder\" ] || '\"$1\"' || exit; done' sh\n"
	"}\n"
	"if [ -f \"$litter/open.tar\" ]; then\n"
	"  each_folder '[ -w \"$folder/.\" ] || chmod u+rwx \"$folder\"' <\"$litter/open.list\"\n"
	"  untar <\"$litter/open.tar\"\n"
	"fi\n"
	"cd \"$litter\" || exit\n"
	/* Only GNU's cp can make holes. With another, the file stays as it is. */
	"find . -mindepth 2 -type f -size +255k -exec sh -c 'for file; do\n"
	"  cp -fp --sparse=always \"$file\" copy || exit; mv -f copy \"$file\"\n"
	"done' sh {} + 2>/dev/null\n"
	"for to in *.to; do\n"
	"  for pattern in '*' '.[!.]*' '..?*'; do\n"
	"    set -- \"${to%.to}\"/$pattern\n"
	"    if [ -e \"$1\" ] || [ -L \"$1\" ]; then mv -f \"$@\" \"$to/\" || exit; fi\n"
	"  done\n"
	"done\n"
	"cd .. || exit\n"
	/* Removing our folder changes the time of the one that holds it, so that comes first. */
	"[ -f \"$litter/close.tar\" ] || exit 0\n"
	"exec <\"$litter/close.tar\" 3<\"$litter/close.list\"; rm -rf \"$litter\"\n"
	"untar; each_folder 'chmod \"$mode\" \"$folder\"' <&3";

static const char replace_script[] = UNPACK_INPUT FINGERPRINT_FUNCTION
	"replace() {\n"
	"  fingerprint \"./$2\"\n"
	"  [ \"$now\" != \"$4\" ] || return 0\n"
	"  [ \"$now\" = \"$3\" ] || fail $CONFLICT \"$2 " FINGERPRINT_DIFFERS "\"\n"
	"  if [ \"$now\" = folder ]; then rmdir \"./$2\" 2>/dev/null; return 0; fi\n"
	/* mv would follow a link to a folder. */
	"  if [ \"$4\" = missing ] || [ -d \"./$2\" ]; then rm -f \"./$2\" || exit; fi\n"
	"  [ \"$4\" = missing ] || mv -f \"$litter/$1\" \"./$2\" || exit\n"
	"}\n"
	". \"$litter/steps\"";

struct bundle_upload {
	const char *script;
	const char *path;
	size_t bundle_length;
	size_t archive_length;
};

static void report_progress(struct call *call, uint64_t sent)
{
	const struct bundle_upload *upload = call->state;
	call_report_progress(call, sent * upload->bundle_length / upload->archive_length);
}

static void send_archive(struct call *call, struct conversion *conversion)
{
	struct bundle_upload *upload = call->state;
	const char *arguments[] = {bridge_path(call, upload->path), conversion->checksum, NULL};
	upload->archive_length = conversion->output.length;
	struct script_request request = {upload->script, arguments,
	                                 buffer_span(&conversion->output), .may_be_silent = true,
	                                 .progress = report_progress};
	script_run(call, &request, script_ends_call);
}

void bridge_unpack_files(struct call *call, const char *path, struct span bundle)
{
	struct bundle_upload upload = {unpack_script, path, bundle.length};
	call->state = call_keep(call, &upload, sizeof(upload));
	start_conversion(call, bundle, (struct conversion){tar_layout_from_bundle, send_archive});
}

void bridge_replace_files(struct call *call, const char *path, struct span replacements)
{
	struct bundle_upload upload = {replace_script, path, replacements.length};
	call->state = call_keep(call, &upload, sizeof(upload));
	start_conversion(call, replacements,
	                 (struct conversion){tar_layout_from_replacements, send_archive});
}
