/* Why a sandbox is awake, and what becomes of it once every client has left. Wakes nothing. */
#pragma once

#include "backend/sandboxes.h"
#include "client/core/ref.h"

enum idle_outcome {
	IDLE_HARMLESS,    /* it costs nothing and loses nothing, or has stopped already */
	IDLE_BILLED,      /* it stays awake, and is paid for, without end */
	IDLE_LOSES_FILES, /* it soon stops by itself, and its files go */
};

/* Both texts are safe to print. */
struct lifetime {
	enum idle_outcome outcome;
	char reason[128]; /* a few words for a listing, as in "kept awake by build"; may be empty */
	char warning[512]; /* a sentence for whoever detaches; empty with IDLE_HARMLESS */
};

/* The jobs matter only on an endpoint that is WAKEFUL_FOR_JOBS. */
struct lifetime lifetime_of(const struct client *client, const struct sandbox_ref *ref,
                            const struct sandbox *sandbox, const struct job *jobs, size_t count);
