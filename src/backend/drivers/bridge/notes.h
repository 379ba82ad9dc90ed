/*
 * What was set up in a bridge's sandboxes from this machine, and that a bridge has no route to
 * list. Each kind has a state file: {LIST: [{"endpoint": URL, "sandbox", ...}]}, the oldest first.
 */
#pragma once

#include "backend/wire/stored_state.h"

struct note_kind {
	struct state_file file;
	const char *list;
	const char *key; /* the field that tells one sandbox's notes apart */
	size_t limit;    /* past it the oldest is forgotten; 0 is none */
};

/* {"port", "url", "name"?} */
extern const struct note_kind tunnel_notes;
/* {"path", "mount"}, the latter as bucket_mount_format writes it, and so with no key. */
extern const struct note_kind mount_notes;

/*
 * From what stored_state_load gave: an array of the notes on the call's sandbox, freed with the
 * call. NULL, having ended the call, on failure.
 */
const json_t *notes_parse(struct call *call, const struct note_kind *kind,
                          const struct error *failure, const json_t *root);
/* Takes over `fields`, which replace the note with the same key. The key alone only forgets it. */
void notes_set(struct call *call, const struct note_kind *kind, json_t *fields,
               state_changed *next);
/* Forgets all those on the call's sandbox. Nobody waits for this. */
void notes_forget(const struct call *call, const struct note_kind *kind);
