/* The patterns that tell a question from other text: the usual ones, and the config's. */
#pragma once

#include "store/config.h"

struct client;
struct questions;

NEVER_NULL struct questions *questions_create(const struct config *config);
void questions_destroy(struct questions *questions);
/* The first of `lines` that is a question, or NULL. The last `unlikely` match only the config's. */
const char *questions_find(const struct questions *questions, const struct strv *lines,
                           size_t unlikely);

/* Those of the client's config. Borrowed until that is replaced. */
const struct questions *client_questions(struct client *client);
