/* Many small files in one request, either way. */
#include <errno.h>

#include "agent/trees/chore.h"
#include "agent/trees/routes.h"
#include "tree/bundle.h"

static bool pack_next(struct chore *chore)
{
	if (chore->next == chore->names.count)
		return chore_reply_bytes(chore, "application/octet-stream");
	bundle_add_from(&chore->bytes, chore->root, chore->names.items[chore->next++]);
	return true;
}

void route_pack(struct call *call)
{
	static const struct chore_type type = {pack_next};
	chore_start_on_names(call, &type);
}

static bool unpack_next(struct chore *chore)
{
	struct error error;
	if (!chore->root && !(chore->root = root_open(chore->path, true, &error)))
		return chore_fail(chore, &error, 0);

	struct span rest = span_after(buffer_span(&chore->bytes), chore->next);
	if (rest.length == 0) {
		reply_done(chore->exchange);
		return false;
	}
	if (!bundle_put_next(&rest, chore->root, &error))
		return chore_fail(chore, &error, errno);
	chore->next = chore->bytes.length - rest.length;
	return true;
}

void route_unpack(struct call *call)
{
	static const struct chore_type type = {unpack_next, .body_limit = BUNDLE_MAX_LENGTH};
	chore_start(call, &type);
}
