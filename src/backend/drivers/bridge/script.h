/*
 * Shell scripts of ours, run as processes in a bridge's sandbox to do what it has no
 * route for. They use only POSIX sh and what GNU and BusyBox both have.
 *
 * A script starts in /workspace. It has `need TOOL...`, and `fail STATUS TEXT` with the statuses
 * $NOT_FOUND, $CONFLICT, $CORRUPT or 1. The paths `$scratch` (in /tmp) and `$litter` (its own to
 * set) are removed when it ends. If it fails, the call ends with its last line of stderr.
 *
 * A script whose call is given up is stopped behind the caller's back, and cleans up as it goes.
 */
#pragma once

#include "backend/wire/sandbox_api.h"

/* For a script: `fingerprint PATH` sets $now, as fingerprint_read (tree/replacement.h) would. */
#define FINGERPRINT_FUNCTION \
	"need stat readlink sha256sum\n" \
	"fingerprint() {\n" \
	"  if [ -L \"$1\" ]; then now=link-$(readlink -n \"$1\" | sha256sum)\n" \
	"  elif [ -f \"$1\" ]; then now=$(stat -c %a \"$1\")-$(sha256sum <\"$1\")\n" \
	"  elif [ -d \"$1\" ]; then now=folder\n" \
	"  elif [ -e \"$1\" ]; then now=other\n" \
	"  else now=missing; fi\n" \
	"  now=${now%% *}\n" \
	"}\n"

struct running_script;

struct script_request {
	const char *script;
	const char *const *arguments; /* $1 and on, byte for byte; NULL-terminated; may be NULL */
	struct span input;  /* if its data is not NULL: uploaded first, as the file $input */
	bool may_be_silent; /* it may be silent for as long as it likes */
	/*
	 * Not 0 for output that may be large, up to this many bytes. A process's log drops output,
	 * so this travels as a file where it must, and is verified by checksum.
	 */
	uint64_t bulk_limit;
	/* If set, output is handed over as it comes. Bulk output is verified only at its end. */
	void (*data)(struct call *call, struct span bytes);
	void (*progress)(struct call *call, uint64_t input_sent);
};

typedef void script_handler(struct call *call, struct span output);

/* The result is good until the handler runs. */
struct running_script *script_run(struct call *call, const struct script_request *request,
                                  script_handler *handler);
void script_pause(struct running_script *script, bool paused);

/* The handler of a script whose success is all that its call waits for. */
void script_ends_call(struct call *call, struct span output);
/* Whether every script that was given up has gone, or cannot be reached. */
bool scripts_are_settled(const struct backend *backend);

bool script_is_ours(const struct job *job);
